import type { GuardEvent } from "@stillopen/backup";
import { failureOf } from "../failure.js";
import { standardError } from "../output/channel.js";
import { isoOf, withIsoTimes } from "../output/format.js";
import { errorOf } from "../output/print.js";
import { printable } from "../output/printable.js";

type Level = "info" | "warn" | "error";

/** One line of JSON on standard error. `time` is when it was logged. */
export function log(level: Level, event: string, fields: object = {}): void {
  const head = { time: isoOf(Date.now()), level, event };
  standardError.post(
    `${printable(JSON.stringify({ ...head, ...withIsoTimes(fields), ...head }))}\n`,
  );
}

export function logProblem(task: string, error: unknown, about: object = {}): void {
  log("error", "problem", { ...about, task, error: errorOf(failureOf(error)) });
}

export function logEvent(event: GuardEvent, label: object = {}): void {
  const { type, ...fields } = { ...label, ...event };
  if (event.type === "problem") {
    logProblem(event.task, event.error, { ...label, source: event.source });
  } else if (event.type === "prune") {
    // The whole of every backup that is kept would make each line huge.
    const removed = event.removed.map(({ id }) => id);
    log("info", type, { ...fields, kept: event.kept.length, removed });
  } else {
    const warns = "warnings" in event ? event.warnings.length > 0 : "deniedDeletes" in event;
    log(warns ? "warn" : "info", type, fields);
  }
}
