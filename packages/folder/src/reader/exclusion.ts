import { type Path, TOP, textOf } from "../paths.js";

/** The library remembers each answer for good, so it is made anew after so many. */
const ANSWERS_KEPT = 10_000;

export type IsExcluded = (path: Path, isFolder: boolean) => boolean;

/** The patterns are the lines of a gitignore file at the top of the tree. */
export async function exclusionOf(patterns: readonly string[]): Promise<IsExcluded> {
  if (patterns.length === 0) return () => false;
  const { default: ignore } = await import("ignore");
  const make = () =>
    ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns.join("\n"));
  let [rules, answers] = [make(), 0];
  return (path, isFolder) => {
    if (++answers % ANSWERS_KEPT === 0) rules = make();
    return path !== TOP && rules.ignores(textOf(path) + (isFolder ? "/" : ""));
  };
}
