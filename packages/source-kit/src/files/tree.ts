import { constants, fstatSync, readdirSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { giveTo, ifPresent, type Owner, withFile } from "@stillopen/driver-local/internal";

/** File systems round the times that they keep. */
const CLOCK_SLACK_MS = 2000;
const NO_LINK = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** The files and folders in a folder, and then itself. No link is followed. */
function* treeOf(folder: string): Generator<string> {
  for (const entry of ifPresent(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
    if (entry.isDirectory()) yield* treeOf(join(folder, entry.name));
    else if (entry.isFile()) yield join(folder, entry.name);
  }
  yield folder;
}

// Neither is for a database that this process has open: closing a file drops the process's locks on it.

export async function syncTree(folder: string): Promise<void> {
  for (const path of treeOf(folder)) {
    const file = await open(path, NO_LINK);
    await file.sync().finally(() => file.close());
  }
}

/** Gives away what root has made in a folder since a time. A link to an older file of root's is left alone. */
export function giveTree(folder: string, owner: Owner | undefined, sinceMs: number): void {
  const give = (fd: number): void => {
    const stats = fstatSync(fd);
    const isNew =
      stats.mtimeMs >= sinceMs - CLOCK_SLACK_MS && (stats.isDirectory() || stats.nlink === 1);
    if (stats.uid === 0 && isNew) giveTo(fd, owner);
  };
  if (owner) for (const path of treeOf(folder)) ifPresent(() => withFile(path, NO_LINK, give));
}
