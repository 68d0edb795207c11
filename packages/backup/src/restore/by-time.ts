import { endOf, type Point, StillOpenError } from "@stillopen/core";
import { readArchive } from "../repository/archive-reader.js";
import { type Chronology, type Moment, WRONG_CLOCK_MS } from "../repository/chronology.js";
import type { Access } from "../repository/repository.js";
import type { Range, Timeline } from "../repository/timeline.js";
import { withLastGood } from "./last-good.js";
import { isoOf } from "./time.js";

/**
 * Names show only where log objects end, so a long object looks like a leap of the clock. This reads
 * those that the steps near a time rest on. A timeline whose clock never went back needs no read.
 */
export async function examineClock(
  access: Access,
  timeline: Timeline,
  time: number,
): Promise<void> {
  const examined = new Set<number>();
  for (let count = -1; count < examined.size; ) {
    count = examined.size;
    const near = timeline.chronology.steps.filter(({ before, after, times }) => {
      const reach = before.time - after.time + WRONG_CLOCK_MS;
      return (
        Math.min(times.from, after.time - reach) <= time &&
        time <= Math.max(times.to, before.time + reach)
      );
    });
    const moments: Moment[] = [];
    for (const { before, after } of near.flatMap(({ leaps }) => leaps)) {
      const [from, to] = [before.position, after.position];
      if (to === from + 1 || examined.has(to) || !timeline.hasLog(from, to)) continue;
      examined.add(to);
      for await (const batch of readArchive(access, timeline, { position: from }, to))
        moments.push(endOf(batch));
    }
    if (moments.length > 0) timeline.addMoments(moments);
  }
}

export function checkUnambiguous(chronology: Chronology, time: number): void {
  const step = chronology.stepAround(time);
  if (!step) return;
  const { before, after, positions } = step;
  const [from, to] = [positions.from, Math.max(positions.to, positions.from + 1)];
  throw new StillOpenError(
    "OUT_OF_RANGE",
    `${isoOf(time)} is ambiguous: a clock was wrong about then. After position ${before.position} it went back from ${isoOf(before.time)} to ${isoOf(after.time)}.`,
    {
      hint: `Give --position or --mark in place of --at. The commits in doubt are those from position ${from + 1} to ${to}.`,
      details: { ambiguous: { from, to } },
    },
  );
}

/** The last position of a range whose commit is no later than a time. Object names narrow it to one object. */
export async function positionAt(
  access: Access,
  timeline: Timeline,
  range: Range,
  time: number,
): Promise<number> {
  const { chronology } = timeline;
  const isReached = (end: Point): boolean =>
    chronology.timeOf(end) <= time && end.position <= range.to.position;
  const start = [...timeline.backups, ...timeline.log].reduce<{ end: Point; name?: string }>(
    (best, each) => (isReached(each.end) && each.end.position > best.end.position ? each : best),
    { end: range.from },
  );
  let { position } = start.end;
  try {
    // Anyone can make a name, so the object has to open before its time is believed.
    if (start.name) await access.vault.read(start.name);
    for await (const batch of readArchive(access, timeline, start.end, range.to.position)) {
      if (batch.time > time) break;
      position = endOf(batch).position;
    }
  } catch (error) {
    throw withLastGood(error, timeline, position);
  }
  return position;
}
