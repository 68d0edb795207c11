import { type PointOptions, readTime, type TimeReading } from "@stillopen/backup/internal/options";
import { isoOf } from "../output/format.js";

export interface PointFlags extends Omit<PointOptions, "backup"> {
  readonly at?: string;
}

export interface Point {
  /** Only those that were given. */
  readonly options: PointOptions & { readonly at?: number };
  readonly at: TimeReading | undefined;
  /** Says how the time was read, if there was one. */
  readonly lines: string[];
}

export function pointOf(flags: PointFlags): Point {
  const { position, mark, timeline, source } = flags;
  const at = flags.at === undefined ? undefined : readTime(flags.at);
  const all = Object.entries({ position, at: at?.time, mark, timeline, source });
  return {
    options: Object.fromEntries(all.filter(([, value]) => value !== undefined)),
    at,
    lines: at ? [`Read ${JSON.stringify(at.text)} as ${isoOf(at.time)} (${at.readAs}).`] : [],
  };
}
