// A folder on a read-only volume has its state elsewhere, and loses it with its container. So its timelines' ids
// are made from what the file system knows of the folder, by which the next container tells them from any other's.
import { execFile } from "node:child_process";
import { hash } from "node:crypto";
import { statSync } from "node:fs";
import { promisify } from "node:util";
import { type Ancestry, type Continuation, Ledger } from "@stillopen/core/internal";
import { inTurn, newIdentity, notesOf, openCoordinator, type Place } from "@stillopen/source-kit";
import { volumeOf } from "@stillopen/source-kit/files";
import { isInUse } from "./state-place.js";

/** Gives a folder that has not been backed up with this state an identity, which continues its own last one. */
export async function recall(
  place: Place,
  current: () => Promise<readonly Continuation[]>,
): Promise<void> {
  const { path, layout, identities } = place;
  if (volumeOf(layout.folder) === volumeOf(path) || (await isSettled(place))) return;
  const mark = await markOf(path);
  if (mark === undefined) return;
  // The fork has its time, so no two containers get one id.
  const idFor = ({ ancestors: [fork] }: Ancestry): string =>
    hash("sha256", [mark, fork?.timeline, fork?.time].join()).slice(0, 16);
  const own = (await current()).filter(({ of }) => of.timeline === idFor(of.ancestry));
  const coordinator = await openCoordinator(layout);
  await inTurn(coordinator, async () => {
    if (await isSettled(place)) return;
    const { ancestry, position, time } =
      (own.length === 1 ? own[0] : undefined) ?? (await identities.current()) ?? newIdentity();
    await identities.save({ timeline: idFor(ancestry), ancestry, position, time });
  }).finally(() => coordinator.close());
}

/** Whether a repository may know the identity that is here, or a session has it. */
async function isSettled(place: Place): Promise<boolean> {
  const identity = await place.identities.current();
  if (!identity) return false;
  const copies = await new Ledger(notesOf(place.layout, identity.timeline)).copies();
  return copies.length > 0 || isInUse(place);
}

/**
 * Undefined where the system does not say enough. The tops of two volumes that were made in one second
 * differ only in the file system's id, which Node does not give.
 */
async function markOf(path: string): Promise<string | undefined> {
  const { ino, birthtimeNs } = statSync(path, { bigint: true });
  const said = await promisify(execFile)("stat", ["-f", "-c", "%i", path]).catch(() => undefined);
  return said && birthtimeNs > 0n ? [said.stdout.trim(), ino, birthtimeNs, path].join() : undefined;
}
