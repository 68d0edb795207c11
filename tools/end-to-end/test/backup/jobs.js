import { startChild } from "../../harness/child.js";

/** The steps that a fuzzy backup of a store with a live updater always reports, in order. */
export const BACKUP_STEPS = [
  "recovery-time",
  "request",
  "answers-in",
  "control-record",
  "copy",
  "archive",
  "check",
  "publish",
];

/** Runs halting-job.js on a scene's repository. */
export function startJob(path, job, halts, { store = path("store"), options } = {}) {
  const input = { job, store, repository: path("repository"), options, halts };
  const child = startChild(new URL("./halting-job.js", import.meta.url), input);
  return {
    ...child,
    reached: (halt) => child.message((message) => message.halt === halt),
    result: async () => (await child.message((message) => message.result)).result,
  };
}
