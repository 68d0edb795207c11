// A version that has expired or been destroyed leaves no trace, so what a bucket shows as of a time can look
// like a sound repository of an earlier day. All that gives it away is a silence before that time.
import { checkOptions, signalSchema } from "@stillopen/core/internal";
import { readAhead } from "@stillopen/objects/internal";
import type { OptionsOf } from "../options/option.js";
import { oneSourceEntries } from "../options/upkeep.js";
import type { Plan } from "../restore/plan.js";
import { isoOf } from "../restore/time.js";
import { type Pulse, readHeartbeats } from "./heartbeat.js";
import { pulsesOf, readPulses } from "./place.js";
import { type Access, checkRepository, type Repository } from "./repository.js";
import { PARALLEL_SOURCES, requireSources } from "./sources.js";
import type { Timeline } from "./timeline.js";

/** Several of `protect`'s heartbeats at their default pace. */
const USUAL_SILENCE_MS = 5 * 60_000;

export interface AsOfWarningsOptions extends OptionsOf<typeof oneSourceEntries> {
  readonly signal?: AbortSignal | undefined;
}

/** For a repository that was opened with `asOf`: a sentence for each source that may lack versions which have expired. */
export async function asOfWarnings(
  repository: Repository,
  options: AsOfWarningsOptions = {},
): Promise<string[]> {
  checkOptions("asOfWarnings", { ...oneSourceEntries, signal: signalSchema }, options);
  checkRepository(repository);
  const { asOf } = repository;
  if (asOf === undefined) return [];
  const accesses = await requireSources(repository, options);
  const heartbeats = await readHeartbeats((accesses[0] as Access).top);
  const ofSource = async ({ place, top, history }: Access): Promise<string[]> => {
    const record = await place?.record(top);
    if (record?.deletedAt !== undefined) return [];
    const pulses = pulsesOf(place, heartbeats, record);
    return (await history({ from: Number.POSITIVE_INFINITY })).current.flatMap((timeline) =>
      ofSilence(asOf, lastSeenOf(timeline, pulses), place?.name),
    );
  };
  const warnings: string[] = [];
  for await (const some of readAhead(accesses, PARALLEL_SOURCES, ofSource)) warnings.push(...some);
  return warnings;
}

/** The same for a restore, if it goes to the last point that the bucket shows. */
export async function ofSilenceBefore(
  asOf: number | undefined,
  access: Access,
  { history, timeline, position }: Plan,
): Promise<string[]> {
  if (asOf === undefined || position !== timeline.head || !history.current.includes(timeline))
    return [];
  return ofSilence(asOf, lastSeenOf(timeline, await readPulses(access)));
}

/** A warning if a source was last seen well before the time. */
export function ofSilence(asOf: number | undefined, lastSeen: number, name?: string): string[] {
  if (asOf === undefined || asOf - lastSeen <= USUAL_SILENCE_MS) return [];
  const source = name === undefined ? "this source" : `source ${JSON.stringify(name)}`;
  return [
    `As of ${isoOf(asOf)}, the bucket shows nothing of ${source} after ${isoOf(lastSeen)}. If later commits had been stored by then, those versions have expired or been destroyed. A later asOf (--as-of), with at (--at), may still reach them.`,
  ];
}

function lastSeenOf({ id, end, latest }: Timeline, pulses: readonly Pulse[]): number {
  const vouchedFor = pulses.flatMap(({ timeline, position, currentAt }) =>
    timeline === id && position === end.position ? [currentAt] : [],
  );
  return Math.max(end.time, latest.endedAt, ...vouchedFor);
}
