import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkOptions, flagSchema } from "@stillopen/core/internal";
import type { Place } from "@stillopen/driver-kit";
import { type Case, type Scope, type SuiteOptions, suiteOf } from "@stillopen/driver-kit/internal";
import * as v from "valibot";
import { Bench, type Cases } from "./bench.js";
import { capturing, snapshots } from "./capturing.js";
import { withLiveLog, withLog, withoutLog } from "./history.js";
import { identity } from "./identity.js";
import { locking, replacing, restoring } from "./restoring.js";
import type { Subject } from "./subject.js";

export type { App, Subject } from "./subject.js";
export type { Case, SuiteOptions };

const CALL = "sourceSuite";
const BY_LOG: Record<Subject["log"], Cases> = {
  whole: { ...snapshots, ...withLog, ...withLiveLog },
  partial: snapshots,
  observed: { ...withLog, ...withoutLog },
  none: { ...snapshots, ...withoutLog },
};

const subjectEntries = {
  open: v.function(),
  target: v.function(),
  log: v.picklist(["whole", "partial", "observed", "none"]),
  replaces: flagSchema,
  maxKeyBytes: v.optional(v.pipe(v.number(), v.integer(), v.minValue(16))),
};

/**
 * The promises of a source and its restore target, as cases for any test runner.
 *
 * @example
 * for (const { name, run } of sourceSuite({ log: "none", open, target })) test(name, run);
 */
export function sourceSuite(subject: Subject, options: SuiteOptions = {}): Case[] {
  checkOptions(CALL, subjectEntries, subject);
  const cases: Cases = {
    ...capturing,
    ...identity,
    ...restoring,
    ...(subject.replaces === false ? {} : replacing),
    ...(subject.replaces === false || subject.log === "observed" ? {} : locking),
    ...BY_LOG[subject.log],
  };
  const checks = Object.entries(cases).map(([name, check]) => [
    name,
    async (scope: Scope<string>) => check(await Bench.in(scope, subject)),
  ]);
  return suiteOf<string>(
    { call: CALL, checks: Object.fromEntries(checks), close() {} },
    newFolder,
    options,
  );
}

function newFolder(): Place<string> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "stillopen-suite-")));
  return { open: () => folder, cleanUp: () => rmSync(folder, { recursive: true, force: true }) };
}
