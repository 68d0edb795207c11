/**
 * An address is a data set's id followed by a record's key. All data sets thus share one ordered
 * space, and storage, runs and buffers need know nothing of data sets.
 */
export const ID_BYTES = 6;

/** From `start` up to, but not including, `end`. */
export interface KeyRange {
  readonly start: Uint8Array;
  readonly end: Uint8Array;
}

/** With a length in place of the key, the caller fills the key in. */
export function addressOf(dataSet: number, key: Uint8Array | number = 0): Buffer {
  const address = Buffer.allocUnsafe(ID_BYTES + (typeof key === "number" ? key : key.length));
  address.writeUIntBE(dataSet, 0, ID_BYTES);
  if (typeof key !== "number") address.set(key, ID_BYTES);
  return address;
}

export function dataSetOf(address: Uint8Array): number {
  return dataSetAt(address, 0, address.length);
}

/** As `dataSetOf`, for an address that is a stretch of bytes. */
export function dataSetAt(bytes: Uint8Array, start: number, end: number): number {
  let id = 0;
  for (let at = start; at < start + ID_BYTES; at++)
    id = id * 256 + (at < end ? (bytes[at] as number) : 0);
  return id;
}

export function rangeOfDataSet(dataSet: number): KeyRange {
  return { start: addressOf(dataSet), end: addressOf(dataSet + 1) };
}

export const EVERY_ADDRESS: KeyRange = { start: addressOf(0), end: addressOf(2 ** 48 - 1) };

/** The smallest key that is greater than this one. */
export function successorOf(key: Uint8Array): Buffer {
  return Buffer.concat([key], key.length + 1);
}

export function rangeHolds(range: KeyRange, key: Uint8Array): boolean {
  return Buffer.compare(range.start, key) <= 0 && Buffer.compare(key, range.end) < 0;
}
