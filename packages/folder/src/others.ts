// What lies in a tree and is not to be copied as plain files.
import { closeSync, lstatSync, readdirSync } from "node:fs";
import {
  INNER_STATE,
  isIdleLostAndFound,
  LOST_AND_FOUND,
  readAt,
  visible,
} from "@stillopen/source-kit/files";
import { openToRead } from "./blocks.js";
import { childOf, type Locate, nameOf, type Path, TOP } from "./paths.js";

const SQLITE_HEADER = Buffer.from("SQLite format 3\0");
const SQLITE_COMPANIONS = ["-wal", "-shm", "-journal"];
const STATE_SUFFIX = "-stillopen";
const ID = /^[0-9a-f]{16}$/;
const SEALED = Buffer.from("STOP");

export type Owned = "a store" | "a repository" | "a state folder" | "kept by a restore";

/** What of ours a folder with these names in it is, if anything. A user's own folder may have such names too. */
export function whatIsFolder(
  locate: Locate,
  path: Path,
  names: readonly string[],
): Owned | undefined {
  const hasSealed = (pattern: RegExp, first: string, ...rest: string[]): boolean => {
    if (!names.includes(first)) return false;
    const folder = [first, ...rest].reduce(childOf, path);
    const found = visible(() => readdirSync(locate(folder), "latin1")) ?? [];
    return found.some(
      (name) => pattern.test(name) && startsWith(locate(childOf(folder, name)), SEALED),
    );
  };
  if (hasSealed(/^\d{15}$/, "pairing") || hasSealed(/^\d{15}$/, "log", "pairing")) return "a store";
  if (hasSealed(ID, "keys")) return "a repository";
  const isState =
    (path.endsWith(STATE_SUFFIX) || nameOf(path) === INNER_STATE) &&
    names.some((name) => ID.test(name) || name === "log");
  return isState ? "a state folder" : undefined;
}

/** What a volume has whatever its users put in it: the file system's own folder, and our state. */
export function isVolumesOwn(locate: Locate, path: Path): boolean {
  return (
    path === INNER_STATE || (path === LOST_AND_FOUND && isIdleLostAndFound(locate(TOP).toString()))
  );
}

export function isSqlite(firstBlock: Buffer): boolean {
  return (
    firstBlock[0] === SQLITE_HEADER[0] &&
    firstBlock.subarray(0, SQLITE_HEADER.length).equals(SQLITE_HEADER)
  );
}

/** The SQLite database whose log or journal this is, if it is one. */
export function databaseOf(locate: Locate, path: Path): Path | undefined {
  const suffix = SQLITE_COMPANIONS.find((each) => path.endsWith(each));
  const database = suffix && path.slice(0, -suffix.length);
  return database && startsWith(locate(database), SQLITE_HEADER) ? database : undefined;
}

/** A SQLite file that is neither a source nor in use is a plain file, as one that was uploaded is. */
export function useOfDatabase(locate: Locate, path: Path): "source" | "live" | undefined {
  const has = (suffix: string): boolean =>
    visible(() => lstatSync(locate(path + suffix))) !== undefined;
  if (has(STATE_SUFFIX)) return "source";
  return SQLITE_COMPANIONS.some(has) ? "live" : undefined;
}

function startsWith(file: Buffer, start: Buffer): boolean {
  const fd = visible(() => (lstatSync(file).isFile() ? openToRead(file) : undefined));
  if (fd === undefined) return false;
  try {
    return readAt(fd, 0, start.length).equals(start);
  } finally {
    closeSync(fd);
  }
}
