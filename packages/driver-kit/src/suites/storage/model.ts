import assert from "node:assert/strict";
import {
  byteString,
  type DataSetStorage,
  fromByteString,
  type KeyRange,
  NO_BYTES,
  type ScanRequest,
  type StorageBatch,
  type StorageSnapshot,
  type StoredRecord,
  successorOf,
} from "@stillopen/core/internal";
import { expectBytes } from "../expect.js";

/** Cases write keys and values as byte strings. An undefined value is a delete. */
export type Entries = readonly (readonly [key: string, value: string | undefined])[];

export function range(start: string, end: string): KeyRange {
  return { start: fromByteString(start), end: fromByteString(end) };
}

export const EVERYTHING: ScanRequest = {
  ...range("\x00", "\xff\xff\xff"),
  maxRecords: 1000,
  maxBytes: 2 ** 24,
};

/** The watermark and note follow from the revision, so that any snapshot can be checked. */
export function batchOn(revision: number, entries: Entries, clear: KeyRange[] = []): StorageBatch {
  const writes = entries
    .map(([key, value]) => ({
      key: fromByteString(key),
      value: value === undefined ? undefined : fromByteString(value),
    }))
    .sort((left, right) => Buffer.compare(left.key, right.key));
  return { revision, ...markAt(revision + 1), clear, writes };
}

function markAt(revision: number): { watermark: number; note: Uint8Array } {
  if (revision === 0) return { watermark: 0, note: NO_BYTES };
  return { watermark: revision * 2 ** 33, note: fromByteString(`\x00\xff${revision}`) };
}

export async function mustApply(storage: DataSetStorage, batch: StorageBatch): Promise<void> {
  const applied = await storage.apply(batch);
  assert.ok(applied === true, `A batch on the current revision, ${batch.revision}, was refused.`);
}

/** Each value has 1,000 bytes. */
export async function fill(storage: DataSetStorage, keys: string): Promise<void> {
  await mustApply(
    storage,
    batchOn(
      0,
      [...keys].map((key) => [key, key.repeat(1000)]),
    ),
  );
}

export async function withSnapshot<T>(
  taking: Promise<StorageSnapshot>,
  use: (snapshot: StorageSnapshot) => Promise<T>,
): Promise<T> {
  const snapshot = await taking;
  try {
    return await use(snapshot);
  } finally {
    snapshot.release();
  }
}

export function entriesOf(records: readonly StoredRecord[]): Entries {
  return records.map(({ key, value }) => [byteString(key), byteString(value)]);
}

export async function scanAll(snapshot: StorageSnapshot, first: ScanRequest): Promise<Entries> {
  const all: StoredRecord[] = [];
  for (let request = first; ; ) {
    const { records, more } = await snapshot.scan(request);
    all.push(...records);
    if (!more) return entriesOf(all);
    const last = records.at(-1);
    assert.ok(last, "A page with no record said that there is more.");
    assert.ok(all.length < 10_000, "The scan does not advance.");
    request = {
      ...request,
      ...(first.reverse ? { end: last.key } : { start: successorOf(last.key) }),
    };
  }
}

/** Checks all that a snapshot shows. An entry with no value names a key that must be absent. */
export async function expectSnapshot(
  snapshot: StorageSnapshot,
  revision: number,
  entries: Entries,
): Promise<void> {
  const { watermark, note } = markAt(revision);
  assert.deepEqual(
    { revision: snapshot.revision, watermark: snapshot.watermark },
    { revision, watermark },
  );
  expectBytes(snapshot.note, note, "The note");
  const present = entries.filter(([, value]) => value !== undefined);
  present.sort(([left], [right]) => (left < right ? -1 : 1));
  assert.deepEqual(await scanAll(snapshot, EVERYTHING), present);
  for (const [key, value] of entries) {
    const found = await snapshot.get(fromByteString(key));
    assert.deepEqual({ key, value: found && byteString(found) }, { key, value });
  }
}

export function expectLatest(
  storage: DataSetStorage,
  revision: number,
  entries: Entries,
): Promise<void> {
  return withSnapshot(storage.snapshot(), (snapshot) =>
    expectSnapshot(snapshot, revision, entries),
  );
}
