import { statfsSync } from "node:fs";
import { StillOpenError } from "@stillopen/core";

/** We leave a tenth of a volume to the app, up to this much. */
const MARGIN_BYTES = 256 * 2 ** 20;

export interface Room {
  /** What a user other than root can still write. */
  readonly freeBytes: number;
  readonly marginBytes: number;
}

export function roomAt(path: string): Room {
  const { bavail, blocks, bsize } = statfsSync(path);
  // Some network and FUSE mounts give no sizes.
  if (blocks === 0) return { freeBytes: Number.POSITIVE_INFINITY, marginBytes: 0 };
  return { freeBytes: bavail * bsize, marginBytes: Math.min((blocks * bsize) / 10, MARGIN_BYTES) };
}

/**
 * Whether something of ours may grow by `addedBytes`, to `totalBytes`. It has to leave the margin
 * free, or else as much as it takes, so that small things still work on a volume that is nearly full.
 */
export function hasRoom(room: Room, addedBytes: number, totalBytes: number = addedBytes): boolean {
  return room.freeBytes - addedBytes >= Math.min(totalBytes, room.marginBytes);
}

export function noRoom(what: string, hint = "Free some space there."): StillOpenError {
  return new StillOpenError("DISK_FULL", `There is too little free space for ${what}.`, { hint });
}
