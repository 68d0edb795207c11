import {
  type Attachment,
  backlogLimit,
  CLOCK_SKEW_MS,
  type CopyNote,
  type DataSetState,
  isStillOpenError,
  type KeptLog,
} from "@stillopen/core/internal";
import { backlogLoss } from "../backlog.js";
import { isEarlyPin, leaseNameOf } from "../location-key.js";
import type { TaskReport } from "../reports.js";
import type { OpenSource } from "../sources/open-source.js";
import { loadProblem, loadsBesides } from "../unlogged.js";

export const MAX_LAG_MS = { protected: 60_000, otherwise: 25 * 3_600_000 };

export interface RepositoryStatus {
  readonly location: string;
  /** The process that is protecting it now. Across hosts, one shows only while there is work. */
  readonly protectedBy: string | undefined;
  /** The repository has the log up to here. Undefined if it is not attached. */
  readonly position: number | undefined;
  /** How many commits it lacks, and the age of the oldest. */
  readonly backlog: number;
  readonly lagMs: number;
  /** The disk that the source's log takes for it, and the most that it may. Undefined if unknown, or unlimited. */
  readonly backlogBytes: number | undefined;
  readonly maxBacklogBytes: number | undefined;
  /** The last commits that were meant to be restore points, and are not: those between these positions. */
  readonly lastGap:
    | { readonly after: number; readonly before: number; readonly time: number }
    | undefined;
  readonly lastBackup: { readonly id: string; readonly time: number } | undefined;
  readonly lastDrill: { readonly time: number; readonly passed: boolean } | undefined;
  readonly problems: readonly string[];
}

/** The source's notes on one location, and its data sets. */
interface Facts {
  readonly attachments: readonly Attachment[];
  readonly copies: readonly CopyNote[];
  readonly reports: readonly TaskReport[];
  readonly dataSets: readonly DataSetState[];
  readonly log: KeptLog | undefined;
  /** The limit that was given to its backlog. */
  readonly maxBacklog: number | undefined;
  /** By asking the repository. */
  readonly found: readonly string[];
}

export async function repositoryStatus(
  session: OpenSource,
  head: number,
  location: string,
  facts: Facts,
  maxLagMs: number | undefined,
): Promise<RepositoryStatus> {
  const [attachment, ...earlier] = facts.attachments
    .filter((each) => !isEarlyPin(each))
    .sort((a, b) => b.position - a.position);
  const lagOf = (each: Attachment): Promise<number> =>
    ageOfBacklog(session, each, head, facts.copies);
  const lagMs = attachment ? await lagOf(attachment) : 0;
  const loss = backlogLoss(facts.log, attachment);
  const keeps = attachment && !loss && head > attachment.position;
  const backlogBytes = facts.log && (keeps ? facts.log.bytesAfter(attachment.position) : 0);
  const limit =
    facts.log &&
    backlogLimit(
      facts.maxBacklog ?? facts.log.defaultLimit,
      backlogBytes ?? 0,
      facts.log.freeBytes,
    );
  const gap = facts.copies.findLast(({ gapAfter }) => gapAfter !== undefined);
  const holders = (await session.coordinator?.holders()) ?? [];
  const backup = facts.copies.findLast(({ kind }) => kind === "backup");
  const drill = facts.reports.find(({ task }) => task === "drill");
  const shipping = facts.reports.find(({ task }) => task === "shipping");
  const limitMs =
    maxLagMs ?? (shipping ? MAX_LAG_MS.protected + (shipping.everyMs ?? 0) : MAX_LAG_MS.otherwise);
  const problems = facts.reports.flatMap(({ task, problem }) => {
    if (problem === undefined) return [];
    return task === "timeline" ? [problem] : [`The last ${task} failed. ${problem}`];
  });
  const whole = facts.copies.findLast((each) => each.whole)?.whole;
  if (whole) problems.push(...loadsBesides(whole.loads, facts.dataSets).map(loadProblem));
  problems.push(...facts.found.filter((problem) => !problems.includes(problem)));
  for (const each of earlier) {
    if ((await lagOf(each)) > Math.max(limitMs, MAX_LAG_MS.otherwise))
      problems.push(
        `Log is still kept for an earlier repository there. Detach ${each.repository}.`,
      );
  }
  if (loss) problems.push(loss.message);
  if (!backup) problems.push("Its first backup has not finished.");
  if (lagMs > limitMs) problems.push(`It lacks commits from ${Math.round(lagMs / 1000)} s ago.`);
  return {
    location,
    protectedBy: holders.find(({ name }) => name === leaseNameOf(location))?.info,
    position: attachment?.position,
    backlog: attachment ? Math.max(head - attachment.position, 0) : 0,
    lagMs,
    backlogBytes,
    maxBacklogBytes: Number.isFinite(limit) ? limit : undefined,
    lastGap: gap && {
      after: gap.gapAfter as number,
      before: gap.whole?.end ?? gap.logAfter,
      time: gap.time,
    },
    lastBackup: backup && { id: backup.id, time: backup.time },
    lastDrill: drill && { time: drill.time, passed: drill.problem === undefined },
    problems,
  };
}

/** Where a wrong clock has dated the oldest unshipped commit in the future, the last sound time before it counts. */
async function ageOfBacklog(
  session: OpenSource,
  attachment: Attachment,
  head: number,
  copies: readonly CopyNote[],
): Promise<number> {
  if (head <= attachment.position) return 0;
  const times = [...copies.map(({ time }) => time), attachment.time];
  const { stamp, position } = attachment;
  try {
    for await (const { time } of stamp ? session.log({ ...attachment, stamp }, position + 1) : []) {
      times.push(time);
      break;
    }
  } catch (error) {
    // Shipping has moved on since the attachment was read, or the source has lost its continuity.
    if (!isStillOpenError(error, "RETIRED")) throw error;
  }
  const now = Date.now();
  return Math.max(now - (times.findLast((time) => time <= now + CLOCK_SKEW_MS) ?? 0), 0);
}
