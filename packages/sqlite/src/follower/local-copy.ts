// Outside WAL mode a reader holds the writers up, so a backup uploads from a copy in the state folder.
import { rmSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { hasRoom, roomAt, withFile, withNewFile, writeAt } from "@stillopen/source-kit/files";
import type { Chronicle } from "../state/chronicle.js";
import { type Extent, STRETCH_BYTES } from "../stretch.js";
import type { Follower } from "./follower.js";

export interface Copy extends Extent {
  readonly position: number;
  /** The parts of a `PageChanges`, as of that position. */
  readonly changes: { readonly since: number; readonly bytes: Uint8Array };
}

type Outcome = "copied" | "not-needed" | "no-room";

/** Within a turn. It copies with no lock, and holds writers up only if one got in the way of that. */
export async function makeCopy(follower: Follower, path: string): Promise<Outcome> {
  const { tracker, parts } = follower;
  if (tracker.stallsWriters) {
    let isExact = true;
    const fill = (first: number, images: Buffer): void => {
      parts.file.readPages(first, images, undefined);
      isExact &&= tracker.chronicle.terms.firstOther(first, images) === undefined;
    };
    const outcome = await tracker.withoutLock(() => writeCopy(follower, path, fill));
    if (outcome && isExact) return outcome;
    await tracker.catchUp(false, true);
  }
  return writeCopy(follower, path, (first, images) => tracker.readPages(first, images));
}

/** For a chronicle whose pages are still those that were copied. */
export function describeCopy(
  outcome: Outcome,
  { terms: { pageSize, lastPage }, point, changes: { since, bytes } }: Chronicle,
): Copy | "no-room" | undefined {
  if (outcome !== "copied") return outcome === "no-room" ? outcome : undefined;
  return { pageSize, lastPage, position: point.position, changes: { since, bytes } };
}

async function writeCopy(
  { tracker, parts: { file, connections, layout } }: Follower,
  path: string,
  fill: (first: number, images: Buffer) => void,
): Promise<Outcome> {
  if (file.wal || !connections) return "not-needed";
  const { terms } = tracker.chronicle;
  const { pageSize, lastPage } = terms;
  // An earlier copy at this path must not count against the room.
  rmSync(path, { force: true });
  if (!hasRoom(roomAt(layout.folder), lastPage * pageSize)) return "no-room";
  const room = Buffer.allocUnsafe(STRETCH_BYTES);
  withNewFile(path, () => {});
  for (let first = 1; first <= lastPage; first += STRETCH_BYTES / pageSize) {
    const images = room.subarray(0, (lastPage - first + 1) * pageSize);
    fill(first, images);
    withFile(path, "r+", (fd) => writeAt(fd, (first - 1) * pageSize, images));
    // Other databases are followed meanwhile.
    await setImmediate();
  }
  return "copied";
}
