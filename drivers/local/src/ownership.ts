// Our files are for their owner only, so one that root left behind would lock the app out.
// Root therefore makes each under a draft's name, gives it away, and only then puts it in place.

import { randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fstatSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  type Stats,
  statSync,
  unlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { hasCode, ignoreAbsence } from "./disk-error.js";

export const OWNER_FILE = 0o600;
export const OWNER_FOLDER = 0o700;
export const DRAFT: RegExp = /^\.draft-[0-9a-f-]{36}$/;

const WRITABLE_BY_OTHERS = 0o022;
const WRITABLE_BY_GROUP = 0o020;
const STICKY = 0o1000;
/** One of these is among the first things made in a store, its logs and a repository. */
const FIRST_ENTRIES = ["store", "log", "keys"];

export interface Owner extends Pick<Stats, "uid" | "gid"> {
  /** Root owns the place, and the app reaches it through its group, as on a Kubernetes volume. */
  readonly sharesWithGroup?: boolean;
}

export function draftBeside(path: string): string {
  return join(dirname(path), `.draft-${randomUUID()}`);
}

/**
 * Who is to own a new entry at `path`: the owner of the file `like`, or else of the entry's folder.
 * Undefined where nothing has to be given away, as for every user but root.
 */
export function ownerFor(path: string, like?: string): Owner | undefined {
  if (process.geteuid?.() !== 0) return undefined;
  const model = like === undefined ? undefined : statSync(like, { throwIfNoEntry: false });
  const { uid, gid, mode } = model ?? userOf(dirname(path));
  if (uid === 0 && gid === process.getegid?.()) return undefined;
  return {
    uid,
    gid,
    sharesWithGroup: uid === 0 && (mode & (WRITABLE_BY_GROUP | STICKY)) === WRITABLE_BY_GROUP,
  };
}

/** A container's volume is often root's and open to all. Then what the app made in it tells. */
function userOf(folder: string): Stats {
  const stats = statSync(folder);
  // In a sticky folder, such as /tmp, the entries are strangers'.
  if (stats.uid !== 0 || !(stats.mode & WRITABLE_BY_OTHERS) || stats.mode & STICKY) return stats;
  for (const name of FIRST_ENTRIES) {
    const entry = lstatSync(join(folder, name), { throwIfNoEntry: false });
    if (entry) return entry;
  }
  return stats;
}

/** Works on a descriptor, so that no link is followed. Give only what this process has just made. */
export function giveTo(fd: number, owner: Owner | undefined): void {
  try {
    if (owner) fchownSync(fd, owner.uid, owner.gid);
    if (!owner?.sharesWithGroup) return;
    const { mode } = fstatSync(fd);
    fchmodSync(fd, mode | ((mode & OWNER_FOLDER) >> 3));
  } catch (error) {
    // Some mounts fix every file's owner, and a container's root may lack the right or the id.
    if (!(["EPERM", "EINVAL", "ENOTSUP"] as const).some((code) => hasCode(error, code)))
      throw error;
  }
}

/** Makes an empty file that has its owner from the moment that it has its name. EEXIST if it is taken. */
export function placeFile(path: string, owner: Owner): void {
  const draft = draftBeside(path);
  makeFile(draft, owner);
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!isRefusedLink(error)) throw error;
    makeFile(path, owner);
  } finally {
    removeDraft(draft);
  }
}

function makeFile(path: string, owner: Owner): void {
  const fd = openSync(path, "wx", OWNER_FILE);
  try {
    giveTo(fd, owner);
  } finally {
    closeSync(fd);
  }
}

/** The same for a folder. It takes the place of an empty one that a rival made in that instant. */
export function placeFolder(path: string, owner: Owner): void {
  const draft = draftBeside(path);
  mkdirSync(draft, OWNER_FOLDER);
  try {
    const fd = openSync(draft, constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW);
    try {
      giveTo(fd, owner);
    } finally {
      closeSync(fd);
    }
    if (!statSync(path, { throwIfNoEntry: false })) renameSync(draft, path);
  } catch (error) {
    if (!hasCode(error, "ENOTEMPTY") && !hasCode(error, "EEXIST")) throw error;
  } finally {
    removeDraft(draft);
  }
}

/** For a link from a draft. That is ours and lies in the same folder, so no permission can be lacking. */
export function isRefusedLink(error: unknown): boolean {
  const refused = hasCode(error, "EPERM") || hasCode(error, "ENOTSUP");
  return refused && (error as NodeJS.ErrnoException).syscall === "link";
}

/** A folder's draft is empty, so the owner can remove one of root's without looking into it. */
export function removeDraft(draft: string): void {
  try {
    (lstatSync(draft).isDirectory() ? rmdirSync : unlinkSync)(draft);
  } catch (error) {
    ignoreAbsence(error);
  }
}
