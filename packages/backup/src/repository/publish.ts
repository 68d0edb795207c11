import { largeCommitsIn } from "./archive-reader.js";
import { parseLogName } from "./log-object.js";
import { type Control, type Manifest, manifestNameOf, nameOf } from "./manifest.js";
import { prunedMeanwhile, takenForDead } from "./overtaken.js";
import { renewBundles } from "./read-history.js";
import { type Cut, removalsOf, type Stage } from "./removal-record.js";
import { doomedBackups, readRemovals, writeRemoval } from "./removals.js";
import type { Access } from "./repository.js";
import { Timeline } from "./timeline.js";

// How a new backup stays safe beside a prune: each side writes what it means to do, then looks for
// what the other has written. At least one of them sees the other (invariant 5).

const SIGN_OF_LIFE_MS = 60 * 60_000;

/** Writes the control record. Returns the backups that it names and may not use after all. */
export async function declare({ vault }: Access, id: string, control: Control): Promise<string[]> {
  await vault.uploadJson(nameOf.control(id), control);
  if (control.uses.length === 0) return [];
  const doomed = await doomedBackups(vault);
  return control.uses.filter((each) => doomed.has(each));
}

/** As `declare`, for a backup that cannot do without a chain. */
export async function declareOver(
  access: Access,
  id: string,
  control: Control,
  chain: readonly Manifest[],
): Promise<void> {
  const doomed = await declare(access, id, control);
  // A prune that has finished has removed its proposals too.
  const sizes = await Promise.all(
    chain.map((link) => access.vault.objects.sizeOf(manifestNameOf(link))),
  );
  if (doomed.length > 0 || sizes.includes(undefined))
    throw prunedMeanwhile("a backup that this one builds on");
}

/** Keeps prune from taking a backup of many hours for a dead one. Returns a function that stops. */
export function showSignsOfLife({ vault }: Access, id: string): () => void {
  const timer = setInterval(
    () => vault.createJson(nameOf.signOfLife(id, Date.now()), {}).catch(() => {}),
    SIGN_OF_LIFE_MS,
  );
  timer.unref();
  return () => clearInterval(timer);
}

/** For a group, `whenAllAreStored` resolves once it has its record. */
export async function publish(
  access: Access,
  manifest: Manifest,
  whenAllAreStored?: () => Promise<unknown>,
): Promise<void> {
  const { vault, confirmKey } = access;
  await confirmKey();
  if (!(await keepsLog(access, manifest))) throw prunedMeanwhile("log that this backup needs");
  await vault.uploadJson(manifestNameOf(manifest), manifest);
  await whenAllAreStored?.();
  if ((await doomedBackups(vault)).has(manifest.id)) throw takenForDead();
  if ((await vault.objects.sizeOf(nameOf.control(manifest.id))) === undefined) {
    // That prune may have had no room for this record, which lets the next one clear up.
    await writeRemoval(vault, { of: "backup", id: manifest.id, finished: false }).catch(() => {});
    throw takenForDead();
  }
  await vault.uploadJson(nameOf.receipt(manifest), {});
  const epoch = nameOf.epoch(manifest.epoch);
  if (manifest.epoch > 1 && (await vault.objects.sizeOf(epoch)) === undefined)
    await vault.createJson(epoch, {});
  await renewBundles(vault, false);
}

/** A backup that another has overtaken can need log which a prune chose before it saw the control record. */
async function keepsLog(access: Access, manifest: Manifest): Promise<boolean> {
  const { vault, history } = access;
  const { timeline, recoveryTime, end } = manifest;
  if (end.position === recoveryTime.position) return true;
  const reaching = async (stage: Stage): Promise<Cut[]> =>
    removalsOf("log", (await readRemovals(vault, stage)).genuine).filter(
      (cut) => cut.timeline === timeline && cut.last > recoveryTime.position,
    );
  // In this order, since prune writes the final record before it deletes the proposal.
  if ((await reaching("proposed")).length > 0) return false;
  const cuts = await reaching("final");
  if (cuts.length === 0) return true;
  const log = [
    ...((await history()).find(timeline)?.log ?? []),
    ...manifest.log.flatMap((name) => parseLogName(name) ?? []),
  ];
  const left = new Timeline(timeline, [manifest], { log, cuts });
  if (!left.hasLog(recoveryTime.position, end.position)) return false;
  // An object that reaches into a cut stays, but the pieces of the commits there do not (invariant 10).
  const large = await largeCommitsIn(access, left, recoveryTime, end.position);
  return !large.some(({ position }) => left.isCut(position, position));
}
