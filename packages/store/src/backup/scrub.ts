import { setImmediate } from "node:timers/promises";
import {
  Catalog,
  changesIn,
  compareKeys,
  EVERY_ADDRESS,
  endOf,
  entriesIn,
  isStillOpenError,
  type StoredBlock,
  successorOf,
  Tallies,
  talliedAs,
  throwIfAborted,
} from "@stillopen/core/internal";
import { headOf } from "../location/storage-note.js";
import type { Engine } from "../updater/engine.js";
import { Presence } from "../updater/presence.js";
import { blockIn, shortReadOf } from "./copy-reader.js";
import { type StorageReads, settledStorage } from "./settled-storage.js";

const TRIES = 3;
const HINT = "Restore the store from a backup. A restore that fails names the last good position.";

/** Throws `DAMAGED` unless storage has what was committed. A pass takes back the note of earlier damage. */
export async function scrub(engine: Engine, signal: AbortSignal | undefined): Promise<void> {
  const { damage, parts, name } = engine;
  const noted = await damage.read();
  // It needs the log and the dropped data sets that a backup would.
  const presence = await Presence.enter(parts.coordinator, "backup", name);
  try {
    for (let tries = 1; ; tries++) {
      try {
        await checkRecords(engine, signal);
        break;
      } catch (error) {
        // Its log has passed the backlog limit.
        if (!isStillOpenError(error, "RETIRED") || tries === TRIES) throw error;
      }
    }
  } finally {
    await presence.leave();
  }
  if (noted) await damage.clear(noted);
}

/**
 * Tallies the records by short reads, since one long read would make LMDB's file grow. When a
 * write-back comes between two reads, the log brings the tally of the records already read up to it.
 */
async function checkRecords(engine: Engine, signal: AbortSignal | undefined): Promise<void> {
  const { state } = engine.noteOf(await headOf(engine.storage));
  const catalog = new Catalog(state.dataSets, state.loading);
  const tallies = new Tallies();
  const storage = settledStorage(engine);
  let { point } = state;
  for (let start: Uint8Array | undefined = EVERY_ADDRESS.start; start; ) {
    throwIfAborted(signal);
    const page: StoredBlock = await readFrom(storage, start).catch(engine.damage.met);
    for await (const batch of engine.readLog(point, page.watermark)) {
      for (const commit of batch.commits) catalog.apply(commit);
      for await (const parts of changesIn(batch.commits)) {
        for (const { key, before, after } of parts.flatMap(({ changes }) => changes))
          if (compareKeys(key, start) < 0) tallies.change(key, before, talliedAs(after));
      }
      point = endOf(batch);
      await setImmediate();
    }
    const records = entriesIn(page.bytes);
    tallies.count(records);
    const last = page.more ? records.at(-1) : undefined;
    start = last && successorOf(last.key);
    page.release?.();
    await setImmediate();
  }
  // An unlogged load that came meanwhile wrote its records with no log to follow.
  const known = new Set(state.dataSets.map(({ id }) => id));
  try {
    const dataSets = catalog.list().filter(({ id }) => known.has(id));
    tallies.check(dataSets, "The stored copy", HINT);
  } catch (error) {
    engine.damage.met(error);
  }
}

async function readFrom(storage: StorageReads, start: Uint8Array): Promise<StoredBlock> {
  const request = { ...shortReadOf({ ...EVERY_ADDRESS, start }), thorough: true };
  if (storage.readBlock) return storage.readBlock(request);
  const snapshot = await storage.snapshot();
  return blockIn(snapshot, request).finally(() => snapshot.release());
}
