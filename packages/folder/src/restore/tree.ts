// Puts entries in a tree on disk.
import {
  type BigIntStats,
  chmodSync,
  fsyncSync,
  lchownSync,
  lstatSync,
  lutimesSync,
  renameSync,
} from "node:fs";
import { hasCode, isReservedName, withFile } from "@stillopen/source-kit/files";
import type { FileSystemSync } from "../file-system.js";
import { type Locate, type Path, parentOf, TOP } from "../paths.js";
import {
  type Attributes,
  attributesOf,
  type EntryValue,
  signatureOf,
  typeOf,
  unsound,
} from "../records.js";

const SET_IDS = 0o6000;
/** For more files than this, one sync of the whole file system is far quicker than one for each. */
const SYNCED_ONE_BY_ONE = 100;

/** Throws unless the path lies in a real folder of the same tree. That is what keeps a link from leading out. */
export function checkPlace(path: Path, valueAt: (path: Path) => EntryValue | undefined): void {
  if (typeOf(valueAt(path === TOP ? TOP : parentOf(path))) !== "folder")
    throw unsound(path, "lies in no folder");
  if (isReservedName(path)) throw unsound(path, "has a name that StillOpen uses");
}

/** Tells whether anyone has touched what we put at a path. A folder's change time moves when it is renamed. */
export function sealOf(stats: BigIntStats): string {
  return stats.isDirectory()
    ? [stats.ino, stats.mode, stats.uid, stats.gid, stats.mtimeNs].join()
    : signatureOf(stats);
}

/** Sets owners, modes and times, and counts the owners that it may not set. */
export class Finisher {
  #ownersNotSet = 0;
  #isTopAnothers = false;

  get warnings(): string[] {
    const count = this.#ownersNotSet;
    return [
      count > 0 &&
        `Only root can give files away, so ${count} files or folders do not have their owners.`,
      this.#isTopAnothers &&
        "The folder itself is another user's, and keeps its own mode and time.",
    ].filter((warning) => warning !== false);
  }

  /** Moves a file or a link into its place, where readers get it with its attributes. Returns its seal. */
  place(from: Buffer, to: Buffer, attributes: Attributes): string {
    this.finish(from, attributes);
    renameSync(from, to);
    return sealOf(lstatSync(to, { bigint: true }));
  }

  /** For what is in its place already. Returns its seal. */
  finish(file: Buffer, attributes: Attributes): string {
    const time = secondsOf(attributes);
    lutimesSync(file, time, time);
    const stats = lstatSync(file, { bigint: true });
    const now = attributesOf(stats);
    if (now.mode === attributes.mode && now.uid === attributes.uid && now.gid === attributes.gid)
      return sealOf(stats);
    const mode = this.#own(file, now, attributes);
    if (!stats.isSymbolicLink() && (mode !== now.mode || mode & SET_IDS)) chmodSync(file, mode);
    return sealOf(lstatSync(file, { bigint: true }));
  }

  /** As `finish`. A volume's top often belongs to root, and lets the app's group write. */
  finishTop(folder: Buffer, attributes: Attributes): string {
    try {
      return this.finish(folder, attributes);
    } catch (error) {
      if (!hasCode(error, "EPERM")) throw error;
      this.#isTopAnothers = true;
      return sealOf(lstatSync(folder, { bigint: true }));
    }
  }

  /** Returns the mode to set. A program that would have run as its owner must not run as us. */
  #own(file: Buffer, now: Pick<Attributes, "uid" | "gid">, { uid, gid, mode }: Attributes): number {
    if ((now.uid === uid && now.gid === gid) || tryToOwn(file, uid, gid)) return mode;
    tryToOwn(file, -1, gid);
    this.#ownersNotSet++;
    return mode & ~SET_IDS;
  }
}

function tryToOwn(file: Buffer, uid: number, gid: number): boolean {
  try {
    lchownSync(file, uid, gid);
    return true;
  } catch (error) {
    if ((["EPERM", "EINVAL", "ENOTSUP"] as const).some((code) => hasCode(error, code)))
      return false;
    throw error;
  }
}

/** Node takes a negative number for the present, but not as text. The half keeps rounding from losing a microsecond. */
function secondsOf({ modifiedAt }: Attributes): number | string {
  const microseconds = Number(modifiedAt);
  return microseconds < 0 ? String((microseconds - 0.5) / 1e6) : (microseconds + 0.5) / 1e6;
}

/** Makes these files and folders durable. All are on that file system. */
export async function syncAll(
  paths: readonly Path[],
  locate: Locate,
  fileSystem: FileSystemSync,
): Promise<void> {
  const isSynced = paths.length > SYNCED_ONE_BY_ONE && (await fileSystem.run());
  await fileSystem.checkNothingLost();
  if (isSynced) return;
  for (const path of paths) {
    try {
      withFile(locate(path), "r", fsyncSync);
    } catch (error) {
      // Its own mode may keep us out, and some file systems cannot sync a folder.
      if (!hasCode(error, "EACCES") && !hasCode(error, "EINVAL")) throw error;
    }
  }
}
