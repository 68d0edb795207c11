import { damaged, Ledger, type Point, StillOpenError } from "@stillopen/core";
import { admit, leadsTo } from "../backup/admission.js";
import { manifestNameOf } from "../repository/manifest.js";
import type { Access, Repository } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import type { OpenSource } from "../sources/open-source.js";

/** What a repository has of a source. */
export interface Footing {
  readonly access: Access;
  readonly timeline: Timeline;
  readonly rivals: readonly string[];
  /** The highest of any timeline. */
  readonly epoch: number;
  /** The newest backup and the log restore up to here. */
  readonly end: Point;
  /** The object that holds `end`. */
  readonly newest: string;
  /** Set if the repository once had more than that. */
  readonly loss: StillOpenError | undefined;
}

/** Undefined if the source needs a backup first. Throws if it does not belong there. */
export type Look = (signal: AbortSignal | undefined) => Promise<Footing | undefined>;

export function lookFor(session: OpenSource, repository: Repository, name: string): Look {
  const look: Look = async (signal) => {
    const access = await repository.find(signal);
    if (!access) return undefined;
    // A pin moves after the upload, so the listing that follows has to show as much.
    const pin = (await new Ledger(session.notes).attachments()).find((each) =>
      access.ids.includes(each.repository),
    );
    const history = await access.history();
    const { location } = repository;
    const { existing: timeline, rivals } = await admit(history, location, {
      session,
      name,
      repositoryIds: access.ids,
    });
    const backup = timeline?.backupsOf().at(-1);
    if (!timeline || !backup) return undefined;
    const head = await session.head();
    if (pin && head === timeline.head && (await leadsTo(session, pin, timeline.end)) === false)
      throw forkedError(location);
    if (timeline.promisedRanges().at(-1)?.to.position !== timeline.head) return undefined;

    const last = timeline.cover(backup.recoveryTime.position, timeline.head).objects.at(-1);
    const end = last?.end ?? backup.recoveryTime;
    const had = Math.max(timeline.head, Math.min(pin?.position ?? 0, head));
    return {
      access,
      timeline,
      rivals,
      epoch: Math.max(...history.timelines.map(({ standing }) => standing.epoch)),
      end,
      newest: last?.name ?? manifestNameOf(backup),
      loss: end.position < had ? lossError(location, end.position, had) : undefined,
    };
  };
  return async (signal) => {
    const footing = await look(signal);
    // A look that was held up can pair an old listing with the cuts of a later prune.
    return footing?.loss ? look(signal) : footing;
  };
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
