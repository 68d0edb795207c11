import { styleText } from "node:util";
import { UPDATER_NAMES, type Witness } from "../check/witness.js";

export const count: (value: number) => string = new Intl.NumberFormat("en").format;

/** One line an event and one lane an updater. Lines are only ever added, so a log reads the same. */
export class Timeline {
  readonly #witness: Witness;
  readonly #ended = new Set<string>();
  #chapters = 0;

  constructor(witness: Witness) {
    this.#witness = witness;
  }

  chapter(title: string): void {
    if (this.#chapters === 0) console.log(`\n${columns("time", "position", UPDATER_NAMES)}`);
    console.log(styleText("bold", `\n${++this.#chapters}. ${title}`));
  }

  event(step: string, text: string, color: "cyan" | "red" | "green" = "cyan"): void {
    const lanes = UPDATER_NAMES.map((name) =>
      this.#ended.has(name) ? "x" : `${this.#witness.commitsOf(name) || "."}`,
    );
    const state = columns(`${process.uptime().toFixed(1)}s`, `${this.#witness.head}`, lanes);
    this.#print(state, step, text, color);
  }

  /** For what is no part of the store's history, and so has neither its position nor its lanes. */
  aside(step: string, text: string, color: "cyan" | "red" | "green" = "cyan"): void {
    this.#print(
      columns(
        `${process.uptime().toFixed(1)}s`,
        "",
        UPDATER_NAMES.map(() => ""),
      ),
      step,
      text,
      color,
    );
  }

  endLane(name: string): void {
    this.#ended.add(name);
  }

  #print(state: string, step: string, text: string, color: "cyan" | "red" | "green"): void {
    console.log(`${styleText("dim", state)}  ${styleText(color, step.padEnd(14))}  ${text}`);
  }
}

function columns(time: string, position: string, lanes: readonly string[]): string {
  return time.padStart(6) + position.padStart(9) + lanes.map((lane) => lane.padStart(5)).join("");
}
