import { isStillOpenError, type ObjectInfo, StillOpenError } from "@stillopen/core";
import type { Vault } from "@stillopen/objects";
import { isFuture } from "../repository/chronology.js";
import { type LogObject, PIECES, parsePieceName } from "../repository/log-object.js";
import {
  backupOfCopyObject,
  COPIES,
  type Control,
  controlSchema,
  nameOf,
} from "../repository/manifest.js";
import { type Removal, removalsOf } from "../repository/removal-record.js";
import { readRemovals } from "../repository/removals.js";
import type { Access } from "../repository/repository.js";
import { checkListed, checkNewest, type Listed, shortListing } from "./survey-checks.js";

/** A backup that has written its control record and is not published: running, killed or half pruned. */
export interface Unfinished {
  readonly id: string;
  /** Undefined if all that is left is some of its parts. */
  readonly control: Control | undefined;
  readonly lastSignOfLife: number;
}

/** All that prune decides from. */
export interface Survey extends Listed {
  readonly unfinished: readonly Unfinished[];
  /** What any prune has proposed to remove, this one included. */
  readonly proposals: readonly Removal[];
}

const TRIES = 4;

/**
 * Throws unless the listings agree with each other, and the newest points look whole. After an `earlier` survey,
 * it need not list the old log again: what it misses there it does not delete.
 */
export async function survey(access: Access, earlier?: Survey): Promise<Survey> {
  // Only a listing of it all shows what takes log back in format 1.
  const knownLog =
    earlier?.history.leftovers.withdrawn.length === 0 ? earlier.history.listedLog : undefined;
  for (let tries = 1; ; tries++) {
    try {
      const found = await surveyOnce(access, tries === 1 ? knownLog : undefined);
      await checkListed(access.vault, found);
      await checkNewest(access, found);
      return found;
    } catch (error) {
      // Beside a backup or another prune, one look can be out of step with itself.
      if (!isStillOpenError(error, "STORAGE_FAILED", "DAMAGED", "RETIRED")) throw error;
      if (tries < TRIES) continue;
      const advice = error.details.advice ?? "Try again later.";
      throw new StillOpenError(error.code, error.message, {
        cause: error,
        hint: `Nothing was deleted. ${advice}`,
      });
    }
  }
}

async function surveyOnce(
  { vault, history: readHistory }: Access,
  knownLog: readonly LogObject[] | undefined,
): Promise<Survey> {
  const history = await readHistory({ knownLog });
  const pieces = (await vault.objects.listPart(PIECES, { namesOnly: true })).flatMap((object) => {
    const piece = parsePieceName(object.name);
    return piece ? [{ ...object, ...piece }] : [];
  });
  // Listed last, so that it has the control record of whoever wrote anything above.
  const folders = new Map<string, ObjectInfo[]>();
  for (const object of await vault.objects.listPart(COPIES, { namesOnly: true })) {
    const id = backupOfCopyObject(object.name);
    if (id && !folders.has(id)) folders.set(id, []);
    folders.get(id ?? "")?.push(object);
  }
  const published = new Set([...history.backups, ...history.unreadable].map(({ id }) => id));
  const unfinished: Unfinished[] = [];
  for (const [id, objects] of folders) {
    if (published.has(id)) continue;
    const control = await controlOf(vault, id);
    // A backup counts as unpublished only once its manifest has been asked for by name.
    const manifest = control && nameOf.manifest(control.timeline, control.state.point.position, id);
    const { abandoned, awaitingGroup } = history.leftovers;
    const counts = manifest && !abandoned.has(id) && !awaitingGroup?.has(id);
    if (counts && (await vault.objects.sizeOf(manifest)) !== undefined) throw shortListing(vault);
    const signs = objects.map(({ name }) => Number(/alive-(\d+)$/.exec(name)?.[1] ?? 0));
    unfinished.push({ id, control, lastSignOfLife: Math.max(control?.startedAt ?? 0, ...signs) });
  }
  return {
    history,
    pieces,
    folders,
    unfinished,
    proposals: (await readRemovals(vault, "proposed")).genuine,
  };
}

function controlOf(vault: Vault, id: string): Promise<Control | undefined> {
  return vault.readJson(nameOf.control(id), controlSchema).catch((error) => {
    if (isStillOpenError(error, "DAMAGED")) return undefined;
    throw error;
  });
}

/** Its manifest is there and its control record is not, which a prune that is making room may yet put back. */
export function mayBePublishing(id: string, { history: { leftovers } }: Survey): boolean {
  return leftovers.withoutControl?.has(id) === true && !leftovers.abandoned.has(id);
}

/** Taking a running backup for dead makes it fail, and nothing worse. */
export function seemsAlive(
  { id, control, lastSignOfLife }: Unfinished,
  found: Survey,
  silentSince: number,
): boolean {
  const { history, proposals } = found;
  if (mayBePublishing(id, found)) return true;
  if (!control || lastSignOfLife < silentSince) return false;
  if (
    history.leftovers.abandoned.has(id) ||
    removalsOf("backup", proposals).some((each) => each.id === id)
  )
    return false;
  const overtaken = history
    .find(control.timeline)
    ?.backupsOf()
    .some(({ parent, takenAs, startedAt, recoveryTime }) => {
      // A start that is dated in the future would never be overtaken by the clock.
      const isLater = isFuture(control.startedAt, Date.now())
        ? recoveryTime.position > control.state.point.position
        : startedAt > control.startedAt;
      return !parent && !takenAs && isLater;
    });
  return !overtaken;
}
