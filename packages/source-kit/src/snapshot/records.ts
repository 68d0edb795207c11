import {
  addressOf,
  ByteWriter,
  EVERY_ADDRESS,
  entriesIn,
  ID_BYTES,
  type KeyRange,
  rangeHolds,
  type SourceBlock,
  StillOpenError,
  type Tally,
  tallyChange,
  writeEntry,
} from "@stillopen/core/internal";
import type { KeyAndChange, KeyAndValue } from "./engine.js";

/** An engine's records are one data set. */
export const RECORDS = { id: 1, name: "records" };

const BLOCK_BYTES = 2 ** 20;

/** Moves a tally across one record's change. Start from `{ count: 0, digest: 0 }`. */
export function countChange(
  tally: Tally,
  key: Uint8Array,
  before: Uint8Array | undefined,
  after: Uint8Array | undefined,
): void {
  tallyChange(tally, addressOf(RECORDS.id, key), before, after);
}

/** At least one block. The backup checks the order of keys, as it does for every source. */
export async function* blocksOf(
  records: Iterable<KeyAndChange> | AsyncIterable<KeyAndChange>,
  range: KeyRange = EVERY_ADDRESS,
): AsyncGenerator<SourceBlock> {
  const block = new ByteWriter(1.25 * BLOCK_BYTES);
  for await (const record of records) {
    const [key, value] = Array.isArray(record) ? record : [];
    if (!(key instanceof Uint8Array && (value === undefined || value instanceof Uint8Array)))
      throw notBytes();
    const address = addressOf(RECORDS.id, key);
    if (rangeHolds(range, address)) writeEntry(block, address, value);
    if (block.length < BLOCK_BYTES) continue;
    yield { bytes: block.finish() };
    block.length = 0;
  }
  yield { bytes: block.finish() };
}

/** They are in memory of their own, so that an engine may keep them. */
export function recordsIn(block: Uint8Array): KeyAndValue[] {
  const bytes = Buffer.from(block);
  const bufferOf = ({ byteOffset, length }: Uint8Array): Buffer =>
    Buffer.from(bytes.buffer, byteOffset, length);
  return entriesIn(bytes).map(({ key, value }) => [
    bufferOf(key.subarray(ID_BYTES)),
    bufferOf(value as Uint8Array),
  ]);
}

function notBytes(): StillOpenError {
  return new StillOpenError(
    "INVALID_ARGUMENT",
    "The engine gave a record that is not a key and a value in bytes.",
    {
      hint: "Nothing was published. Give each record as [key, value], both of them a Buffer or a Uint8Array.",
    },
  );
}
