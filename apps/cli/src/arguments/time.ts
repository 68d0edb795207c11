import { Temporal } from "temporal-polyfill";
import { type Failure, usageError } from "../failure.js";

export interface TimeReading {
  readonly text: string;
  /** Milliseconds since 1970. */
  readonly time: number;
  /** How the text was understood. */
  readonly readAs: string;
}

/** By a unit's first letter. */
const UNIT_SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 } as const;
/** Months and years have no one length, and "m" may be either minutes or months. */
const AGO = /^(\d{1,7}(?:\.\d+)?) *([shdw]|(?:sec|second|min|minute|hour|day|week)s?) +ago$/i;

/** Reads ISO 8601 or "10 minutes ago". It never guesses between two moments. */
export function readTime(text: string): TimeReading {
  const trimmed = text.trim();
  const [, count, unit] = AGO.exec(trimmed) ?? [];
  if (unit) {
    const letter = unit.charAt(0).toLowerCase() as keyof typeof UNIT_SECONDS;
    const seconds = Number(count) * UNIT_SECONDS[letter];
    const time = Date.now() - Math.round(seconds * 1000);
    return { text, time, readAs: "counted back from this machine's clock" };
  }
  // Temporal would take a zone in brackets, and then ignore it.
  if (trimmed.includes("[")) throw notATime(text);
  if (!/[T ]\d.*(?:Z|[+-][\d:]+)$/i.test(trimmed)) return readLocalTime(text);
  try {
    const time = Temporal.Instant.from(trimmed).epochMilliseconds;
    return { text, time, readAs: "with the zone as given" };
  } catch {
    throw notATime(text);
  }
}

function readLocalTime(text: string): TimeReading {
  let local: Temporal.PlainDateTime;
  try {
    local = Temporal.PlainDateTime.from(text.trim());
  } catch {
    throw notATime(text);
  }
  const zone = Temporal.Now.timeZoneId();
  if (!zone || zone === "Etc/Unknown") {
    throw usageError("This machine's time zone is unknown.", "Add Z or an offset to the time.");
  }
  const earlier = local.toZonedDateTime(zone, { disambiguation: "earlier" });
  const later = local.toZonedDateTime(zone, { disambiguation: "later" });
  if (!earlier.equals(later)) {
    const happens = earlier.toPlainDateTime().equals(local) ? "happens twice" : "does not exist";
    throw usageError(
      `${local} ${happens} in ${zone}, because the clocks change.`,
      `Give an offset: ${local}${earlier.offset} or ${local}${later.offset}.`,
    );
  }
  const readAs = `local time in ${zone}, ${local}${earlier.offset}`;
  return { text, time: earlier.epochMilliseconds, readAs };
}

function notATime(text: string): Failure {
  return usageError(
    `${JSON.stringify(text)} is not a time.`,
    'Give a real date and time in ISO 8601, such as 2026-03-01T14:30:00Z, or "10 minutes ago" (seconds, minutes, hours, days or weeks).',
  );
}
