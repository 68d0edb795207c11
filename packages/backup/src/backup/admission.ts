import {
  type Ancestry,
  type Attachment,
  endOf,
  isStillOpenError,
  Ledger,
  NO_ANCESTRY,
  type Point,
  StillOpenError,
} from "@stillopen/core/internal";
import { randomId } from "@stillopen/objects";
import { isUnclaimedCopy } from "../claim.js";
import { type Heartbeat, protectionOf, readHeartbeats } from "../repository/heartbeat.js";
import type { History } from "../repository/history.js";
import type { LogObject } from "../repository/log-object.js";
import type { Manifest } from "../repository/manifest.js";
import type { Access } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import type { OpenSource } from "../sources/open-source.js";

/** Where in a repository a source's backups and log belong. */
export interface Admission {
  readonly standing: Pick<
    Manifest,
    "timeline" | "source" | "member" | "kind" | "ancestry" | "epoch" | "replaces" | "presumes"
  >;
  /** What the repository has of this timeline already, and will keep. */
  readonly existing: Timeline | undefined;
  /** Other timelines of this source that stay current beside this one. */
  readonly rivals: readonly string[];
  /** Timelines that stop being current for this one, and have commits that it lacks. */
  readonly displaced: readonly Timeline[];
  /** The last heartbeats of the originals that it replaces, where those may still be protected. */
  readonly unanswered: readonly Heartbeat[];
}

export interface Applicant {
  readonly session: OpenSource;
  readonly repositoryIds: readonly string[];
  /** What to call the source, if the repository does not know it yet. */
  readonly name: string;
  /** A point of the source's history, such as the Recovery Time. */
  readonly point?: Point | undefined;
  readonly takeOver?: boolean | undefined;
  /** Where in the repository the history is from. */
  readonly access: Pick<Access, "place" | "top">;
}

/** The timelines that a source may be, or may come from. */
function kinOf(history: History, { timeline, ancestry }: OpenSource): Timeline[] {
  return history.timelines.filter(
    ({ id, latest }) =>
      latest.source === timeline || ancestry.ancestors.some((fork) => fork.timeline === id),
  );
}

/** A repository belongs to one source and its descendants, unless the user says otherwise. */
export async function admit(
  history: History,
  location: string,
  applicant: Applicant,
): Promise<Admission> {
  const { session, takeOver, access } = applicant;
  const name = access.place?.name ?? applicant.name;
  const kin = kinOf(history, session);
  const namesakes = kin.filter(({ latest }) => latest.source === session.timeline);
  let existing: Timeline | undefined;
  for (const timeline of namesakes)
    if (await isOwn(history, timeline, applicant)) existing = timeline;
  // Prune may still spare a backup that it has proposed to remove, and restores can use it meanwhile.
  // So such a backup counts for which timeline is current, though nothing may be built on it.
  const firm = history.firm.find(({ id }) => id === existing?.id);

  if (existing && !takeOver) {
    const { timeline, source, member, kind, ancestry, epoch, replaces, presumes } =
      existing.standing;
    const rivals = history.currentOf(member).flatMap(({ id }) => (id === timeline ? [] : [id]));
    return {
      standing: { timeline, source, member, kind, ancestry, epoch, replaces, presumes },
      existing: firm,
      rivals,
      displaced: [],
      unanswered: [],
    };
  }

  const { members } = history;
  const member =
    kin.at(-1)?.latest.member ?? (members.length === 1 ? (members[0] as string) : name);
  const forked = !existing && namesakes.length > 0;
  const welcome =
    takeOver ||
    (kin.length === 0 && members.length > 0 && (await access.place?.isReusable(access.top)));
  let refusal = welcome
    ? undefined
    : refusalOf(history, session, forked, kin.length > 0 ? member : undefined);
  const [fork] = session.ancestry.ancestors;
  const presumes = !welcome && !refusal && kin.length > 0 && fork && !fork.inPlace;
  const unanswered = presumes ? await aliveAmong(history.currentOf(member), access) : [];
  if (presumes) refusal = refusalBesideOriginal(unanswered, fork.time);
  if (refusal) {
    const where = access.place
      ? `The name ${JSON.stringify(name)} in the repository`
      : "The repository";
    throw new StillOpenError("FOREIGN_HISTORY", `${where} at ${location} ${refusal.why}.`, {
      hint: `${refusal.hint} To make this source the current one all the same, use takeOver (--take-over); nothing is deleted.`,
    });
  }
  const standing = {
    timeline: existing?.id ?? (forked ? randomId() : session.timeline),
    source: session.timeline,
    member,
    kind: session.kind,
    // Nothing tells where a forked copy left its original.
    ancestry: existing?.standing.ancestry ?? (forked ? NO_ANCESTRY : session.ancestry),
    epoch: Math.max(0, ...history.timelines.map(({ standing }) => standing.epoch)) + 1,
    replaces: history.headsOf(member),
    ...(presumes && { presumes }),
  };
  const sharedWith = (id: string): number =>
    standing.ancestry.ancestors.find((fork) => fork.timeline === id)?.position ?? 0;
  const displaced = history
    .currentOf(member)
    .filter(({ id, head }) => id !== standing.timeline && head > sharedWith(id));
  return { standing, existing: firm, rivals: [], displaced, unanswered };
}

export function displacedWarning({ id, head }: Timeline): string {
  return `A restore now gives this source, and no longer timeline ${id}, which has commits up to position ${head} that this source lacks. That timeline is kept, and is restored with --timeline.`;
}

export function rivalsWarning(rivals: readonly string[]): string {
  return `Timeline ${rivals.join(" and ")} is also current in this repository, so a restore will ask which. Back up the right store with takeOver (--take-over).`;
}

/** A copied folder has its original's id, but lacks its later backups, or has another log. */
async function isOwn(history: History, timeline: Timeline, applicant: Applicant): Promise<boolean> {
  const [{ end, latest }, { session, point }] = [timeline, applicant];
  if (!(await new Ledger(session.notes).remembers(latest.takenAs ?? latest.id))) return false;
  if (!session.hasLog) return true;
  if (point?.position === end.position) return point.stamp === end.stamp;
  const head = await session.head();
  if (head <= end.position) return head === end.position;
  try {
    for await (const _ of session.log(end, end.position + 1)) break;
    return true;
  } catch (error) {
    if (isStillOpenError(error, "FOREIGN_HISTORY")) return false;
    if (isStillOpenError(error, "RETIRED", "DAMAGED"))
      return mayHaveShipped(history, timeline, applicant);
    throw error;
  }
}

/** For a source that lacks the log at a timeline's end: whether the archive's last commits can be its own. */
async function mayHaveShipped(
  { leftovers }: History,
  { id, end, latest }: Timeline,
  { session, repositoryIds }: Applicant,
): Promise<boolean> {
  const pin = (await new Ledger(session.notes).attachments()).find(({ repository }) =>
    repositoryIds.includes(repository),
  );
  const known = pin && pin.position > latest.end.position ? pin : latest.end;
  if (known.position >= end.position) {
    // The archive may have lost its end. But where the source's last shipments were taken back, and
    // something else lies in their place, that is a forked copy's (invariant 7).
    const withdrawn = leftovers.withdrawn.filter(({ timeline }) => timeline === id);
    const isInPlaceOf = ({ first, end: its }: LogObject): boolean =>
      first <= end.position && end.position <= its.position && its.stamp !== end.stamp;
    const wasTakenBack = withdrawn.some(({ end }) => end.stamp === known.stamp);
    return known.stamp === end.stamp || !(wasTakenBack && withdrawn.some(isInPlaceOf));
  }
  // A pin moves after the upload, so a kill can leave it behind what this source did ship.
  return (await leadsTo(session, known, end)) ?? !(await isUnclaimedCopy(session, repositoryIds));
}

/** Whether a point is in the source's history, as `from` is. Undefined if its log no longer tells. */
export async function leadsTo(
  session: OpenSource,
  from: Point | Attachment,
  point: Point,
): Promise<boolean | undefined> {
  if (from.position > point.position) return true;
  if (point.position > (await session.head())) return false;
  let { stamp } = from;
  if (stamp === undefined) return undefined;
  try {
    for await (const batch of session.log({ ...from, stamp }, point.position))
      stamp = endOf(batch).stamp;
  } catch (error) {
    if (!isStillOpenError(error, "RETIRED", "DAMAGED")) throw error;
    // A source that made a gap there never had the commits that the archive has in its place.
    return error.details.gapAfter === undefined ? undefined : false;
  }
  return stamp === point.stamp;
}

/** `member` is undefined for a source that is no kin of any here. */
function refusalOf(
  history: History,
  session: OpenSource,
  forked: boolean,
  member: string | undefined,
): { why: string; hint: string } | undefined {
  const unknown = history.unreadable.find(
    ({ timeline }) => timeline !== session.timeline && !history.find(timeline),
  );
  if (unknown) throw unknown.error;
  if (history.timelines.length === 0) return undefined;
  if (forked) {
    return {
      why: "holds a later or different history of this store: this is a copy that went its own way",
      hint: "Back the copy up to a repository of its own.",
    };
  }
  if (member === undefined) {
    return {
      why: "belongs to another source",
      hint: "If this store should have that source's data, restore it. Otherwise use another repository.",
    };
  }
  // What was left out before the last fork from this repository is not in its current backups either.
  const { ancestors } = session.ancestry;
  const nearest = ancestors.findIndex(({ timeline }) => history.find(timeline));
  if (ancestors.slice(0, nearest + 1).some(({ partial }) => partial)) {
    return {
      why: "has all of a store's data sets, and this store was restored with only some",
      hint: "Back it up to a repository of its own.",
    };
  }
  for (const { id, head } of history.currentOf(member)) {
    const known = knownOf(session.ancestry, id);
    if (head <= known) continue;
    const then = known < 0 ? "was not there" : `was at ${known}`;
    return {
      why: `has moved on since this store was restored: timeline ${id} is at position ${head}, and ${then}`,
      hint: "Those commits are not in this store. Stop the store that makes them, and restore again.",
    };
  }
  return undefined;
}

/** The last heartbeat of each of these timelines whose `protect` is not known to have ended. */
async function aliveAmong(
  timelines: readonly Timeline[],
  { top }: Applicant["access"],
): Promise<Heartbeat[]> {
  const heartbeats = await readHeartbeats(top);
  return timelines.flatMap(({ id }) => {
    const last = heartbeats.find(({ sources }) => sources.some(({ timeline }) => timeline === id));
    return last && protectionOf(last, Date.now()) === "alive" ? [last] : [];
  });
}

/**
 * A restored copy, such as one for staging, must not take the place of an original that is merely idle.
 * A heartbeat from before the restore proves nothing: the original's machine may have been lost since. The
 * copy is then admitted, and an original that still runs makes itself current again beside it.
 */
function refusalBesideOriginal(
  alive: readonly Heartbeat[],
  restoredAt: number,
): { why: string; hint: string } | undefined {
  const last = alive.find(({ time }) => time > restoredAt);
  return (
    last && {
      why: `is still in use by the source that this one was restored from: its protect was running at ${new Date(last.time).toISOString()}`,
      hint: "Back a copy up to a repository of its own. To move the app here, stop that protect first.",
    }
  );
}

/** Surviving logs can have taken a restore further than the repository had come. */
function knownOf({ ancestors, seen }: Ancestry, timeline: string): number {
  const fork = ancestors.find((each) => each.timeline === timeline);
  return Math.max(seen[timeline] ?? -1, fork?.position ?? -1);
}
