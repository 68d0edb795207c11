import {
  type Coordinator,
  type DataSetStorage,
  type LogSink,
  StillOpenError,
  throwIfAborted,
} from "@stillopen/core";
import {
  ObjectCoordinator,
  ObjectLogSink,
  ObjectStorage,
  randomId,
  wait,
} from "@stillopen/objects";
import type { Place } from "./place.js";

/** The contracts of a log location. */
export interface LogParts {
  readonly location: string;
  readonly sink: LogSink;
  readonly coordinator: Coordinator;
  close(): Promise<void>;
}

export const TURN_TIMEOUT_MS = 30_000;
/** Held by whoever restores to a location, or recovers a copy in it. */
export const RESTORE_LEASE = "restore";

/** The driver's own storage, or else storage built on its objects. */
export async function openStorage(place: Place): Promise<DataSetStorage> {
  return place.driver.openStorage?.() ?? new ObjectStorage(await place.vault());
}

export async function openLogParts(place: Place): Promise<LogParts> {
  const { driver } = place;
  const vault = await place.vault();
  const coordinator = (await driver.openCoordinator?.()) ?? new ObjectCoordinator(vault);
  try {
    const sink = (await driver.openLogSink?.()) ?? new ObjectLogSink(vault);
    if (sink.kind === "appending" && !coordinator.exclusiveTurns) {
      await sink.close();
      const message = `The driver for ${driver.location} has an appending log but no exclusive turns.`;
      throw new StillOpenError("UNSUPPORTED", message, {
        hint: "It needs a coordinator of its own.",
      });
    }
    const close = (): Promise<void> => sink.close().finally(() => coordinator.close());
    return { location: place.location, sink, coordinator, close };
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
      if ((await sink.list()).length === 0) await sink.create(1, "start");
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
