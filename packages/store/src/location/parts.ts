import {
  type Coordinator,
  type DataSetStorage,
  type LogSink,
  StillOpenError,
  throwIfAborted,
} from "@stillopen/core";
import {
  NativeCalls,
  NativeLog,
  nativeStorage,
  ObjectCoordinator,
  ObjectLogSink,
  ObjectStorage,
  randomId,
  wait,
} from "@stillopen/objects/internal";
import { FIRST_LOG } from "../log/bases.js";
import { notedFloor } from "../log/commit-log.js";
import { LogPieces } from "../log/pieces.js";
import type { Place } from "./place.js";

/** The contracts of a log location. */
export interface LogParts {
  readonly location: string;
  readonly sink: LogSink;
  readonly coordinator: Coordinator;
  readonly pieces: LogPieces;
  /** The log below this position is retired. */
  floor(): Promise<number>;
  close(): Promise<void>;
}

export const TURN_TIMEOUT_MS = 30_000;
/** Held by whoever restores to a location, or recovers a copy in it. */
export const RESTORE_LEASE = "restore";

/** The driver's own storage, or else storage built on its objects. */
export async function openStorage(place: Place): Promise<DataSetStorage> {
  const { driver, retry } = place;
  const calls = new NativeCalls(place.location, retry);
  const storage = await openNative(calls, driver.openStorage?.bind(driver));
  if (!storage) return new ObjectStorage(await place.vault());
  // On a disk a batch has no bound: it may clear a whole data set, or wait for another process's.
  return nativeStorage(storage, calls, !driver.remote && retry?.timeoutMs === undefined);
}

/** Undefined if the driver has no such part. */
async function openNative<Part extends { close(): Promise<void> }>(
  calls: NativeCalls,
  open: (() => Promise<Part>) | undefined,
): Promise<Part | undefined> {
  const discard = (late: Part): Promise<void> => late.close();
  return open && calls.run({ verb: "Opening the store", repeat: "after-failure", discard }, open);
}

export async function openLogParts(place: Place): Promise<LogParts> {
  const { driver } = place;
  const vault = await place.vault();
  const calls = new NativeCalls(place.location, place.retry);
  const native = new NativeLog(calls);
  const ownCoordinator = await openNative(calls, driver.openCoordinator?.bind(driver));
  const coordinator = ownCoordinator
    ? native.coordinator(ownCoordinator)
    : new ObjectCoordinator(vault);
  try {
    const ownSink = await openNative(calls, driver.openLogSink?.bind(driver));
    const sink = ownSink ? native.sink(ownSink) : new ObjectLogSink(vault);
    if (sink.kind === "appending" && !coordinator.exclusiveTurns) {
      await sink.close();
      const message = `The driver for ${driver.location} has an appending log but no exclusive turns.`;
      throw new StillOpenError("UNSUPPORTED", message, {
        hint: "It needs a coordinator of its own.",
      });
    }
    const close = (): Promise<void> => sink.close().finally(() => coordinator.close());
    const floor = (): Promise<number> =>
      sink.kind === "numbered" ? sink.floor() : notedFloor(coordinator);
    const pieces = new LogPieces(vault, floor);
    return { location: place.location, sink, coordinator, pieces, floor, close };
  } catch (error) {
    await coordinator.close();
    throw error;
  }
}

/** Gives a new log its first segment, so that a log with none is known to be lost. */
export async function startLog(place: Place): Promise<void> {
  const { sink, coordinator, close } = await openLogParts(place);
  try {
    if (sink instanceof ObjectLogSink) await sink.start();
    if (sink.kind === "numbered") return;
    const turn = await coordinator.takeTurn(TURN_TIMEOUT_MS);
    try {
      if ((await sink.list()).length === 0) await sink.create(1, FIRST_LOG);
    } finally {
      turn.end();
    }
  } finally {
    await close();
  }
}

export async function waitForLease(
  coordinator: Coordinator,
  name: string,
  signal: AbortSignal | undefined,
): Promise<void> {
  while (!(await coordinator.acquire(name, randomId()))) {
    await wait(200, signal);
    throwIfAborted(signal);
  }
}
