// What prune and compaction leave alone. Deleting a locked object only hides it: the restore point is lost
// to plain commands, the bytes are billed all the same, and a merged copy of them is billed again.
import { StillOpenError } from "@stillopen/core";
import type { History } from "../repository/history.js";
import type { Access } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import { isoOf } from "../restore/time.js";
import type { Match } from "../upkeep/policy.js";
import type { LockPeriod } from "./period.js";
import { type LockRecord, readLockRecord } from "./record.js";
import { wantedLocks } from "./wanted.js";

async function recordOf({ vault, locks }: Access): Promise<LockRecord> {
  const record = await readLockRecord(vault, Date.now());
  if (locks.isAsked || Object.keys(record.copies).length > 0) locks.mayHaveAny = true;
  return record;
}

/** The backups that locks keep. It throws if one is of a timeline in `named`, which a person wants removed. */
export async function lockedMatches(
  access: Access,
  history: History,
  period: LockPeriod | undefined,
  named: readonly string[],
): Promise<Match[]> {
  const { copies, logs } = await recordOf(access);
  // A dry run has renewed nothing, so the record lacks what a real one would have locked.
  const deletedAt = period && (await access.place?.record(access.top))?.deletedAt;
  const wanted = period ? wantedLocks(history, period, Date.now(), deletedAt) : [];
  const wantedUntil = new Map(wanted.map(({ backup, until }) => [backup.id, until]));
  let namedUntil = 0;
  const matches = history.backups.flatMap((backup): Match[] => {
    const logUntil = Math.max(logs[backup.id]?.last ?? 0, wantedUntil.get(backup.id) ?? 0);
    const until = Math.max(logUntil, copies[backup.id]?.last ?? 0);
    if (named.includes(backup.timeline)) namedUntil = Math.max(namedUntil, until);
    return until > 0 ? [[backup, logUntil > 0]] : [];
  });
  if (namedUntil === 0) return matches;
  throw new StillOpenError(
    "LOCKED",
    `A timeline that is to be removed is locked until ${isoOf(namedUntil)}.`,
    {
      hint: "Nothing was deleted. Remove it after that time.",
      details: { holder: "the bucket", until: namedUntil },
    },
  );
}

/** The position after which a timeline's log is locked. Infinity if none of it is. */
export async function lockedAfter(access: Access, { backups }: Timeline): Promise<number> {
  const { logs } = await recordOf(access);
  const locked = backups.filter(({ id }) => id in logs);
  if (locked.length === 0) return access.locks.isAsked ? 0 : Number.POSITIVE_INFINITY;
  return locked.reduce(
    (least, { recoveryTime }) => Math.min(least, recoveryTime.position),
    Infinity,
  );
}
