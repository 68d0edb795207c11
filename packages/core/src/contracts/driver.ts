import * as v from "valibot";
import type { Coordinator } from "./coordinator.js";
import type { DataSetStorage } from "./data-set-storage.js";
import type { LogSink, LogSpace, Segment } from "./log-sink.js";
import type { ObjectStore } from "./object-store.js";

/**
 * A location. Making one does no I/O.
 *
 * Whichever of the three native contracts it leaves out is built on `objects`. Each call of one
 * opens a new handle. A native part may keep its own objects under `data/` (DataSetStorage) or
 * `log/` (the others), and should create nothing before it is used.
 */
export interface Driver {
  /** The same for the same place, and safe to print: an absolute path, or a URL with no secret. */
  readonly location: string;
  /** Whether bytes leave the machine, and so must be encrypted unless the user says otherwise. */
  readonly remote: boolean;
  readonly objects: ObjectStore;
  /** A folder within this location, as a location. Needed for `replace` only beside native parts. */
  under?(folder: string): Driver;
  /** Renames an object durably, where that is cheaper than copying it. */
  move?(from: string, to: string): Promise<void>;
  /** Differs between an object and any copy of it, even one at the same path. The default is `location`. */
  fingerprint?(name: string): Promise<string>;
  openStorage?(): Promise<DataSetStorage>;
  openLogSink?(): Promise<LogSink>;
  /** For an appending log of its own. Without this, nothing limits what a store keeps of that log. */
  measureLog?(segments: readonly Segment[]): Promise<LogSpace>;
  openCoordinator?(): Promise<Coordinator>;
}

export function isDriver(input: unknown): input is Driver {
  return v.is(v.object({ location: v.string(), objects: v.object({ read: v.function() }) }), input);
}

export const driverSchema = v.custom<Driver>(isDriver, "expected a driver, such as local(path)");

/** The location of a driver that gave none. */
export const UNNAMED = "(object store)";
