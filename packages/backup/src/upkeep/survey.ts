import { isStillOpenError, type ObjectInfo, StillOpenError } from "@stillopen/core";
import type { History } from "../repository/history.js";
import { COPIES, type Control, controlSchema, nameOf } from "../repository/manifest.js";
import type { Access } from "../repository/repository.js";

/** A backup that has written its control record and is not published: running, killed or half pruned. */
export interface Unfinished {
  readonly id: string;
  /** Undefined if all that is left is some of its parts. */
  readonly control: Control | undefined;
  readonly lastSignOfLife: number;
}

/** All that prune decides from. */
export interface Survey {
  readonly history: History;
  /** The objects in each backup's folder. */
  readonly folders: ReadonlyMap<string, readonly ObjectInfo[]>;
  readonly unfinished: readonly Unfinished[];
}

const TRIES = 3;

/** Trusts no listing to be whole: a backup counts as unpublished only if its manifest is asked for by name. */
export async function survey(access: Access): Promise<Survey> {
  for (let tries = 0; tries < TRIES; tries++) {
    const found = await surveyOnce(access);
    if (found) return found;
  }
  throw new StillOpenError(
    "STORAGE_FAILED",
    `Listings of ${access.vault.objects.driver.location} keep missing what is there.`,
    {
      hint: "Nothing was deleted. Try again later.",
    },
  );
}

async function surveyOnce({ vault, history: readHistory }: Access): Promise<Survey | undefined> {
  const history = await readHistory();
  // Listed last, so that it has the control record of whoever wrote anything above.
  const folders = new Map<string, ObjectInfo[]>();
  for (const object of await vault.objects.list(COPIES)) {
    const id = /^copies\/([0-9a-f]{16})\//.exec(object.name)?.[1];
    if (id)
      folders
        .set(id, folders.get(id) ?? [])
        .get(id)
        ?.push(object);
  }
  const published = new Set([...history.backups, ...history.unreadable].map(({ id }) => id));
  const unfinished: Unfinished[] = [];
  for (const [id, objects] of folders) {
    if (published.has(id)) continue;
    const control = await vault.readJson(nameOf.control(id), controlSchema).catch((error) => {
      if (!isStillOpenError(error, "DAMAGED")) throw error;
    });
    const manifest = control && nameOf.manifest(control.timeline, control.state.point.position, id);
    if (
      manifest &&
      !history.abandoned.has(id) &&
      (await vault.objects.sizeOf(manifest)) !== undefined
    )
      return undefined;
    const signs = objects.map(({ name }) => Number(/alive-(\d+)$/.exec(name)?.[1] ?? 0));
    unfinished.push({
      id,
      control: control ?? undefined,
      lastSignOfLife: Math.max(control?.startedAt ?? 0, ...signs),
    });
  }
  return { history, folders, unfinished };
}
