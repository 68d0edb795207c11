// A lock record says what the last renewal found. It saves the next one its requests, and tells a prune or
// a compaction what is locked, even one that was not given `lockFor`. No restore needs it.
import { idSchema, isStillOpenError, naturalSchema, padded } from "@stillopen/core/internal";
import { hasLocking, randomId, type Vault } from "@stillopen/objects/internal";
import * as v from "valibot";
import { doesNotOpen } from "../repository/small-objects.js";

export const LOCKS = "locks/";
const NAME = /^locks\/\d{15}-[0-9a-f]{16}$/;

/** When the first and the last lock of some objects end. */
const ends = { first: naturalSchema, last: naturalSchema };

const recordSchema = v.object({
  /** By backup: its folder, its manifest and its receipt. */
  copies: v.record(idSchema, v.object(ends)),
  /** By backup: the log that its restore points need, through a position. */
  logs: v.record(idSchema, v.object({ ...ends, through: naturalSchema })),
});
export type LockRecord = v.InferOutput<typeof recordSchema>;

/** The newest record that opens, without the locks that have ended. */
export async function readLockRecord(vault: Vault, now: number): Promise<LockRecord> {
  const names = hasLocking(vault.objects.driver.objects) ? await namesOf(vault) : [];
  for (const name of names.toReversed()) {
    const record = await vault.readJson(name, recordSchema).catch((error) => {
      if (doesNotOpen(error)) return null;
      throw error;
    });
    // A renewal has replaced it since the listing.
    if (record === undefined && !(await namesOf(vault)).includes(name))
      return readLockRecord(vault, now);
    if (record) return { copies: lasting(record.copies, now), logs: lasting(record.logs, now) };
  }
  return { copies: {}, logs: {} };
}

export async function writeLockRecord(
  vault: Vault,
  record: LockRecord,
  now: number,
): Promise<void> {
  const name = `${LOCKS}${padded(now)}-${randomId()}`;
  await vault.createJson(name, record);
  // Of two renewals at once, the later one's stays.
  const earlier = (await namesOf(vault)).filter((each) => each < name);
  await vault.objects.delete(earlier).catch((error) => {
    if (!isStillOpenError(error, "ACCESS_DENIED")) throw error;
  });
}

async function namesOf({ objects }: Vault): Promise<string[]> {
  const listed = await objects.listPart(LOCKS, { namesOnly: true });
  return listed.flatMap(({ name }) => (NAME.test(name) ? [name] : []));
}

function lasting<T extends { last: number }>(
  all: Record<string, T>,
  now: number,
): Record<string, T> {
  return Object.fromEntries(Object.entries(all).filter(([, { last }]) => last > now));
}
