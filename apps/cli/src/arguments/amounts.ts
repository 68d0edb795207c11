import { millisecondsOf } from "@stillopen/backup/internal/options";
import bytes from "bytes-iec";
import { InvalidArgumentError } from "commander";

/** A timer that is set for more than about 25 days fires at once. */
const MAX_TIMEOUT_MS = 86_400_000;

export function parseCount(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}

export function parseAttempts(text: string): number {
  if (parseCount(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give 1 or more.");
}

export function parseSize(text: string): number {
  const size = bytes.parse(text);
  if (size !== null && size >= 1) return size;
  throw new InvalidArgumentError("Give a size, such as 500kB, 20MB or 2GiB.");
}

export function parseRate(text: string): number {
  return parseSize(text.replace(/\/s$/, ""));
}

/** It stays text, since the SDK has more to say about some spellings. */
export function parseDuration(text: string): string {
  try {
    millisecondsOf("It", text);
    return text;
  } catch {
    throw new InvalidArgumentError("Give a number and a unit, such as 90s, 10min, 12h or 7d.");
  }
}

export function parseInterval(text: string): string | false {
  return text === "never" ? false : parseDuration(text);
}

export function parseTimeoutMs(text: string): number {
  const ms = Math.ceil(millisecondsOf("It", parseDuration(text)));
  if (ms <= MAX_TIMEOUT_MS) return ms;
  throw new InvalidArgumentError("A timeout is a day at most.");
}

export function parseSizeLimit(text: string): number | "never" {
  return text === "never" ? text : parseSize(text);
}
