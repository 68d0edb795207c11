// Folders that cannot be renamed, such as the top of a volume.
import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isWritable, visible } from "./disk.js";

export const LOST_AND_FOUND = "lost+found";
/** Within such a folder: where a restore builds, and where the checked result waits to be moved up. */
export const BUILDING = ".stillopen-restoring";
export const ARRIVING = ".stillopen-arriving";
/** Where a replacement gathers the old entries, and how the name starts under which it then keeps them. */
export const LEAVING = ".stillopen-leaving";
export const REPLACED = ".stillopen-replaced-";
/** The state folder, where no place outside would last as long as the files do. */
export const INNER_STATE = ".stillopen-state";
const RESERVED = [BUILDING, ARRIVING, LEAVING, INNER_STATE];

/** Whether a name at the top of a folder is one of ours, and so no part of its data. */
export function isReservedName(name: string): boolean {
  return name[0] === "." && (RESERVED.includes(name) || name.startsWith(REPLACED));
}

/** Whether a name at the top of a folder belongs to what is backed up and restored. */
export function isDataIn(top: string, name: string): boolean {
  return !isReservedName(name) && !(name === LOST_AND_FOUND && isIdleLostAndFound(top));
}

/** `path` has no link in it. A bind mount can be on the same device as the folder above it. */
export function isMountPoint(path: string): boolean {
  if (statSync(path).dev !== statSync(dirname(path)).dev) return true;
  return listedMounts().includes(path);
}

/** A mount point at any depth below a folder. The list also has those that a later mount hides. */
export function mountWithin(folder: string): string | undefined {
  return listedMounts().find((mount) => mount.startsWith(`${folder}/`) && existsSync(mount));
}

/** Only Linux lists them. */
function listedMounts(): string[] {
  const lines = visible(() => readFileSync("/proc/self/mountinfo", "utf8").split("\n")) ?? [];
  return lines.map((line) =>
    (line.split(" ")[4] ?? "").replace(/\\([0-7]{3})/g, (_, code) =>
      String.fromCharCode(Number.parseInt(code, 8)),
    ),
  );
}

/** The mount point that a path lies under, or would once it is made. */
export function volumeOf(path: string): string {
  const isTop = path === dirname(path) || (existsSync(path) && isMountPoint(path));
  return isTop ? path : volumeOf(dirname(path));
}

/** Whether it is a folder that no other can take the place of. */
export function isFixed(path: string): boolean {
  return (
    isFolder(path) && (isMountPoint(path) || !isWritable(dirname(path)) || hasInnerState(path))
  );
}

export function hasInnerState(path: string): boolean {
  return isFolder(join(path, INNER_STATE));
}

/** Whether a restore has begun to move its result into a folder, and has not finished. */
export function isHalfFilled(path: string): boolean {
  return isFolder(join(path, ARRIVING));
}

/** Whether a folder is a volume's top, and has nothing that we can see in the file system's own folder. */
export function isIdleLostAndFound(top: string): boolean {
  const path = join(top, LOST_AND_FOUND);
  return isFolder(path) && !visible(() => readdirSync(path))?.length && isMountPoint(top);
}

function isFolder(path: string): boolean {
  return visible(() => lstatSync(path))?.isDirectory() === true;
}
