import { type BigIntStats, statSync } from "node:fs";
import { dirname } from "node:path";

/**
 * Tells a file or folder from another at the same path: its inode, and its birth time, or 0 where the
 * system has none. An inode number alone is used again at once.
 */
export function fingerprintAt(
  path: string,
  stats: BigIntStats = statSync(path, { bigint: true }),
): string {
  return `${stats.ino}:${hasBirthTimes(path, stats) ? stats.birthtimeMs : 0}`;
}

/** "perhaps" where only the inode numbers could be compared, and agree. */
export function isSameEntry(one: string, other: string): "yes" | "perhaps" | "no" {
  const [[inode, birth], [otherInode, otherBirth]] = [one.split(":"), other.split(":")];
  if (inode !== otherInode) return "no";
  if (birth === "0" || otherBirth === "0") return "perhaps";
  return birth === otherBirth ? "yes" : "no";
}

/** Without statx, Node gives the change time as the birth time, of every folder on the way too. */
function hasBirthTimes(path: string, stats: BigIntStats): boolean {
  if (stats.birthtimeNs !== stats.ctimeNs) return true;
  const folder = dirname(path);
  const above = statSync(folder, { bigint: true });
  return folder !== path && above.dev === stats.dev && hasBirthTimes(folder, above);
}
