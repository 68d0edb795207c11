import {
  type DataSetStorage,
  EVERY_ADDRESS,
  NO_BYTES,
  type RestoreTarget,
  StillOpenError,
  type TargetWriter,
} from "@stillopen/core";
import { isProbe } from "@stillopen/objects";
import { checkNotSwapping, identify, readClaim } from "../location/identity.js";
import { type LogParts, openLogParts, openStorage, waitForLease } from "../location/parts.js";
import type { Place, Places } from "../location/place.js";
import { encodeNote, headOf } from "../location/storage-note.js";
import { openReplacement } from "./replacement.js";
import { KIND, sourceAt } from "./source.js";
import { StorageWriter } from "./storage-writer.js";

/** A store's locations as somewhere to restore to. */
export function targetAt(places: Places): RestoreTarget {
  return {
    kind: KIND,
    location: places.data.location,
    inspect: () => inspect(places),
    openWriter: (signal) => openWriter(places, signal),
    openReplacement: () => openReplacement(places, openWriter),
    asSource: () => sourceAt(places.afresh()),
  };
}

async function inspect({ data, logs }: Places): ReturnType<RestoreTarget["inspect"]> {
  await checkNotSwapping(data);
  const occupied = (await holdsAnything(data)) || (await holdsAnything(logs));
  const claim = await readClaim(data);
  if (!claim) return occupied ? "occupied" : "absent";
  if (claim.by === "open") return "present";
  const storage = await openStorage(data);
  try {
    return (await headOf(storage)).note.length > 0 ? "present" : "absent";
  } finally {
    await storage.close();
  }
}

async function holdsAnything({ objects }: Place): Promise<boolean> {
  return (await objects.list("", 100)).some(({ name }) => !isProbe(name));
}

async function openWriter(places: Places, signal: AbortSignal | undefined): Promise<TargetWriter> {
  const notEmpty = (): StillOpenError =>
    new StillOpenError(
      "NOT_EMPTY",
      `${places.data.location}, or its log location, already holds data.`,
      {
        hint: "Restore to a new or empty location. Nothing was changed.",
      },
    );
  if ((await inspect(places)) !== "absent") throw notEmpty();
  const { timeline, by } = await identify(places, { create: "restore" });
  if (by !== "restore") throw notEmpty();
  const parts = await openLogParts(places.logs);
  let storage: DataSetStorage | undefined;
  try {
    // Restores take turns out of courtesy. Storage's revisions are what keeps them apart.
    await waitForLease(parts.coordinator, "restore", signal);
    storage = await openStorage(places.data);
    const { revision, note } = await headOf(storage);
    if (note.length > 0) throw notEmpty();
    const writer = writerOn(storage, parts, revision, timeline);
    await writer.write([], [EVERY_ADDRESS]);
    return writer;
  } catch (error) {
    await Promise.allSettled([storage?.close(), parts.close()]);
    throw error;
  }
}

function writerOn(
  storage: DataSetStorage,
  parts: LogParts,
  revision: number,
  timeline: string,
): TargetWriter {
  const writer = new StorageWriter(storage, revision);
  return {
    write: (writes, clear) => writer.apply({ watermark: 0, note: NO_BYTES, clear, writes }),
    read: (keys) => writer.read(keys),
    async finish({ point, dataSets }, ancestry) {
      // The point may lie within a batch of the old timeline, so it gets a stamp of its own.
      const state = { point: { ...point, stamp: timeline }, dataSets };
      await writer.apply({
        watermark: point.position,
        note: encodeNote({ state, ancestry }),
        clear: [],
        writes: [],
      });
      return timeline;
    },
    close: () => storage.close().finally(parts.close),
  };
}
