export type BrokenPromise =
  | "durability"
  | "serializability"
  | "restore"
  | "write-once"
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
