import { StillOpenError } from "@stillopen/core";

export interface TimeReading {
  readonly text: string;
  /** Milliseconds since 1970. */
  readonly time: number;
  /** How the text was understood. */
  readonly readAs: string;
}

const DAY_MS = 86_400_000;
/** By a unit's first letter. */
const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS } as const;
/** Months and years have no one length, and "m" may be either minutes or months. */
const AGO = /^(\d{1,7}(?:\.\d+)?) *([shdw]|(?:sec|second|min|minute|hour|day|week)s?) +ago$/i;

const DATE = String.raw`(?<year>\d{4})(?<dash>-?)(?<month>\d\d)\k<dash>(?<day>\d\d)`;
const CLOCK = String.raw`(?<hour>\d\d)(?::?(?<minute>\d\d)(?::?(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?)?`;
const ZONE = String.raw`(?<zone>Z|(?<offsetHours>[+-]\d\d)(?::?(?<offsetMinutes>\d\d))?)`;
const ISO_8601 = new RegExp(`^${DATE}(?:[T ]${CLOCK}${ZONE}?)?$`, "i");

export function timeOf(time: Date | number | string): number {
  const ms = typeof time === "string" ? readTime(time).time : new Date(time).getTime();
  if (Number.isNaN(ms)) throw notATime(time);
  return ms;
}

/** Reads a calendar date and time of ISO 8601, or "10 minutes ago". It never guesses between two moments. */
export function readTime(text: string): TimeReading {
  const [, count, unit] = AGO.exec(text.trim()) ?? [];
  if (unit) {
    const letter = unit.charAt(0).toLowerCase() as keyof typeof UNIT_MS;
    const time = Date.now() - Math.round(Number(count) * UNIT_MS[letter]);
    return { text, time, readAs: "counted back from this machine's clock" };
  }
  const parts = ISO_8601.exec(text.trim())?.groups ?? {};
  const { year, month, day, hour = "00", minute = "00", second = "00", fraction = "0" } = parts;
  const { zone, offsetHours = "+00", offsetMinutes = "00" } = parts;
  const date = `${year}-${month}-${day}`;
  // No commit is dated in a leap second.
  const clock = `${hour}:${minute}:${second === "60" ? "59" : second}.${fraction}`;
  const time = Date.parse(`${date}T${clock}${offsetHours}:${offsetMinutes}`);
  // Date.parse takes 30 February for a day in March.
  if (Number.isNaN(time) || new Date(date).getUTCDate() !== Number(day)) throw notATime(text);
  return { text, ...(zone ? { time, readAs: "with the zone as given" } : readLocalTime(time)) };
}

/** `wall` is what the clock showed, read as if it were UTC. */
function readLocalTime(wall: number): Omit<TimeReading, "text"> {
  const zone: string | undefined = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (!zone || zone === "Etc/Unknown")
    throw invalid("This machine's time zone is unknown.", "Add Z or an offset to the time.");
  const shown = isoOf(wall).replace(/\.?0*Z$/, "");
  const withOffset = (offset: number): string =>
    `${shown}${offset < 0 ? "-" : "+"}${isoOf(Math.abs(offset)).slice(11, 16)}`;
  const nearby = [...new Set([wall - DAY_MS, wall + DAY_MS].map(offsetAt))];
  const [offset, other] = nearby.filter((each) => offsetAt(wall - each) === each);
  if (offset !== undefined && other === undefined)
    return { time: wall - offset, readAs: `local time in ${zone}, ${withOffset(offset)}` };
  const happens = offset === undefined ? "does not exist" : "happens twice";
  throw invalid(
    `${shown} ${happens} in ${zone}, because the clocks change.`,
    `Give an offset: ${nearby.map(withOffset).join(" or ")}.`,
  );
}

/** How many milliseconds local time is ahead of UTC. */
function offsetAt(time: number): number {
  return Math.round(-new Date(time).getTimezoneOffset() * UNIT_MS.m);
}

function notATime(time: unknown): StillOpenError {
  return invalid(
    `${JSON.stringify(time)} is not a time.`,
    'Give a real date and time in ISO 8601, such as 2026-03-01T14:30:00Z, or "10 minutes ago" (seconds, minutes, hours, days or weeks).',
  );
}

function invalid(message: string, hint: string): StillOpenError {
  return new StillOpenError("INVALID_ARGUMENT", message, { hint });
}

export function isoOf(time: number): string {
  return new Date(time).toISOString();
}
