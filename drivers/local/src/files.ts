import {
  close,
  closeSync,
  constants,
  fdatasync,
  fstat,
  fsync,
  fsyncSync,
  mkdirSync,
  open,
  openSync,
  read,
  readdirSync,
  statSync,
  writeFile,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { hasCode, ignoreAbsence } from "./disk-error.js";
import { OWNER_FILE, OWNER_FOLDER, ownerFor, placeFile, placeFolder } from "./ownership.js";

const OPEN_TRIES = 5;

export const syncData: (fd: number) => Promise<void> = promisify(fdatasync);
/**
 * A FileHandle would be much of the cost of a small object. These still run on another thread, since a
 * repository may be on a mount that hangs, and this thread may be the app's.
 */
export const descriptors = {
  open: promisify(open),
  stat: promisify(fstat),
  read: promisify(read),
  write: promisify(writeFile),
  sync: promisify(fsync),
  close: promisify(close),
};

/** Undefined only for a definite "no such file". */
export function ifPresent<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    return ignoreAbsence(error);
  }
}

/** Never for a database that may be open: closing it would drop this process's locks on it. */
export function withFile<T>(
  path: string | Buffer,
  flags: string | number,
  work: (fd: number) => T,
): T {
  const fd = openSync(path, flags);
  try {
    return work(fd);
  } finally {
    closeSync(fd);
  }
}

export function syncFolderSync(path: string): void {
  try {
    withFile(path, "r", fsyncSync);
  } catch (error) {
    if (!cannotSyncFolders(error)) throw error;
  }
}

export async function syncFolder(path: string): Promise<void> {
  try {
    const folder = await descriptors.open(path, "r");
    await descriptors.sync(folder).finally(() => descriptors.close(folder));
  } catch (error) {
    if (!cannotSyncFolders(error)) throw error;
  }
}

/** Windows and some SMB mounts have no such call, and keep a folder's entries by their own journal. */
function cannotSyncFolders(error: unknown): boolean {
  const isOfWindows = process.platform === "win32" && hasCode(error, "EPERM");
  return isOfWindows || hasCode(error, "EINVAL") || hasCode(error, "ENOTSUP");
}

// Run as root, these give what they make to the owner of the file `like`, or else of its folder.
// Missing folders on the way go to the owner of the nearest one that exists.

/** A new folder is durable only once its parent is synced. */
export async function makeFolder(path: string, like?: string): Promise<void> {
  for (const made of makeMissing(path, like)) await syncFolder(dirname(made));
}

export function makeFolderSync(path: string, like?: string): void {
  for (const made of makeMissing(path, like)) syncFolderSync(dirname(made));
}

/** Returns the folders that were missing. */
function makeMissing(path: string, like?: string): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isDirectory()) return [];
  const above = found ? [] : makeMissing(dirname(path));
  const owner = found ? undefined : ownerFor(path, like);
  try {
    if (owner) placeFolder(path, owner);
    else mkdirSync(path, OWNER_FOLDER);
  } catch (error) {
    // A rival may have made it, and even removed it again.
    if (found || !hasCode(error, "EEXIST")) throw error;
  }
  return [...above, path];
}

/** A new, empty file, open for reading and writing. EEXIST if the name is taken. */
export function createFile(path: string, like?: string): number {
  const owner = ownerFor(path, like);
  if (!owner) return openSync(path, "wx+", OWNER_FILE);
  placeFile(path, owner);
  return openSync(path, constants.O_RDWR | constants.O_NOFOLLOW);
}

/** For reading and writing, created if need be. Its name may not outlive a power cut. */
export function openOrCreate(path: string, like?: string): number {
  for (let tries = 1; ; tries++) {
    try {
      const fd = openIfPresent(path, "r+");
      if (fd !== undefined) return fd;
      makeMissing(dirname(path));
      return createFile(path, like);
    } catch (error) {
      const raced = hasCode(error, "EEXIST") || hasCode(error, "ENOENT");
      if (!raced || tries === OPEN_TRIES) throw error;
    }
  }
}

export function openIfPresent(path: string, flags: "r" | "r+"): number | undefined {
  // An error is costly to make, and some files are looked for at every commit.
  return ifPresent(() => statSync(path, { throwIfNoEntry: false }) && openSync(path, flags));
}

export function namesIn(folder: string): string[] {
  return ifPresent(() => readdirSync(folder)) ?? [];
}

/** Without links and folders, which are never ours where this is used. */
export function filesIn(folder: string): string[] {
  const entries = ifPresent(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.flatMap((entry) => (entry.isFile() ? [entry.name] : []));
}

/** A write that fills the disk is cut short; only the next one fails. */
export function writeAt(fd: number, position: number, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length; ) {
    done += writeSync(fd, bytes, done, bytes.length - done, position + done);
  }
}
