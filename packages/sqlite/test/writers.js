import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { startChild } from "../../../tools/end-to-end/harness/child.js";
import { until } from "./scene.js";
import { sqlOf } from "./transactions.js";

const TOKENS_EACH = 1_000_000;

/** For `runIf`. In CI a missing shell throws, so that no test is skipped unseen. */
export function hasShell() {
  if (spawnSync("sqlite3", ["--version"]).status === 0) return true;
  if (process.env.CI) throw new Error("CI needs the sqlite3 shell on PATH.");
  process.stderr.write("The tests with the sqlite3 shell are skipped: it is not on PATH.\n");
  return false;
}

/** Other processes that write to one database, each with its own record of acknowledged commits. */
export class Writers {
  all = [];

  constructor(file) {
    this.file = file;
  }

  /** In Node. The options are those of writer.js. */
  node(options = {}) {
    const { record, first } = this.#next();
    const input = { file: this.file, record, first, ...options };
    return this.#add(record, startChild(new URL("./writer.js", import.meta.url), input));
  }

  shell(checkpoints, pauseMs = 25, impatient = false) {
    const { record, first } = this.#next();
    const child = spawn("sqlite3", ["-bail", this.file], { stdio: ["pipe", "pipe", "inherit"] });
    const exited = once(child, "close").then(([code, signal]) => code ?? signal);
    const kill = () => child.kill("SIGKILL") && exited;
    onTestFinished(async () => void (await kill()));
    let token = first;
    const send = () => {
      const checkpoint = `.once /dev/null\nPRAGMA wal_checkpoint(${checkpoints});\n`;
      child.stdin.write(
        `${token % 3 ? "" : checkpoint}${sqlOf(token, impatient)}\nSELECT ${token++};\n`,
      );
    };
    child.stdin
      .on("error", () => {})
      .write(`.timeout ${impatient ? 0 : 60_000}\nPRAGMA synchronous = OFF;\n`);
    child.stdout.on("data", (acknowledged) => {
      appendFileSync(record, acknowledged);
      setTimeout(pauseMs).then(send);
    });
    send();
    return this.#add(record, { exited, kill });
  }

  /** Waits until each of these has committed so many more. */
  async advance(count, writers = this.all.filter(({ ended }) => ended === undefined)) {
    const wanted = writers.map((writer) => writer.acknowledged().length + count);
    await until(() => {
      expect(writers.map(({ ended }) => ended).filter((how) => how !== undefined)).toEqual([]);
      return writers.every((writer, index) => writer.acknowledged().length >= wanted[index]);
    });
  }

  acknowledged() {
    return this.all.flatMap((writer) => writer.acknowledged());
  }

  async kill() {
    for (const writer of this.all) await writer.kill();
    // None may have failed by itself, as it would if we had locked it out or damaged its file.
    expect(this.all.filter(({ ended }) => ended !== 0 && ended !== "SIGKILL")).toEqual([]);
  }

  /** A journal has each writer's acknowledged commits in order, and at most one more. */
  expectWhole(journal) {
    for (const [index, writer] of this.all.entries()) {
      const own = journal.filter((token) => Math.floor(token / TOKENS_EACH) === index + 1);
      const acknowledged = writer.acknowledged();
      expect(own.slice(0, acknowledged.length)).toEqual(acknowledged);
      expect(own.length - acknowledged.length).toBeLessThanOrEqual(1);
    }
  }

  #next() {
    const number = this.all.length + 1;
    const record = `${this.file}.record-${number}`;
    appendFileSync(record, "");
    return { record, first: number * TOKENS_EACH };
  }

  #add(record, child) {
    const acknowledged = () => readFileSync(record, "utf8").split("\n").slice(0, -1).map(Number);
    const writer = { ...child, acknowledged, ended: undefined };
    child.exited.then((how) => {
      writer.ended = how;
    });
    this.all.push(writer);
    return writer;
  }
}

/** Restores the ends of every range and points between. Each must be a prefix of the journal. */
export async function expectPrefixes({ ranges, restored }, journal, steps = 2) {
  let earlier = 0;
  for (const [from, to] of await ranges()) {
    const at = (step) => Math.round(from + ((to - from) * step) / steps);
    for (const position of new Set(Array.from({ length: steps + 1 }, (_, step) => at(step)))) {
      const tokens = await restored({ position });
      expect(tokens).toEqual(journal.slice(0, tokens.length));
      expect(tokens.length).toBeGreaterThanOrEqual(earlier);
      earlier = tokens.length;
    }
  }
  expect(earlier).toBe(journal.length);
}
