import { damaged, isStillOpenError, type ObjectInfo, StillOpenError } from "@stillopen/core";
import { damagedObject, readAhead, type Vault } from "@stillopen/objects/internal";
import { holeError, largeCommitsIn } from "../repository/archive-reader.js";
import type { History } from "../repository/history.js";
import { logPrefixOf, parseLogName } from "../repository/log-object.js";
import { type Manifest, nameOf } from "../repository/manifest.js";
import { withdrawalsIn } from "../repository/removals.js";
import type { Access } from "../repository/repository.js";
import { chainOf, StoredCopy } from "../repository/stored-copy.js";
import type { Timeline } from "../repository/timeline.js";

// Reasons for prune to delete nothing. It trusts no listing to be whole.

export interface Listed {
  readonly history: History;
  readonly pieces: readonly (ObjectInfo & { timeline: string; position: number })[];
  /** The objects in each backup's folder. As with the log, a size may be NaN. */
  readonly folders: ReadonlyMap<string, readonly ObjectInfo[]>;
}

const PARALLEL_REQUESTS = 16;

/** Asks for the sizes that a listing left out. Prune needs few of them, since most objects stay. */
export async function withSizes(
  vault: Vault,
  objects: readonly ObjectInfo[],
): Promise<ObjectInfo[]> {
  const fill = async ({ name, size }: ObjectInfo): Promise<ObjectInfo> => ({
    name,
    size: Number.isNaN(size) ? ((await vault.objects.sizeOf(name)) ?? 0) : size,
  });
  const sized: ObjectInfo[] = [];
  for await (const each of readAhead(objects, PARALLEL_REQUESTS, fill)) sized.push(each);
  return sized;
}

export function shortListing({ objects }: Vault): StillOpenError {
  const message = `Listings of ${objects.driver.location} keep missing what is there.`;
  return new StillOpenError("STORAGE_FAILED", message);
}

/** Asks by name for whatever one listing implies and another lacks. */
export async function checkListed(vault: Vault, { history, folders }: Listed): Promise<void> {
  const receipts = history.leftovers.publications.flatMap(({ receipt }) => receipt ?? []);
  const listed = new Set([...[...folders.values()].flat().map(({ name }) => name), ...receipts]);
  const implied = [
    ...history.backups.flatMap((backup) => [
      nameOf.receipt(backup),
      nameOf.control(backup.id),
      nameOf.contents(backup.id),
    ]),
    ...history.unreadable.map(({ id }) => nameOf.control(id)),
    ...history.timelines.flatMap((each) => each.holes().flatMap(({ object }) => object ?? [])),
  ];
  for (const name of implied.filter((each) => !listed.has(each)))
    if ((await vault.objects.sizeOf(name)) !== undefined) throw shortListing(vault);

  // What a damaged manifest needs cannot be known. One whose folder is gone too needs nothing.
  const lost = history.unreadable.find(({ id }) => folders.has(id));
  if (!lost) return;
  const advice = `Put that object back, or give the backup up by deleting copies/${lost.id}/.`;
  throw damaged(lost.error.message, { details: { advice } });
}

/** Older backups may be all that is left where the newest lacks an object. */
export async function checkNewest(
  access: Access,
  { history, folders, pieces }: Listed,
): Promise<void> {
  const { vault } = access;
  const listed = new Map([...folders.values()].flat().map((object) => [object.name, object]));
  try {
    for (const timeline of history.current) {
      const backup = timeline.backupsOf().at(-1);
      if (!backup) continue;
      const parts = (await StoredCopy.open(vault, chainOf(timeline, backup))).runs.flat();
      const found = await withSizes(
        vault,
        parts.flatMap(({ name }) => listed.get(name) ?? []),
      );
      const sizes = new Map(found.map(({ name, size }) => [name, size]));
      for (const { name, size } of parts) {
        if (sizes.get(name) === size) continue;
        if ((await vault.objects.sizeOf(name)) === size) throw shortListing(vault);
        throw damagedObject(vault.named(name), "is missing, or has the wrong size");
      }
      const reached = timeline.reachFrom(backup.recoveryTime.position);
      if (reached < backup.end.position)
        throw holeError(vault, timeline, timeline.holeAfter(reached));
      await checkPieces(access, timeline, backup, pieces);
    }
  } catch (error) {
    if (!isStillOpenError(error, "DAMAGED")) throw error;
    const advice = "Take a new full backup first.";
    throw damaged(`The newest backup does not restore. ${error.message}`, { details: { advice } });
  }
}

/** Reads the backup's own log only if the listing shows a large commit in it. */
async function checkPieces(
  access: Access,
  timeline: Timeline,
  { recoveryTime, end }: Manifest,
  pieces: Listed["pieces"],
): Promise<void> {
  const own = pieces.filter(
    (each) =>
      each.timeline === timeline.id &&
      each.position > recoveryTime.position &&
      each.position <= end.position,
  );
  if (own.length === 0) return;
  const listed = new Set(own.map(({ name }) => name));
  for (const large of await largeCommitsIn(access, timeline, recoveryTime, end.position)) {
    for (const name of large.names()) {
      if (!listed.has(name) && (await access.vault.objects.sizeOf(name)) === undefined)
        throw damagedObject(access.vault.named(name), "is missing");
    }
  }
}

/** Whether a timeline goes further than it was listed to, and so may be current after all. */
export async function goesFurther(
  vault: Vault,
  { history }: Listed,
  { id, head }: Timeline,
): Promise<boolean> {
  const listed = await vault.objects.list(logPrefixOf(id, head + 1));
  const isWithdrawn = withdrawalsIn(history.leftovers.removals);
  return listed.some(({ name }) => {
    const object = parseLogName(name);
    // A prune that was killed can leave log that it has cut, past what is then the head.
    const wasListed = history.listedLog.some((each) => each.name === name);
    return object && !object.backup && !isWithdrawn(object) && !wasListed;
  });
}
