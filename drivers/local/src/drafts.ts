import { link, lstat, readdir, unlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { StillOpenError } from "@stillopen/core";
import { hasCode, ignoreAbsence } from "./disk-error.js";
import { descriptors } from "./files.js";
import {
  DRAFT,
  draftBeside,
  giveTo,
  isRefusedLink,
  OWNER_FILE,
  ownerFor,
  removeDraft,
} from "./ownership.js";

/** A wrong guess costs only time: a writer that loses its draft makes another. */
const DEAD_AFTER_MS = 10 * 60_000;

/** Makes a file appear whole, unless its name is taken. The caller syncs the folder. */
export async function createFromDraft(
  path: string,
  bytes: Uint8Array,
): Promise<"created" | "exists"> {
  const draft = draftBeside(path);
  try {
    const fd = await descriptors.open(draft, "wx", OWNER_FILE);
    try {
      giveTo(fd, ownerFor(path));
      await descriptors.write(fd, bytes);
      await descriptors.sync(fd);
    } finally {
      await descriptors.close(fd);
    }
    // Unlike a rename, a link never replaces what is there.
    await link(draft, path);
    return "created";
  } catch (error) {
    if (hasCode(error, "EEXIST")) return "exists";
    throw isRefusedLink(error) ? noHardLinks(dirname(path), error) : error;
  } finally {
    await unlink(draft).catch(ignoreAbsence);
  }
}

function noHardLinks(folder: string, cause: unknown): StillOpenError {
  return new StillOpenError("UNSUPPORTED", `The file system at ${folder} has no hard links.`, {
    cause,
    hint: "FAT, exFAT and some network shares lack them. Use a location on another file system.",
  });
}

/**
 * No listing shows what a killed writer left, so nothing above the driver can remove it. Returns the
 * number of entries in the folder.
 */
export async function removeDeadDrafts(folder: string): Promise<number> {
  const names = await readdir(folder);
  for (const name of names) {
    if (!DRAFT.test(name)) continue;
    const draft = join(folder, name);
    const info = await lstat(draft).catch(ignoreAbsence);
    // One from a clock that was ahead is just as dead.
    if (info && Math.abs(Date.now() - info.mtimeMs) > DEAD_AFTER_MS) removeDraft(draft);
  }
  return names.length;
}
