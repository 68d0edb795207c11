import { StillOpenError } from "@stillopen/core";
import parseDuration from "parse-duration";

/** Milliseconds, or text such as "90s", "12h" or "7 days". */
export type Duration = number | string;

const PART = String.raw`\d+(\.\d+)?\s*[a-z]+`;

export function millisecondsOf(name: string, duration: Duration): number {
  // The parser passes over what it does not know, and takes a bare number for milliseconds.
  const parts =
    typeof duration === "string" && new RegExp(`^\\s*(${PART}\\s*)+$`, "i").test(duration)
      ? duration.match(new RegExp(PART, "gi"))
      : null;
  const ms =
    typeof duration === "number"
      ? duration
      : parts?.reduce((sum, part) => sum + (parseDuration(part) ?? Number.NaN), 0);
  if (ms !== undefined && ms > 0) return ms;
  throw new StillOpenError(
    "INVALID_ARGUMENT",
    `${name} is not a length of time: ${JSON.stringify(duration)}.`,
    {
      hint: 'Give a number and a unit, such as "90s", "12h" or "7d".',
    },
  );
}

/** For a time that decides what is kept, where minutes for months, or milliseconds for days, would lose data. */
export function unambiguousMillisecondsOf(name: string, duration: Duration): number {
  if (typeof duration === "string" && /\d\s*m(?![a-z])/i.test(duration)) {
    throw new StillOpenError(
      "INVALID_ARGUMENT",
      `${name} ${JSON.stringify(duration)} could mean minutes or months.`,
      {
        hint: 'Write "min" or "months".',
      },
    );
  }
  const ms = millisecondsOf(name, duration);
  if (typeof duration !== "number" || ms >= 1000) return ms;
  throw new StillOpenError("INVALID_ARGUMENT", `${name} ${duration} would be milliseconds.`, {
    hint: `Give a unit, as in "${duration}d".`,
  });
}
