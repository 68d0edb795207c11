import { type Manifest, manifestNameOf, nameOf } from "../repository/manifest.js";
import { writeRemoval } from "../repository/removals.js";
import type { Access } from "../repository/repository.js";
import { mayBePublishing, type Survey, survey } from "./survey.js";
import { withSizes } from "./survey-checks.js";

/** Far more than a prune's removal records take. */
const ENOUGH_BYTES = 4 * 2 ** 20;

export interface Freed {
  readonly removed: Manifest[];
  bytes: number;
}

/**
 * Frees space in a repository that is too full for a removal record, by removing the oldest of the `doomed`
 * backups. Undefined if there is none to remove.
 *
 * An absence takes the proposal's place. Whoever comes to rely on a backup writes its own control
 * record and then looks for that backup's manifest, or its control record if it was never published.
 * This deletes those, looks again, and puts them back if anyone has come.
 */
export async function makeRoom(
  access: Access,
  listed: Survey,
  doomed: readonly string[],
  now: number,
): Promise<Freed | undefined> {
  const { objects } = access.vault;
  const folders = new Map(listed.folders);
  for (const id of doomed) folders.set(id, await withSizes(access.vault, folders.get(id) ?? []));
  const found = { ...listed, folders };
  const ids = chooseVictims(found, doomed);
  if (ids.size === 0) return undefined;
  const removed = found.history.backups.filter(({ id }) => ids.has(id));
  const unfinished = [...ids].filter((id) => !removed.some((each) => each.id === id));
  // Children before their parents, and each receipt before its manifest.
  const keystones = [
    ...removed.toReversed().flatMap((backup) => [nameOf.receipt(backup), manifestNameOf(backup)]),
    ...unfinished.map(nameOf.control),
  ];
  const taken: [name: string, bytes: Buffer][] = [];
  let isFree = false;
  try {
    for (const name of keystones) {
      const bytes = await objects.read(name);
      if (bytes) taken.unshift([name, bytes]);
      await objects.delete([name]);
    }
    isFree = !reliesOnAny(await survey(access), ids);
  } finally {
    for (const [name, bytes] of isFree ? [] : taken)
      await objects.withSignal(undefined).create(name, bytes);
  }
  if (!isFree) return undefined;

  const parts = [...ids].flatMap((id) => partsOf(found, id));
  await objects.delete(parts.map(({ name }) => name));
  for (const id of ids)
    await writeRemoval(access.vault, { of: "backup", id, finished: !unfinished.includes(id) }, now);
  return { removed, bytes: parts.reduce((sum, { size }) => sum + size, 0) };
}

/** All but the control record, which tells the next prune what the folder was. */
function partsOf({ folders }: Survey, id: string): readonly { name: string; size: number }[] {
  return folders.get(id)?.filter(({ name }) => name !== nameOf.control(id)) ?? [];
}

/** Unfinished backups first, then the oldest, each with all that builds on it. */
function chooseVictims(found: Survey, doomed: readonly string[]): Set<string> {
  const ids = new Set<string>();
  let bytes = 0;
  const users = usesIn(found);
  const take = (id: string): void => {
    if (ids.has(id)) return;
    ids.add(id);
    for (const { size } of partsOf(found, id)) bytes += size;
    for (const [user, uses] of users) if (uses.includes(id)) take(user);
  };
  for (const id of users.keys())
    if (bytes < ENOUGH_BYTES && doomed.includes(id) && partsOf(found, id).length > 0) take(id);
  return ids;
}

function reliesOnAny(found: Survey, ids: ReadonlySet<string>): boolean {
  return (
    found.history.backups.some(({ id }) => ids.has(id)) ||
    [...ids].some((id) => mayBePublishing(id, found)) ||
    [...usesIn(found)].some(([user, uses]) => !ids.has(user) && uses.some((id) => ids.has(id)))
  );
}

/** Each backup, with those that it builds on. */
function usesIn({ unfinished, history }: Survey): Map<string, readonly string[]> {
  return new Map([
    ...unfinished.map(({ id, control }) => [id, control?.uses ?? []] as const),
    ...history.backups.map(
      ({ id, parent, borrows }) => [id, parent ? [parent, ...borrows] : borrows] as const,
    ),
  ]);
}
