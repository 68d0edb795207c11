import {
  changesIn,
  type DataSetStorage,
  dataSetOf,
  isStillOpenError,
  type KeyRange,
  Ledger,
  type Refresher,
  type RefresherContents,
  type RefreshStep,
  rangeOfDataSet,
  SIZES,
  StillOpenError,
  type StorageWrite,
  type StoredRecord,
  successorOf,
} from "@stillopen/core/internal";
import { notesIn, randomId } from "@stillopen/objects/internal";
import { StoreFormat } from "../location/format.js";
import { type Identity, identify } from "../location/identity.js";
import { startTimeline } from "../location/new-timeline.js";
import { replaceOrigin } from "../location/origin.js";
import { readHalf, writeHalf } from "../location/pairing.js";
import { type LogParts, openLogParts, openStorage, RESTORE_LEASE } from "../location/parts.js";
import type { Places } from "../location/place.js";
import {
  encodeNote,
  headOf,
  readNote,
  readUnfinishedRefresh,
  type StorageNote,
} from "../location/storage-note.js";
import { notedDurable } from "../log/commit-log.js";
import { readLog } from "../log/open-log.js";
import { newHandleName, Presence, whoIsPresent } from "../updater/presence.js";
import { StorageWriter } from "./storage-writer.js";

/** A step of up to this size is one batch of storage. It is what the largest transaction takes. */
const WHOLE_STEP_BYTES = 64 * 2 ** 20;
const WRITE_OVERHEAD_BYTES = 64;

/** Keeps updaters and backups out of a store, and moves its storage while readers go on. */
export async function openRefresher(places: Places): Promise<Refresher> {
  const storage = await openStorage(places.data);
  let parts: LogParts | undefined;
  try {
    await finishPairing(places, storage);
    const identity = await identify(places, { create: false });
    parts = await openLogParts(places.logs);
    await lock(parts, places.data.location);
    return await StoreRefresher.open({ places, storage, parts }, identity);
  } catch (error) {
    await Promise.allSettled([storage.close(), parts?.close()]);
    throw error;
  }
}

/** A change of timeline can be killed between the two halves. */
async function finishPairing(places: Places, storage: DataSetStorage): Promise<void> {
  const timeline = readUnfinishedRefresh(await headOf(storage))?.refreshing?.timeline;
  if (timeline === undefined) return;
  const [logs, data] = [await readHalf(places.logs, "logs"), await readHalf(places.data, "data")];
  if (logs?.timeline === timeline && data && data.timeline !== timeline)
    await writeHalf(places, "data", { ...data, timeline, number: data.number + 1 });
}

async function lock({ coordinator }: LogParts, location: string): Promise<void> {
  if (!(await coordinator.acquire(RESTORE_LEASE, randomId()))) {
    throw new StillOpenError("LOCKED", `Another restore or standby is at work on ${location}.`, {
      hint: "Stop that one, or wait for it. Nothing was changed.",
    });
  }
  const presence = await Presence.enter(coordinator, "standby", newHandleName());
  await presence.announce({ exclusive: true });
  const writer =
    (await whoIsPresent(coordinator)).find(
      ({ role }) => !["reader", "watcher", "standby"].includes(role),
    )?.name ?? (await coordinator.holders()).find(({ name }) => name.startsWith("protect-"))?.info;
  if (writer === undefined) return;
  throw new StillOpenError("STORE_OPEN", `The store at ${location} is open in ${writer}.`, {
    hint: "Stop everything that updates it or backs it up. Handles with readOnly can stay. Nothing was changed.",
  });
}

interface Opened {
  readonly places: Places;
  readonly storage: DataSetStorage;
  readonly parts: LogParts;
}

class StoreRefresher implements Refresher {
  readonly contents: RefresherContents;
  readonly #opened: Opened;
  readonly #format: StoreFormat;
  readonly #writer: StorageWriter;
  #note: StorageNote;
  #timeline: string;
  /** Its timeline has been written to or backed up, so other records cannot go by the same id. */
  #isUsed: boolean;

  private constructor(
    opened: Opened,
    found: { revision: number; note: StorageNote; timeline: string; isUsed: boolean },
    contents: RefresherContents,
  ) {
    this.#opened = opened;
    this.#format = new StoreFormat(opened.places, opened.parts.coordinator);
    this.#writer = new StorageWriter(opened.storage, found.revision, this.#format);
    this.#note = found.note;
    this.#timeline = found.timeline;
    this.#isUsed = found.isUsed;
    this.contents = contents;
  }

  static async open(opened: Opened, identity: Identity): Promise<StoreRefresher> {
    const { places, storage, parts } = opened;
    const { timeline } = identity;
    const head = await headOf(storage);
    const note = readUnfinishedRefresh(head) ?? readNote(head, identity, places.data.location);
    const { state, ancestry, refreshing, hold } = note;
    if (hold) {
      throw new StillOpenError(
        "UNSUPPORTED",
        `${places.data.location} was left under a hold, or is a copy made under one.`,
        { hint: "Use replace (--replace). Nothing was changed." },
      );
    }
    const hasOwnChanges =
      !refreshing && (state.point.stamp !== timeline || (await hasLogAfter(parts, note)));
    const ledger = new Ledger(notesIn(await places.logs.vault(), "log/notes/"));
    const isUsed = refreshing
      ? refreshing.timeline !== undefined
      : hasOwnChanges || (await ledger.isBackedUp()) || (await notedDurable(parts.coordinator)) > 0;
    const ownKeys = hasOwnChanges ? keysWrittenBack(parts, timeline, note) : undefined;
    return new StoreRefresher(
      opened,
      { revision: head.revision, note, timeline, isUsed },
      {
        ancestry,
        time: state.point.time,
        dataSets: state.dataSets,
        hasOwnChanges,
        differing: refreshing ? "unknown" : ownKeys,
      },
    );
  }

  async read(keys: readonly Uint8Array[]): Promise<(Uint8Array | undefined)[]> {
    const [values, shown] = [await this.#writer.read(keys), this.#shown];
    return keys.map((key, index) => (shown.has(dataSetOf(key)) ? values[index] : undefined));
  }

  async *records(range: KeyRange): AsyncGenerator<readonly StoredRecord[]> {
    if (!this.#shown.has(dataSetOf(range.start))) return;
    const snapshot = await this.#opened.storage.snapshot();
    try {
      for (let { start } = range; ; ) {
        const request = { start, end: range.end, maxRecords: 8192, maxBytes: 2 ** 20 };
        const { records, more } = await snapshot.scan(request);
        yield records;
        if (!more) return;
        start = successorOf((records.at(-1) as StoredRecord).key);
      }
    } finally {
      snapshot.release();
    }
  }

  /**
   * A step that is too large for one batch, or that needs a new timeline, marks storage as unfinished until
   * its last batch. Readers wait for that, and after a kill the next refresh compares every record.
   */
  async commit({ state: { point, dataSets }, ancestry, changes }: RefreshStep): Promise<void> {
    const { places, parts } = this.#opened;
    const { state: old, garbage = [] } = this.#note;
    const kept = new Set(dataSets.map(({ id }) => id));
    const had = [...old.dataSets, ...(old.loading ?? [])].map(({ id }) => id).concat(garbage);
    const shown = this.#shown;
    let clear = had.filter((id) => !kept.has(id) || !shown.has(id)).map(rangeOfDataSet);
    const timeline = this.#isUsed ? await this.#newTimeline() : undefined;
    const state = { point: { ...point, stamp: timeline ?? this.#timeline }, dataSets };

    const isWhole = await fitsOneBatch(changes());
    let [writes, bytes]: [StorageWrite[], number] = [[], 0];
    const applyUnfinished = async (): Promise<void> => {
      await this.#format.raise();
      const note = encodeNote({ state, ancestry, refreshing: { timeline } });
      await this.#writer.apply({ watermark: 0, note, clear, writes });
      [writes, bytes, clear] = [[], 0, []];
    };
    if (timeline !== undefined) {
      await applyUnfinished();
      await startTimeline(places, parts, timeline);
    }
    for await (const some of changes()) {
      for (const write of some) writes.push(write);
      bytes += bytesOf(some);
      if (!isWhole && bytes > SIZES.restoreBatchBytes) await applyUnfinished();
    }
    await replaceOrigin(places.logs, await this.#writer.harden(), { point: state.point, ancestry });
    const note = { state, ancestry };
    await this.#writer.apply({ watermark: point.position, note: encodeNote(note), clear, writes });
    [this.#note, this.#timeline, this.#isUsed] = [note, state.point.stamp, false];
  }

  async close(): Promise<void> {
    const { storage, parts } = this.#opened;
    await this.#writer.settle();
    await storage.close().finally(parts.close);
  }

  /** Storage can have other records, of dropped data sets and unfinished loads. The next step clears those. */
  get #shown(): Set<number> {
    return new Set(this.#note.state.dataSets.map(({ id }) => id));
  }

  /** A reader would go on with the log that is about to be removed. */
  async #newTimeline(): Promise<string> {
    const { places, parts } = this.#opened;
    const reader = (await whoIsPresent(parts.coordinator)).find(({ role }) => role === "reader");
    if (!reader || this.#note.refreshing) return randomId();
    throw new StillOpenError(
      "STORE_OPEN",
      `The store at ${places.data.location} is open in ${reader.name}.`,
      { hint: "Close it while its own commits are discarded. Nothing was changed." },
    );
  }
}

function bytesOf(writes: readonly StorageWrite[]): number {
  return writes.reduce(
    (sum, { key, value }) => sum + WRITE_OVERHEAD_BYTES + key.length + (value?.length ?? 0),
    0,
  );
}

/** Finding this out first keeps a larger step from taking that much memory for nothing. */
async function fitsOneBatch(changes: AsyncIterable<readonly StorageWrite[]>): Promise<boolean> {
  let bytes = 0;
  for await (const some of changes) {
    bytes += bytesOf(some);
    if (bytes > WHOLE_STEP_BYTES) return false;
  }
  return true;
}

/** A log that cannot be read may have had commits. */
async function hasLogAfter(parts: LogParts, { state }: StorageNote): Promise<boolean> {
  try {
    for await (const _ of readLog(parts, state.point)) return true;
    return false;
  } catch (error) {
    if (isStillOpenError(error, "DAMAGED", "RETIRED", "FOREIGN_HISTORY")) return true;
    throw error;
  }
}

/** What the store's own commits have changed in storage. It throws `RETIRED` if that log is gone. */
async function* keysWrittenBack(
  parts: LogParts,
  timeline: string,
  { state, ancestry }: StorageNote,
): AsyncGenerator<Uint8Array[]> {
  const start = { position: ancestry.ancestors[0]?.position ?? 0, time: 0, stamp: timeline };
  for await (const { commits } of readLog(parts, start, state.point.position)) {
    for await (const some of changesIn(commits))
      yield some.flatMap(({ changes }) => changes.map(({ key }) => key));
  }
}
