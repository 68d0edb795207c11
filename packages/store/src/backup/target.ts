import {
  type DataSetStorage,
  EVERY_ADDRESS,
  type RestoreTarget,
  StillOpenError,
  type TargetWriter,
} from "@stillopen/core/internal";
import { HOLDS, whatIsAt } from "@stillopen/objects/internal";
import { StoreFormat } from "../location/format.js";
import { checkNotSwapping, identify, readClaim } from "../location/identity.js";
import { writeOrigin } from "../location/origin.js";
import {
  type LogParts,
  openLogParts,
  openStorage,
  RESTORE_LEASE,
  waitForLease,
} from "../location/parts.js";
import type { Places } from "../location/place.js";
import { encodeNote, headOf } from "../location/storage-note.js";
import { openRefresher } from "./refresher.js";
import { openReplacement } from "./replacement.js";
import { KIND, sourceAt } from "./source.js";
import { NO_STORE, StorageWriter } from "./storage-writer.js";

/** A store's locations as somewhere to restore to. */
export function targetAt(given: Places): RestoreTarget {
  let places = given;
  const current = async (): Promise<Places> => (places = await places.current());
  return {
    kind: KIND,
    location: places.data.location,
    encrypted: places.hasPassphrase,
    inspect: async () => inspect(await current()),
    explainNotEmpty: async () => explainNotEmpty(await current()),
    openWriter: async (signal) => openWriter(await current(), signal),
    openReplacement: async () => openReplacement(await current(), openWriter),
    openRefresher: () => openRefresher(places.afresh()),
    asSource: () => sourceAt(places.afresh()),
  };
}

async function inspect(places: Places): ReturnType<RestoreTarget["inspect"]> {
  const { data } = places;
  await checkNotSwapping(data);
  const occupied = (await firstOccupied(places)) !== undefined;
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

async function firstOccupied(places: Places) {
  for (const place of places.distinct) {
    const contents = await whatIsAt(place.objects);
    if (contents !== "nothing") return { place, contents };
  }
  return undefined;
}

async function explainNotEmpty(places: Places): Promise<StillOpenError> {
  const { place = places.data, contents = "other" } = (await firstOccupied(places)) ?? {};
  const isData = place === places.data;
  let hint = "Restore to a new or empty location.";
  if (contents === "logs") {
    hint = `If that store's data is lost, these logs may have its last commits: give them as surviving logs (--surviving-logs), and give the new store a new ${isData ? "location" : "log location (--logs)"}.`;
  } else if (isData && contents === "store") {
    hint = "Restore to a new or empty location, or use replace (--replace).";
  } else if (isData && contents === "repository") {
    hint = "Check the order of the locations: the repository comes first.";
  }
  const { location } = place;
  const message = `The target${isData ? "" : "'s log location"} ${location} ${HOLDS[contents]}. Nothing was changed.`;
  return new StillOpenError("NOT_EMPTY", message, { hint, details: { location, contents } });
}

async function openWriter(places: Places, signal: AbortSignal | undefined): Promise<TargetWriter> {
  if ((await inspect(places)) !== "absent") throw await explainNotEmpty(places);
  const { timeline, by } = await identify(places, { create: "restore" });
  if (by !== "restore") throw await explainNotEmpty(places);
  const parts = await openLogParts(places.logs);
  let storage: DataSetStorage | undefined;
  try {
    // Restores take turns out of courtesy. Storage's revisions are what keeps them apart.
    await waitForLease(parts.coordinator, RESTORE_LEASE, signal);
    storage = await openStorage(places.data);
    const { revision, note } = await headOf(storage);
    if (note.length > 0) throw await explainNotEmpty(places);
    const writer = writerOn(places, storage, parts, revision, timeline);
    await writer.editor?.write([], [EVERY_ADDRESS]);
    return writer;
  } catch (error) {
    await Promise.allSettled([storage?.close(), parts.close()]);
    throw error;
  }
}

function writerOn(
  places: Places,
  storage: DataSetStorage,
  parts: LogParts,
  revision: number,
  timeline: string,
): TargetWriter {
  const writer = new StorageWriter(storage, revision, new StoreFormat(places, parts.coordinator));
  return {
    load: (block) => writer.load(block),
    editor: {
      write: (writes, clear) => writer.apply({ ...NO_STORE, clear, writes }),
      read: (keys) => writer.read(keys),
    },
    async finish({ point, dataSets }, ancestry) {
      // The point may lie within a batch of the old timeline, so it gets a stamp of its own.
      const state = { point: { ...point, stamp: timeline }, dataSets };
      await writeOrigin(places.logs, await writer.harden(), { point: state.point, ancestry });
      await writer.apply({
        watermark: point.position,
        note: encodeNote({ state, ancestry }),
        clear: [],
        writes: [],
      });
      return timeline;
    },
    async close() {
      await writer.settle();
      await storage.close().finally(parts.close);
    },
  };
}
