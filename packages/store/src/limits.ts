import { StillOpenError } from "@stillopen/core";

export const LIMITS = {
  /** As encoded: a string's UTF-8 and two bytes, nine for a number, two more for an array. */
  keyBytes: 1900,
  /** As MessagePack. */
  valueBytes: 16 * 2 ** 20,
  /** Keys, new values and the values they replace, and 32 bytes for each record. */
  transactionBytes: 64 * 2 ** 20,
  /** Of arrays and objects, in a key or a value. */
  nesting: 256,
  dataSetNameBytes: 255,
  dataSets: 10_000,
} as const;

export const BYTES_PER_CHANGE = 32;

export function checkLimit(what: string, size: number, limit: number, hint: string): void {
  if (size > limit) {
    throw new StillOpenError("LIMIT_EXCEEDED", `${what} is ${size}; the limit is ${limit}.`, {
      hint,
    });
  }
}

export function checkTransactionSize(bytes: number, limit: number): void {
  const hint = "Split it into smaller transactions. Nothing of it was committed.";
  checkLimit("The transaction's size in bytes", bytes, limit, hint);
}

export function checkDataSetCount(count: number): void {
  checkLimit("The number of data sets", count, LIMITS.dataSets, "Drop some.");
}
