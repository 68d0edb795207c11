import { StillOpenError } from "@stillopen/core";
import { isValid } from "date-fns/isValid";
import { parseISO } from "date-fns/parseISO";
import * as v from "valibot";

/** A Date, milliseconds since 1970, or ISO 8601. Text without a zone is local time. */
export type Time = Date | number | string;

export const timeSchema = v.union([v.date(), v.number(), v.string()]);

export function timeOf(time: Time): number {
  const date = typeof time === "string" ? parseISO(time) : new Date(time);
  if (isValid(date)) return date.getTime();
  throw new StillOpenError("INVALID_ARGUMENT", `${JSON.stringify(time)} is not a time.`, {
    hint: "Give a Date, milliseconds since 1970, or ISO 8601 such as 2026-03-01T12:00:00Z.",
  });
}

export function isoOf(time: number): string {
  return new Date(time).toISOString();
}
