// Folders that cannot be renamed, such as the top of a volume.
import { lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isWritable, visible } from "./disk.js";

export const LOST_AND_FOUND = "lost+found";
/** Within such a folder: where a restore builds, and where the checked result waits to be moved up. */
export const BUILDING = ".stillopen-restoring";
export const ARRIVING = ".stillopen-arriving";
export const FILLING_NAMES: readonly string[] = [BUILDING, ARRIVING];

/** `path` has no link in it. A bind mount can be on the same device as the folder above it. */
export function isMountPoint(path: string): boolean {
  if (statSync(path).dev !== statSync(dirname(path)).dev) return true;
  const listed = path.replace(
    /[ \t\n\\]/g,
    (each) => `\\${each.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  const mounts = visible(() => readFileSync("/proc/self/mountinfo", "utf8")) ?? "";
  return mounts.split("\n").some((line) => line.split(" ")[4] === listed);
}

/** Whether it is a folder that no other can take the place of. */
export function isFixed(path: string): boolean {
  return isFolder(path) && (isMountPoint(path) || !isWritable(dirname(path)));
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
