import { type ObjectStore, StillOpenError } from "@stillopen/core";

export type Method = keyof ObjectStore;

export interface Call {
  readonly method: Method;
  /** The object's name, a listing's prefix, or the first name of a delete. */
  readonly name: string;
  /** All the names of a delete; otherwise just `name`. */
  readonly names: readonly string[];
}

/** `UNAVAILABLE` (the default), `STORAGE_FAILED`, or this very error. */
export type InjectedError = "retryable" | "final" | Error;

export type Fault =
  /** Throws, and does not make the call. */
  | { readonly kind: "fail"; readonly error?: InjectedError }
  /** Makes the call, then throws. */
  | { readonly kind: "lose-reply"; readonly error?: InjectedError }
  /** Does not make the call, and throws once the caller's signal aborts. */
  | { readonly kind: "stall" }
  | { readonly kind: "delay"; readonly ms: number }
  /**
   * A create or delete throws now, and takes effect once `until` settles. `onLanded` then gets its
   * outcome.
   */
  | {
      readonly kind: "land-late";
      readonly until: Promise<unknown>;
      readonly onLanded?: (outcome: PromiseSettledResult<unknown>) => void;
      readonly error?: InjectedError;
    }
  /** A create replaces what is there, by a delete and a create, and says "created". */
  | { readonly kind: "ignore-condition" }
  /** A create says "created" and stores nothing. */
  | { readonly kind: "drop-write" }
  /** A read returns only its first bytes: by default, half. */
  | { readonly kind: "truncate"; readonly keepBytes?: number }
  /** A read has one byte inverted: by default the middle one. The offset wraps around. */
  | { readonly kind: "flip-byte"; readonly offset?: number }
  /** A listing ends quietly after this many objects: by default, half. */
  | { readonly kind: "short-list"; readonly keep?: number }
  /** A listing throws after this many objects: by default, half. */
  | { readonly kind: "break-list"; readonly keep?: number; readonly error?: InjectedError };

// biome-ignore lint/suspicious/noConfusingVoidType: a rule that only records or pauses returns void
type Answer = Fault | undefined | void;

/** Asked once before each call, which waits for the answer. */
export type FaultRule = (call: Call) => Answer | Promise<Answer>;

const EVERY_METHOD: readonly Method[] = ["create", "read", "stat", "list", "delete"];

const METHODS: Record<Fault["kind"], readonly Method[]> = {
  fail: EVERY_METHOD,
  "lose-reply": EVERY_METHOD,
  stall: EVERY_METHOD,
  delay: EVERY_METHOD,
  "land-late": ["create", "delete"],
  "ignore-condition": ["create"],
  "drop-write": ["create"],
  truncate: ["read"],
  "flip-byte": ["read"],
  "short-list": ["list"],
  "break-list": ["list"],
};

export function fits(kind: Fault["kind"], method: Method): boolean {
  return Object.hasOwn(METHODS, kind) && METHODS[kind].includes(method);
}

export function errorFor({ method, name }: Call, error: InjectedError = "retryable"): Error {
  if (typeof error !== "string") return error;
  const code = error === "final" ? "STORAGE_FAILED" : "UNAVAILABLE";
  return new StillOpenError(code, `Injected fault in ${method} of ${JSON.stringify(name)}.`);
}
