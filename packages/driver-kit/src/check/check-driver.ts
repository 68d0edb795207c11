import {
  checkOptions,
  type Driver,
  isDriver,
  isStillOpenError,
  messageOf,
  StillOpenError,
  throwIfAborted,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { withDeadline } from "../deadline.js";
import {
  type Case,
  DEFAULT_DEADLINE_MS,
  type SuiteOptions,
  suiteOptionEntries,
} from "../suites/suite.js";
import { Scratch } from "./scratch.js";
import { suitesOn } from "./suites.js";
import { type Verdict, verdictOn } from "./verdict.js";

export interface CaseResult {
  readonly suite: string;
  readonly name: string;
  readonly ok: boolean;
  /** The failure's message. */
  readonly error?: string;
  /** The next step, where the driver's error gave one. */
  readonly hint?: string;
  readonly ms: number;
}

export interface CheckReport extends Verdict {
  /** The last one is the clean-up, whose name holds the scratch prefix. */
  readonly cases: readonly CaseResult[];
}

export interface CheckOptions extends SuiteOptions {
  readonly onCase?: ((result: CaseResult) => void) | undefined;
}

/**
 * Checks a real location, under a random prefix that it removes again. If the signal aborts, it
 * cleans up and then throws `ABORTED`.
 */
export async function checkDriver(
  driver: Driver,
  options: CheckOptions = {},
): Promise<CheckReport> {
  if (!isDriver(driver)) {
    throw new StillOpenError(
      "INVALID_ARGUMENT",
      "checkDriver takes a driver, such as local(path).",
    );
  }
  checkOptions("checkDriver", { ...suiteOptionEntries, onCase: v.optional(v.function()) }, options);
  const { signal, onCase, deadlineMs = DEFAULT_DEADLINE_MS } = options;
  throwIfAborted(signal);
  const scratch = new Scratch(driver.objects);
  const cases: CaseResult[] = [];
  function record(result: CaseResult): void {
    cases.push(result);
    onCase?.(result);
  }
  try {
    for (const [suite, all] of Object.entries(suitesOn(scratch, { signal, deadlineMs }))) {
      for (const each of all) {
        const result = await resultOf(suite, each);
        throwIfAborted(signal);
        record(result);
      }
      // What is built on broken objects would only fail for the same reason.
      if (suite === "ObjectStore" && cases.some(({ ok }) => !ok)) break;
    }
  } finally {
    record(await resultOf("Clean-up", cleanUpOf(scratch, deadlineMs)));
  }
  return { ...verdictOn(driver.location, cases), cases };
}

function cleanUpOf(scratch: Scratch, deadlineMs: number): Case {
  return {
    name: `nothing is left under ${scratch.prefix}`,
    async run() {
      try {
        await withDeadline("A write", { deadlineMs }, () => scratch.close());
      } finally {
        await withDeadline("Clean-up", { deadlineMs }, (signal) => scratch.remove(signal));
      }
    },
  };
}

async function resultOf(suite: string, { name, run }: Case): Promise<CaseResult> {
  const startMs = performance.now();
  const [outcome] = await Promise.allSettled([run()]);
  const ms = Math.round(performance.now() - startMs);
  if (outcome.status === "fulfilled") return { suite, name, ok: true, ms };
  const hint = isStillOpenError(outcome.reason) && outcome.reason.hint;
  return { suite, name, ok: false, error: messageOf(outcome.reason), ...(hint && { hint }), ms };
}
