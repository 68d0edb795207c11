import {
  byteString,
  type DataSetStorage,
  fromByteString,
  type Page,
  rangeHolds,
  type ScanRequest,
  type StorageBatch,
  type StorageSnapshot,
  type StoredRecord,
} from "@stillopen/core/internal";
import type { Place } from "../place.js";

interface State {
  readonly revision: number;
  readonly watermark: number;
  readonly note: Uint8Array;
  readonly records: ReadonlyMap<string, Uint8Array>;
}

/** The reference DataSetStorage. Each batch copies the whole map, so it suits only small tests. */
export function memoryStorage(): Place<DataSetStorage> {
  let latest: State = { revision: 0, watermark: 0, note: new Uint8Array(), records: new Map() };
  return {
    open() {
      // `cached` is as old as the contract allows, to expose callers that expect more.
      let known: State | undefined;
      return {
        async snapshot({ cached = false } = {}) {
          if (!cached || !known) known = latest;
          return snapshotOf(known);
        },
        async apply(batch) {
          if (batch.revision !== latest.revision) return false;
          latest = stateAfter(latest, batch);
          known = latest;
          return true;
        },
        async close() {},
      };
    },
  };
}

function stateAfter(state: State, { clear, writes, watermark, note }: StorageBatch): State {
  const records = new Map(state.records);
  for (const key of records.keys()) {
    if (clear.some((range) => rangeHolds(range, fromByteString(key)))) records.delete(key);
  }
  for (const { key, value } of writes) {
    if (value) records.set(byteString(key), new Uint8Array(value));
    else records.delete(byteString(key));
  }
  return { revision: state.revision + 1, watermark, note: new Uint8Array(note), records };
}

function snapshotOf({ revision, watermark, note, records }: State): StorageSnapshot {
  return {
    revision,
    watermark,
    note: note.slice(),
    get: async (key) => records.get(byteString(key))?.slice(),
    scan: async (request) => pageOf(records, request),
    release() {},
  };
}

function pageOf(all: State["records"], request: ScanRequest): Page {
  const inRange = [...all]
    .map(([key, value]) => ({ key: fromByteString(key), value }))
    .filter(({ key }) => rangeHolds(request, key))
    .sort((left, right) => Buffer.compare(left.key, right.key));
  if (request.reverse) inRange.reverse();
  const records: StoredRecord[] = [];
  let bytes = 0;
  for (const { key, value } of inRange) {
    records.push({ key, value: value.slice() });
    bytes += key.length + value.length;
    if (records.length >= request.maxRecords || bytes >= request.maxBytes) break;
  }
  return { records, more: records.length < inRange.length };
}
