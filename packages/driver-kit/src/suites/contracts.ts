import assert from "node:assert/strict";
import {
  type Coordinator,
  checkOptions,
  type DataSetStorage,
  type LogSink,
  type ObjectStore,
} from "@stillopen/core/internal";
import * as v from "valibot";
import type { PlaceFactory } from "../place.js";
import { hints } from "./coordinator/hints.js";
import { leases } from "./coordinator/leases.js";
import { turns } from "./coordinator/turns.js";
import { appending } from "./log/appending.js";
import { numbered } from "./log/numbered.js";
import { aborting } from "./objects/aborting.js";
import { conditions } from "./objects/conditions.js";
import { creating } from "./objects/creating.js";
import { listing } from "./objects/listing.js";
import { locking } from "./objects/locking.js";
import { reading } from "./objects/reading.js";
import { versioning } from "./objects/versioning.js";
import { applying } from "./storage/applying.js";
import { optional } from "./storage/optional.js";
import { scanning } from "./storage/scanning.js";
import { snapshots } from "./storage/snapshots.js";
import { type Case, type Checks, type SuiteOptions, suiteOf, suiteOptionEntries } from "./suite.js";

const close = (handle: { close(): Promise<void> }): Promise<void> => handle.close();

export function objectStoreSuite(
  factory: PlaceFactory<ObjectStore>,
  options: SuiteOptions = {},
): Case[] {
  const checks = { ...creating, ...conditions, ...reading, ...listing, ...aborting };
  return suiteOf({ call: "objectStoreSuite", checks, close() {} }, factory, options);
}

/** For an ObjectStore with `listVersions` and `readVersion`, in a bucket that keeps versions. */
export function versioningSuite(
  factory: PlaceFactory<ObjectStore>,
  options: SuiteOptions = {},
): Case[] {
  return suiteOf({ call: "versioningSuite", checks: versioning, close() {} }, factory, options);
}

/** For an ObjectStore that can lock, too. It leaves a few small objects locked for up to two hours. */
export function lockingSuite(
  factory: PlaceFactory<ObjectStore>,
  options: SuiteOptions = {},
): Case[] {
  return suiteOf({ call: "lockingSuite", checks: locking, close() {} }, factory, options);
}

export function dataSetStorageSuite(
  factory: PlaceFactory<DataSetStorage>,
  options: SuiteOptions = {},
): Case[] {
  const checks = { ...applying, ...snapshots, ...scanning, ...optional };
  return suiteOf<DataSetStorage>({ call: "dataSetStorageSuite", checks, close }, factory, options);
}

export interface LogSinkSuiteOptions extends SuiteOptions {
  /** Picks the cases, which a test runner must know before any handle is opened. */
  readonly kind: LogSink["kind"];
}

export function logSinkSuite(factory: PlaceFactory<LogSink>, options: LogSinkSuiteOptions): Case[] {
  const call = "logSinkSuite";
  checkOptions(
    call,
    { ...suiteOptionEntries, kind: v.picklist(["appending", "numbered"]) },
    options,
  );
  const { kind, ...rest } = options;
  const ofThatKind: PlaceFactory<LogSink> = async () => {
    const place = await factory();
    return {
      async open() {
        const sink = await place.open();
        if (sink.kind === kind) return sink;
        await sink.close();
        return assert.fail(`Expected a log sink of the kind "${kind}", got "${sink.kind}".`);
      },
      cleanUp: () => place.cleanUp?.(),
    };
  };
  const checks = { appending, numbered }[kind] as Checks<LogSink>;
  return suiteOf<LogSink>({ call, checks, close }, ofThatKind, rest);
}

export function coordinatorSuite(
  factory: PlaceFactory<Coordinator>,
  options: SuiteOptions = {},
): Case[] {
  const checks = { ...turns, ...leases, ...hints };
  return suiteOf<Coordinator>({ call: "coordinatorSuite", checks, close }, factory, options);
}
