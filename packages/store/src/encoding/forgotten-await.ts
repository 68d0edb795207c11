import { StillOpenError } from "@stillopen/core";

/** For an argument that is about to be refused anyway. It names the likely cause. */
export function refusePromise(what: string, given: unknown): void {
  if (typeof (given as Partial<Promise<unknown>> | undefined)?.then !== "function") return;
  throw new StillOpenError("INVALID_ARGUMENT", `${what} is a promise: an await is missing.`, {
    hint: "Put await before the call that gave it, such as dataSet() or get().",
  });
}
