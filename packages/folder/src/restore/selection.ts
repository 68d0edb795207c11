import { addressOf, fromByteString, type KeyRange, rangeOfDataSet } from "@stillopen/core/internal";
import { foldersAbove, type Path, pathOfText, spelt, TOP, textOf } from "../paths.js";
import { CONTENTS, ENTRIES } from "../records.js";

/** The part of a tree that a restore is asked for. */
export interface Selection {
  readonly globs: readonly string[];
  /** What has to be downloaded for it. */
  readonly ranges: readonly KeyRange[];
  /** Whether a glob matches the path, or a folder above it. */
  has(path: Path): boolean;
}

export async function selectionOf(given: readonly string[]): Promise<Selection> {
  const { default: picomatch } = await import("picomatch");
  const globs = given.map((glob) => glob.replace(/^(\.?\/)+|\/+$/g, "") || ".");
  const isMatch = picomatch(globs, { dot: true, nonegate: true });
  // A name that has brackets or stars in it can be given as it is.
  const matches = (path: Path): boolean =>
    globs.includes(spelt(path)) || (path !== TOP && isMatch(textOf(path)));
  return {
    globs: given,
    ranges: [...globs.map(contentsOf), rangeOfDataSet(ENTRIES.id)],
    has: (path) => [path, ...foldersAbove(path)].some(matches),
  };
}

/** The blocks of all paths that start as the glob does, up to its first special character. */
function contentsOf(glob: string): KeyRange {
  const start =
    glob === "." || glob.includes("|")
      ? ""
      : pathOfText(glob.replace(/[*?[\]{}()!+@\\"\uFFFD].*/s, "").replace(/\/$/, ""));
  const key = start.replace(/[\x80-\xff]+$/, "");
  if (key === "") return rangeOfDataSet(CONTENTS.id);
  const after = key.slice(0, -1) + String.fromCharCode(key.charCodeAt(key.length - 1) + 1);
  return {
    start: addressOf(CONTENTS.id, fromByteString(key)),
    end: addressOf(CONTENTS.id, fromByteString(after)),
  };
}
