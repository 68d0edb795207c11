import { isUtf8 } from "node:buffer";
import { byteString, fromByteString } from "@stillopen/core/internal";

/**
 * A path below the top of a tree, with one character for each byte, so that a name need not be UTF-8.
 * A zero byte joins the names. Sorted as strings, paths are thus in the order of a walk, and of their keys.
 */
export type Path = string;

export const TOP: Path = "";
const JOINT = "\0";

export function childOf(folder: Path, name: string): Path {
  return folder === TOP ? name : folder + JOINT + name;
}

export function parentOf(path: Path): Path {
  return path.slice(0, Math.max(path.lastIndexOf(JOINT), 0));
}

export function nameOf(path: Path): string {
  return path.slice(path.lastIndexOf(JOINT) + 1);
}

/** The folders that lead to a path, from the top down. */
export function foldersAbove(path: Path): Path[] {
  return path === TOP ? [] : [...foldersAbove(parentOf(path)), parentOf(path)];
}

/** Whether it stays below the top, whatever it is joined to. */
export function isSafe(path: Path): boolean {
  return path === TOP || !/\/|(^|\0)\.{0,2}(\0|$)/.test(path);
}

/** As patterns see it: with slashes, and with U+FFFD for bytes that are not UTF-8. */
export function textOf(path: Path): string {
  return fromByteString(path.replaceAll(JOINT, "/")).toString();
}

export function pathOfText(text: string): Path {
  return byteString(Buffer.from(text)).replaceAll("/", JOINT);
}

/** Text that tells any two paths apart. In a name that is not UTF-8, bytes above 127 are written as \xE9. */
export function spelt(path: Path): string {
  if (isUtf8(fromByteString(path))) return textOf(path) || ".";
  const escaped = (byte: string): string => `\\x${byte.charCodeAt(0).toString(16).toUpperCase()}`;
  return path.replaceAll(JOINT, "/").replace(/[\x80-\xff]/g, escaped);
}

export function quoted(path: Path): string {
  return JSON.stringify(spelt(path));
}

/** Gives the name by which the file system knows a path. */
export type Locate = (path: Path) => Buffer;

export function locatorOf(top: string): Locate {
  const start = byteString(Buffer.from(top));
  return (path) => fromByteString(path === TOP ? start : `${start}/${path.replaceAll(JOINT, "/")}`);
}
