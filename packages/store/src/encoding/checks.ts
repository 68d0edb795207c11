import { StillOpenError } from "@stillopen/core";
import { BYTES_PER_CHANGE, checkLimit, LIMITS } from "../limits.js";
import { encodeKey, type Key } from "./keys.js";
import { encodeValue } from "./values.js";

/** Throws what `put` would throw. Returns the bytes that the record adds to a transaction. */
export function checkRecord(key: unknown, value: unknown): number {
  return encodeKey(0, key as Key).length + encodeValue(value).length + BYTES_PER_CHANGE;
}

export function checkDataSetName(name: unknown): void {
  checkName("A data set's name", name);
}

export function checkName(what: string, name: unknown): void {
  if (typeof name !== "string" || name === "" || !name.isWellFormed()) {
    throw new StillOpenError("INVALID_ARGUMENT", `${what} is a string that is not empty.`);
  }
  const bytes = Buffer.byteLength(name);
  checkLimit("The name's size in bytes", bytes, LIMITS.dataSetNameBytes, "Use a shorter name.");
}
