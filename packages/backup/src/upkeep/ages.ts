import { StillOpenError } from "@stillopen/core";
import { countWhile, type Objects } from "@stillopen/objects/internal";
import { Chronology, isFuture, type Moment, WRONG_CLOCK_MS } from "../repository/chronology.js";
import type { Manifest } from "../repository/manifest.js";
import type { Lineage } from "./lineages.js";

/** A shorter silence counts as time that has passed, so a clock can age history by no more than this. */
const SILENCE_MS = 60_000;
/** How far our clock and a server's may differ. S3 allows a signature as much. */
export const SERVER_SKEW_MS = 15 * 60_000;

/**
 * A bucket has a clock of its own to check ours by. `name` is an object that was written after ours said `now`.
 */
export async function checkClock(objects: Objects, name: string, now: number): Promise<void> {
  const time = (await objects.stat(name))?.time;
  if (time === undefined || now <= time + SERVER_SKEW_MS) return;
  const [ours, theirs] = [now, time].map((each) => new Date(each).toISOString());
  throw new StillOpenError(
    "OUT_OF_RANGE",
    `This machine's clock says ${ours} and the repository's server says ${theirs}, so the ages of backups are in doubt.`,
    { hint: "Nothing was deleted. Put the clock right, and prune again." },
  );
}

/**
 * How old a lineage's backups are, for retention. A clock that leaps ahead, here or at the source, leaves
 * a silence in the history, and nothing tells that from a machine that was off. So the silences that can
 * have been leaps age nothing.
 */
export class Ages {
  /** Newest first. */
  readonly #silences: readonly Silence[];
  readonly #now: number;
  readonly #chronology: Chronology;
  /** Where a recent silence is far longer than any before it, the commits after this position follow it. */
  readonly #suspectAfter: number;

  constructor(lineage: Lineage, now: number) {
    const moments = ([] as Moment[]).concat(...lineage.map((timeline) => timeline.moments));
    this.#now = now;
    this.#chronology = new Chronology(moments, now);
    const silences = silencesOf(moments, now);
    const recent = silences.filter(({ end }) => end > now - WRONG_CLOCK_MS);
    this.#silences = silences;
    const usual = longestOf(silences.slice(recent.length));
    const leap = recent.findLast(({ length }) => usual > 0 && length > 2 * usual);
    this.#suspectAfter = leap?.after ?? Number.POSITIVE_INFINITY;
  }

  /**
   * What is dated before this time is at least `ms` old. A clock may have leapt several times just now, or
   * once at any time and stayed wrong. So either all recent silences or the longest one are left out.
   */
  horizonOf(ms: number): number {
    const since = (time: number): Silence[] =>
      this.#silences.slice(
        0,
        countWhile(this.#silences, ({ end }) => end > time),
      );
    const recent = since(this.#now - WRONG_CLOCK_MS).reduce((sum, { length }) => sum + length, 0);
    return this.#now - ms - Math.max(recent, longestOf(since(this.#now - ms)));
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

/** How much time has surely passed since `from`, given other times, in any order, at which there was work. */
export function surelyPassed(from: number, times: readonly number[], now: number): number {
  const inOrder = [from, ...times.filter((time) => time > from).sort((a, b) => a - b)];
  const moments = inOrder.map((time, position) => ({ position, time }));
  return now - from - Math.max(longestOf(silencesOf(moments, now)) - SILENCE_MS, 0);
}

function longestOf(silences: readonly Silence[]): number {
  return silences.reduce((most, { length }) => Math.max(most, length), 0);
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
