import { createRequire } from "node:module";
import type { Progress, Step } from "@stillopen/core/internal";
import type * as bars from "cli-progress";
import prettyBytes from "pretty-bytes";
import prettyMs from "pretty-ms";
import { standardError } from "./channel.js";
import { withCommas } from "./format.js";

export interface Amount {
  readonly done: number;
  /** Unknown for a pipe. */
  readonly total?: number | undefined;
  /** "bytes", or a plural noun. */
  readonly unit: string;
}

interface Task {
  readonly label: string;
  readonly startedMs: number;
  readonly startedAt: number;
  amount: Amount;
  loggedMs: number;
}

const LABELS: Partial<Record<Step, string>> = {
  copy: "Copying",
  archive: "Archiving log",
  load: "Loading",
  "forward-recovery": "Applying log",
  verify: "Verifying",
  compact: "Compacting",
  prune: "Pruning",
};
const BAR_WIDTH = 16;
/** In a log, a step gets its first line after this long, and each later one at twice its age. */
const FIRST_LINE_MS = 10_000;

/** Progress on standard error: a bar on a terminal, and a few plain lines anywhere else. */
export class ProgressDisplay {
  #task: Task | undefined;
  #bar: bars.SingleBar | undefined;

  follow({ step, done, total, unit }: Progress): void {
    if (done !== undefined && unit) this.show(LABELS[step] ?? step, { done, total, unit });
  }

  show(label: string, amount: Amount): void {
    const task = this.#task?.label === label ? this.#task : this.#start(label, amount);
    task.amount = amount;
    const ageMs = performance.now() - task.startedMs;
    if (this.#bar) {
      this.#bar.update(amount.done);
    } else if (ageMs > Math.max(FIRST_LINE_MS, 2 * task.loggedMs)) {
      task.loggedMs = ageMs;
      standardError.post(`${label}: ${figuresOf(task)}\n`);
    }
  }

  stop(): void {
    this.#bar?.stop();
    this.#bar = undefined;
    this.#task = undefined;
  }

  #start(label: string, amount: Amount): Task {
    this.stop();
    const task = {
      label,
      startedMs: performance.now(),
      startedAt: amount.done,
      amount,
      loggedMs: 0,
    };
    this.#task = task;
    if (process.stderr.isTTY) {
      const { SingleBar }: typeof bars = createRequire(import.meta.url)("cli-progress");
      // With linewrap, a line is cut at the terminal's width and no terminal setting is changed.
      this.#bar = new SingleBar({
        format: () => barOf(task),
        clearOnComplete: true,
        linewrap: true,
      });
      this.#bar.start(Number.MAX_SAFE_INTEGER, amount.done);
    } else {
      standardError.post(`${label}...\n`);
    }
    return task;
  }
}

function barOf(task: Task): string {
  const { done, total } = task.amount;
  if (!total) return `${task.label} ${figuresOf(task)}`;
  const filled = "█".repeat(Math.floor(Math.min(done / total, 1) * BAR_WIDTH));
  return `${task.label} ${filled.padEnd(BAR_WIDTH, "░")} ${figuresOf(task)}`;
}

function figuresOf({ amount: { done, total, unit }, startedMs, startedAt }: Task): string {
  const sized = (count: number): string =>
    unit === "bytes" ? prettyBytes(count) : `${withCommas(Math.round(count))} ${unit}`;
  const figures = [total ? `${Math.floor(Math.min(done / total, 1) * 100)}%` : sized(done)];
  if (done > startedAt) {
    const perSecond = ((done - startedAt) * 1000) / (performance.now() - startedMs);
    figures.push(`${sized(perSecond)}/s`);
    if (total && total > done) {
      figures.push(`${prettyMs(Math.ceil((total - done) / perSecond) * 1000)} left`);
    }
  }
  return figures.join(", ");
}
