import type { PointOptions } from "@stillopen/backup";
import { type Command, Option } from "commander";
import { isoOf } from "../output/format.js";
import { parsePosition } from "./position.js";
import type { TimeReading } from "./time.js";

export interface PointFlags {
  readonly position?: number;
  readonly at?: string;
  readonly mark?: string;
  readonly timeline?: string;
  readonly source?: string;
}

export interface Point {
  /** Only those that were given. */
  readonly options: PointOptions & { readonly at?: number };
  readonly at: TimeReading | undefined;
  /** Says how the time was read, if there was one. */
  readonly lines: string[];
}

export function addGoalOptions(command: Command): Command {
  return command
    .option("--position <number>", "the last commit to include", parsePosition)
    .addOption(new Option("--at <time>", 'ISO 8601, or "10 minutes ago"').conflicts("position"))
    .addOption(
      new Option("--mark <name>", "a point that `mark` named").conflicts(["position", "at"]),
    );
}

export function addTimelineOptions(command: Command): Command {
  return command
    .option("--timeline <id>", "the default is the current one")
    .option("--source <name>", "which one, where several were backed up together");
}

export function addPointOptions(command: Command): Command {
  return addTimelineOptions(addGoalOptions(command));
}

export async function pointOf(flags: PointFlags): Promise<Point> {
  const { position, mark, timeline, source } = flags;
  const at = flags.at === undefined ? undefined : (await import("./time.js")).readTime(flags.at);
  const all = Object.entries({ position, at: at?.time, mark, timeline, source });
  return {
    options: Object.fromEntries(all.filter(([, value]) => value !== undefined)),
    at,
    lines: at ? [`Read ${JSON.stringify(at.text)} as ${isoOf(at.time)} (${at.readAs}).`] : [],
  };
}
