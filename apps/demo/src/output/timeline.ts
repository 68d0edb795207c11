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
    console.log(`${styleText("dim", state)}  ${styleText(color, step.padEnd(14))}  ${text}`);
  }

  endLane(name: string): void {
    this.#ended.add(name);
  }
}

function columns(time: string, position: string, lanes: readonly string[]): string {
  return time.padStart(6) + position.padStart(9) + lanes.map((lane) => lane.padStart(5)).join("");
}
