import {
  type BlockBatch,
  blockOf,
  byteString,
  type DataSetStorage,
  entriesIn,
  fromByteString,
  NO_BYTES,
  type Page,
  type ScanRequest,
  type StorageBatch,
  type StorageSnapshot,
  type StoredRecord,
} from "@stillopen/core/internal";
import { kernel } from "../kernel.js";
import type { Volume } from "./volume.js";

interface State extends Pick<StorageSnapshot, "revision" | "watermark" | "note"> {
  /** In order of key. */
  readonly records: ReadonlyMap<string, Uint8Array>;
}

/** Storage whose batches are atomic and durable, as LMDB's are. Returns a way to open it. */
export function storageOn(disk: Volume): () => DataSetStorage {
  let latest: State = { revision: 0, watermark: 0, note: NO_BYTES, records: new Map() };
  return () => {
    // `cached` is as old as the contract allows.
    let known: State | undefined;
    let applying: Promise<unknown> = Promise.resolve();
    const storage: DataSetStorage = {
      async snapshot({ cached = false } = {}) {
        if (!cached || !known) {
          const effect = (): number => {
            known = latest;
            return known.watermark;
          };
          await disk.quick({ verb: "snapshot", name: "storage", effect });
        }
        return snapshotOf(disk, known as State);
      },
      async readBlock(request) {
        let state = latest;
        const effect = (): number => {
          state = latest;
          return state.watermark;
        };
        await disk.quick({ verb: "scan", name: "storage", effect });
        const page = pageOf(state.records, request);
        const bytes = blockOf(page.records);
        // Shows up whoever keeps a block that it has given back.
        return { bytes, more: page.more, watermark: state.watermark, release: () => bytes.fill(0) };
      },
      apply(batch) {
        const effect = (): boolean => {
          if (batch.revision !== latest.revision) return false;
          latest = stateAfter(latest, batch);
          known = latest;
          return true;
        };
        const call = { verb: "apply", name: `to ${batch.watermark}`, writes: true, effect };
        const applied = applying.then(() => disk.call(call));
        applying = applied.catch(() => {});
        return applied;
      },
      async close() {},
    };
    const applyBlock = ({ block, ...batch }: BlockBatch): Promise<boolean> =>
      storage.apply({ ...batch, writes: entriesIn(block) });
    return kernel.random.chance(0.5) ? { ...storage, applyBlock } : storage;
  };
}

function stateAfter(state: State, { clear, writes, watermark, note }: StorageBatch): State {
  const records = new Map(state.records);
  for (const range of clear) {
    const [start, end] = [byteString(range.start), byteString(range.end)];
    for (const key of records.keys()) if (key >= start && key < end) records.delete(key);
  }
  for (const { key, value } of writes) {
    if (value) records.set(byteString(key), Buffer.from(value));
    else records.delete(byteString(key));
  }
  const sorted = new Map([...records].sort(([a], [b]) => (a < b ? -1 : 1)));
  return { revision: state.revision + 1, watermark, note: Buffer.from(note), records: sorted };
}

function snapshotOf(disk: Volume, { records, ...head }: State): StorageSnapshot {
  const getNow = (key: Uint8Array): Uint8Array | undefined => records.get(byteString(key));
  return {
    ...head,
    getNow,
    get: async (key) => getNow(key),
    async scan(request) {
      await disk.quick({ verb: "scan", name: "storage", effect: () => head.watermark });
      return pageOf(records, request);
    },
    release() {},
  };
}

function pageOf(all: State["records"], request: ScanRequest): Page {
  const [start, end] = [byteString(request.start), byteString(request.end)];
  const inRange = [...all].filter(([key]) => key >= start && key < end);
  const records: StoredRecord[] = [];
  let bytes = 0;
  for (const [key, value] of request.reverse ? inRange.reverse() : inRange) {
    records.push({ key: fromByteString(key), value });
    bytes += key.length + value.length;
    if (records.length >= request.maxRecords || bytes >= request.maxBytes) break;
  }
  return { records, more: records.length < inRange.length };
}
