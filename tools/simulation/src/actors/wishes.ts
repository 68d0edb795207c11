import type { Listing, RestoreOptions } from "@stillopen/backup";
import type { Driver } from "@stillopen/core";
import type { Scene } from "../scene.js";
import { Violation } from "../violation.js";

/** What a restore is asked for, and what a listing has promised of it. */
export interface Wish {
  readonly goal: Pick<RestoreOptions, "position" | "backup" | "mark"> & {
    readonly survivingLogs?: Driver;
    readonly at?: number;
  };
  /** Where it has to end. A restore by time finds that out itself. */
  readonly position?: number;
  /** The end of the listed range. */
  readonly reach?: number;
  /** Whether a later backup in that range has every unlogged load that it needs. */
  readonly supplied?: boolean;
}

export const LATEST: Wish = { goal: {} };

/** A backup's end, a mark, a time, or a position in a range: often an end, a load, or within a batch. */
export function listedPoint({ random, history }: Scene, { timelines, backups }: Listing): Wish {
  const ranges = timelines.flatMap((timeline) => timeline.ranges);
  if (ranges.length === 0) return LATEST;
  const marks = timelines.flatMap((timeline) => timeline.marks);
  if (marks.length > 0 && random.chance(0.5)) {
    const { name, position } = random.pick(marks);
    const given = history.marks.get(name) ?? position;
    if (given !== position)
      throw new Violation("restore", `The mark at ${given} is listed at ${position}.`);
    return { goal: { mark: name }, position };
  }
  if (random.chance(0.3)) {
    const { id, position } = random.pick(backups);
    return { goal: { backup: id, position }, position };
  }
  const { from, to, until } = random.pick(ranges);
  const [first, reach] = [from.position, to.position];
  if (random.chance(0.4)) {
    const near = random.pick([from.time, to.time, ...history.times.between(first, reach)]);
    const at = Math.min(Math.max(near - random.integer(0, 1), from.time), until);
    return { goal: { at }, reach };
  }
  const telling = [...history.times.tied(first, reach), ...history.clearings(first, reach)];
  const position = random.pick(
    telling.length > 0 && random.chance(0.6)
      ? telling
      : [first, reach, random.integer(first, reach)],
  );
  const next = backups.map((backup) => backup.position).filter((end) => end >= position);
  const end = Math.min(...next);
  const supplied = end <= reach && !history.mayHaveCleared(position, end);
  return { goal: { position }, position, supplied };
}
