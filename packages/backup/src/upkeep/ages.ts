import { StillOpenError } from "@stillopen/core";
import type { Objects } from "@stillopen/objects/internal";
import { Chronology, isFuture, type Moment, WRONG_CLOCK_MS } from "../repository/chronology.js";
import type { Manifest } from "../repository/manifest.js";
import type { Lineage } from "./lineages.js";

/** A shorter silence counts as time that has passed, so a clock can age history by no more than this. */
const SILENCE_MS = 60_000;
/** How far our clock may be ahead of a server's. S3 allows a signature as much. */
const AHEAD_MS = 15 * 60_000;

/**
 * History alone cannot show a clock that stays wrong for hours, but a bucket has a clock of its own. `name`
 * is an object that was written after ours said `now`.
 */
export async function checkClock(objects: Objects, name: string, now: number): Promise<void> {
  const time = (await objects.stat(name))?.time;
  if (time === undefined || now <= time + AHEAD_MS) return;
  const [ours, theirs] = [now, time].map((each) => new Date(each).toISOString());
  throw new StillOpenError(
    "OUT_OF_RANGE",
    `This machine's clock says ${ours} and the repository's server says ${theirs}, so the ages of backups are in doubt.`,
    { hint: "Nothing was deleted. Put the clock right, and prune again." },
  );
}

/**
 * How old a lineage's backups are, for retention. A clock that has just leapt ahead, here or at the
 * source, looks like a silence that has just ended or still lasts. Such a silence ages nothing until
 * work has gone on after it for longer than a clock stays wrong. One that is as long as the silence
 * before it, as between scheduled backups, is believed but for that margin.
 */
export class Ages {
  /** Now, less the silences that may not have happened. */
  readonly present: number;
  readonly #now: number;
  readonly #chronology: Chronology;
  /** Where a recent silence is far longer than any before it, the commits after this position follow it. */
  readonly #suspectAfter: number;

  constructor(lineage: Lineage, now: number) {
    const moments = lineage.flatMap((timeline) => timeline.moments);
    this.#now = now;
    this.#chronology = new Chronology(moments, now);
    const silences = silencesOf(moments, now);
    const head = moments.at(-1)?.position ?? 0;
    const recent = silences.filter(({ end }) => end > now - WRONG_CLOCK_MS);
    const unproven = recent.map(({ length, after }, index) => {
      const isOnSchedule =
        after < head && Math.abs(length - (silences[index + 1]?.length ?? 0)) <= SILENCE_MS * 5;
      return isOnSchedule ? Math.min(length, WRONG_CLOCK_MS) : length;
    });
    this.present = unproven.reduce((time, length) => time - length, now);
    const usual = silences
      .slice(recent.length)
      .reduce((most, { length }) => Math.max(most, length), 0);
    const leap = recent.findLast(({ length }) => usual > 0 && length > 2 * usual);
    this.#suspectAfter = leap?.after ?? Number.POSITIVE_INFINITY;
  }

  /** The latest that a commit can have been made. Corrections rest on objects' names, so they age nothing. */
  timeOf(moment: Moment): number {
    const corrected = this.#chronology.timeOf(moment);
    return isFuture(moment.time, this.#now) ? corrected : Math.max(corrected, moment.time);
  }

  /** Whether a backup's date may be wrong. */
  doubts({ end, endedAt }: Manifest): boolean {
    return (
      isFuture(endedAt, this.#now) ||
      end.position > this.#suspectAfter ||
      this.#chronology.doubts(end)
    );
  }
}

interface Silence {
  /** The position of the commit before it. */
  readonly after: number;
  readonly end: number;
  readonly length: number;
}

/** Newest first, from the one that lasts until now. A time that is later than what follows it is passed over. */
function silencesOf(moments: readonly Moment[], now: number): Silence[] {
  const silences: Silence[] = [];
  let end = now;
  for (const { position, time } of moments.toReversed()) {
    if (end - time > SILENCE_MS) silences.push({ after: position, end, length: end - time });
    end = Math.min(end, time);
  }
  return silences;
}
