// What a change of passphrase has to know of the locks on key objects.
import { isStillOpenError, padded, StillOpenError } from "@stillopen/core/internal";
import { hasLocking, type Objects, randomId } from "@stillopen/objects/internal";
import { KEYS } from "../repository/manifest.js";
import { isoOf } from "../restore/time.js";
import { LOCKS } from "./record.js";

const PROBE_LOCK_MS = 10 * 60_000;

/**
 * When the lock of a new key object is to end, since every locked restore point needs it from now on. 0 for
 * no lock. It throws where the old ones cannot be deleted: the new one would be a second way in, and locked too.
 */
export async function lockOfNextKey(objects: Objects): Promise<number> {
  const until = await longestKeyLock(objects);
  if (until === 0 || (await canHideLocked(objects))) return until;
  throw new StillOpenError(
    "LOCKED",
    `The key object of ${objects.driver.location} is locked until ${isoOf(until)}, and this server deletes nothing that is locked.`,
    {
      hint: "Nothing was changed. For a new passphrase, back up to a new repository.",
      details: { holder: "the bucket", until },
    },
  );
}

/** 0 if they have no lock that can be seen. */
async function longestKeyLock(objects: Objects): Promise<number> {
  if (!hasLocking(objects.driver.objects)) return 0;
  try {
    const now = await objects.checkLocks();
    const names = await objects.ownNames(KEYS);
    const ends = await Promise.all(names.map((name) => objects.lockedUntil(name)));
    const longest = Math.max(0, ...ends.map((until) => until ?? 0));
    return longest > now ? longest : 0;
  } catch (error) {
    if (isStillOpenError(error, "UNSUPPORTED", "ACCESS_DENIED", "STORAGE_FAILED")) return 0;
    throw error;
  }
}

/** Tries it on an object that is named like the oldest of lock records, so that a renewal clears it away. */
async function canHideLocked(objects: Objects): Promise<boolean> {
  const name = `${LOCKS}${padded(0)}-${randomId()}`;
  // While there is nothing to delete, a refusal can only be for want of a permission.
  await objects.delete([name]);
  const lockUntil = (await objects.checkLocks()) + PROBE_LOCK_MS;
  await objects.writingWith({ lockUntil }).create(name, Uint8Array.of(0));
  await objects.delete([name]).catch((error) => {
    if (!isStillOpenError(error, "ACCESS_DENIED")) throw error;
  });
  return (await objects.sizeOf(name)) === undefined;
}
