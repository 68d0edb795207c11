export type BrokenPromise =
  | "durability"
  | "serializability"
  | "time"
  | "restore"
  | "retention"
  | "write-once"
  | "looking"
  | "mending"
  | "timelines"
  | "secrecy"
  | "progress"
  | "typed errors"
  | "false damage";

/** What a failing seed has shown. */
export class Violation extends Error {
  readonly promise: BrokenPromise;

  constructor(promise: BrokenPromise, message: string, cause?: unknown) {
    super(message, { cause });
    this.promise = promise;
  }
}
