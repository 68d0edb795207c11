import { checkOptions, signalSchema } from "@stillopen/core/internal";
import * as v from "valibot";
import { withDeadline } from "../deadline.js";
import type { PlaceFactory } from "../place.js";

export interface Case {
  readonly name: string;
  /** Rejects if the promise in the name is broken. It takes no argument, to suit any runner. */
  readonly run: () => Promise<void>;
}

export interface SuiteOptions {
  /** For each case, and again for each step of its clean-up. The default is 60,000. */
  readonly deadlineMs?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

export const DEFAULT_DEADLINE_MS = 60_000;

export const suiteOptionEntries: v.ObjectEntries = {
  deadlineMs: v.optional(v.pipe(v.number(), v.minValue(1), v.maxValue(2 ** 31 - 1))),
  signal: signalSchema,
};

/** What a case works with: one fresh place. */
export interface Scope<Handle> {
  /** Aborts when the case is over. */
  readonly signal: AbortSignal;
  open(): Promise<Handle>;
  /** Closes a handle now, and not again at the end. */
  close(handle: Handle): Promise<void>;
  /** Runs this when the case is over, unless the function returned has run it before. */
  defer(step: () => unknown): () => Promise<void>;
}

/** Cases by name. */
export type Checks<Handle> = Readonly<Record<string, (scope: Scope<Handle>) => Promise<void>>>;

export interface Contract<Handle> {
  /** The exported function, for messages. */
  readonly call: string;
  readonly checks: Checks<Handle>;
  close(handle: Handle): unknown;
}

export function suiteOf<Handle>(
  contract: Contract<Handle>,
  factory: PlaceFactory<Handle>,
  options: SuiteOptions,
): Case[] {
  checkOptions(contract.call, suiteOptionEntries, options);
  const { deadlineMs = DEFAULT_DEADLINE_MS, signal } = options;
  return Object.entries(contract.checks).map(([name, check]) => ({
    name,
    async run() {
      const steps: (() => unknown)[] = [];
      const errors: unknown[] = [];
      const keep = (error: unknown) => errors.push(error);
      await withDeadline("The case", { deadlineMs, signal }, async (over) => {
        await check(await scopeOn(contract, factory, steps, over));
      }).catch(keep);
      for (const step of steps.toReversed()) {
        await withDeadline("Clean-up", { deadlineMs }, async () => step()).catch(keep);
      }
      if (errors.length > 0) throw errors[0];
    },
  }));
}

async function scopeOn<Handle>(
  contract: Contract<Handle>,
  factory: PlaceFactory<Handle>,
  steps: (() => unknown)[],
  signal: AbortSignal,
): Promise<Scope<Handle>> {
  function defer(step: () => unknown): () => Promise<void> {
    let done = false;
    async function once(): Promise<void> {
      if (done) return;
      done = true;
      await step();
    }
    steps.push(once);
    if (signal.aborted) {
      // This arrived after the case was given up, whose failure is already reported.
      void Promise.allSettled([once()]);
      signal.throwIfAborted();
    }
    return once;
  }

  const place = await factory();
  defer(() => place.cleanUp?.());
  const closers = new Map<Handle, () => Promise<void>>();
  return {
    signal,
    defer,
    async open() {
      signal.throwIfAborted();
      const handle = await place.open();
      closers.set(
        handle,
        defer(() => contract.close(handle)),
      );
      return handle;
    },
    close: async (handle) => closers.get(handle)?.(),
  };
}
