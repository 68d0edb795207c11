import { damaged, Ledger, type Point, StillOpenError } from "@stillopen/core";
import { admit, leadsTo } from "../backup/admission.js";
import type { LogObject } from "../repository/log-object.js";
import { manifestNameOf } from "../repository/manifest.js";
import type { Access, Repository } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import type { OpenSource } from "../sources/open-source.js";

/** How much of a source a repository has, as of one look at it. */
export interface Coverage {
  readonly access: Access;
  /** With its log since the last backup. Older log may not be listed. */
  readonly timeline: Timeline;
  /** Other timelines of this source that are current too. */
  readonly rivals: readonly string[];
  /** When a restored copy took its place, in the belief that this source had stopped. */
  readonly passedOverAt: number | undefined;
  /** The highest of any timeline. */
  readonly epoch: number;
  /** The highest of this timeline, or 0. */
  readonly term: number;
  /** The newest backup and the log restore up to here. */
  readonly end: Point;
  /** The object that holds `end`: a log object, or else the backup's manifest. */
  readonly newest: string;
  /** Set if the repository once had more than that. */
  readonly loss: StillOpenError | undefined;
}

/** Undefined if the source needs a backup first. Throws if it does not belong there. */
export type ReadCoverage = (signal: AbortSignal | undefined) => Promise<Coverage | undefined>;

export function coverageReaderOf(
  session: OpenSource,
  repository: Repository,
  name: string,
): ReadCoverage {
  const read: ReadCoverage = async (signal) => {
    const access = await repository.find(signal);
    if (!access) return undefined;
    // A pin moves after the upload, so the listing that follows has to show as much.
    const pin = (await new Ledger(session.notes).attachments()).find((each) =>
      access.ids.includes(each.repository),
    );
    const history = await access.history({ from: Number.POSITIVE_INFINITY, sizes: true });
    const { location } = repository;
    const { existing: timeline, rivals } = await admit(history, location, {
      session,
      name,
      repositoryIds: access.ids,
      access,
    });
    const backup = timeline?.backupsOf().at(-1);
    if (!timeline || !backup) return undefined;
    const head = await session.head();
    if (pin && head === timeline.head && (await leadsTo(session, pin, timeline.end)) === false)
      throw forkedError(location);
    if (timeline.promisedRanges().at(-1)?.to.position !== timeline.head) return undefined;

    const last = withoutContested(timeline)
      .cover(backup.recoveryTime.position, timeline.head)
      .objects.at(-1);
    const end = last?.end ?? backup.recoveryTime;
    const reached = timeline.reachFrom(backup.recoveryTime.position);
    const had = Math.max(timeline.head, Math.min(pin?.position ?? 0, head));
    return {
      access,
      timeline,
      rivals,
      passedOverAt: history.passedOverAt(timeline),
      epoch: Math.max(...history.timelines.map(({ standing }) => standing.epoch)),
      term: history.highestTermOf(timeline.id),
      end,
      newest: last?.name ?? manifestNameOf(backup),
      loss: reached < had ? lossError(location, reached, had) : undefined,
    };
  };
  return async (signal) => {
    const coverage = await read(signal);
    // A look that was held up can pair an old listing with the cuts of a later prune.
    return coverage?.loss ? read(signal) : coverage;
  };
}

/**
 * Leaves out what an earlier term has shipped past the start of the latest. The removal record that
 * takes it back may be on its way, so nothing may be acknowledged on the strength of it (invariant 7).
 */
function withoutContested(timeline: Timeline): Timeline {
  const latest = timeline.log.reduce((highest, { term = 0 }) => Math.max(highest, term), 0);
  const start = timeline.log.find(({ term }) => term === latest)?.first ?? Infinity;
  const stands = ({ term = latest, end }: LogObject): boolean =>
    term === latest || end.position < start;
  return timeline.log.every(stands) ? timeline : timeline.withLog(stands);
}

function forkedError(location: string): StillOpenError {
  return new StillOpenError(
    "FOREIGN_HISTORY",
    `The repository at ${location} holds a different history of this store: a copy has gone its own way.`,
    { hint: "Give each a repository of its own, or use takeOver (--take-over) on the right one." },
  );
}

function lossError(location: string, after: number, had: number): StillOpenError {
  return damaged(
    `The repository at ${location} had the log up to position ${had}, and now restores only up to ${after}.`,
    { hint: "Protect ships that log again, or takes a full backup. Find out what deleted it." },
  );
}
