import { InvalidArgumentError } from "commander";

export function parsePosition(text: string): number {
  if (/^\d+$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError("A position is a whole number, as `stillopen list` shows them.");
}

export const COMMITS_HELP = "such as 12, or 12..15 for both ends and all between";

/** One position, or a range such as 12..15. */
export function parseCommits(text: string): { from: number; to: number } {
  const [first = "", last = first, ...more] = text.split("..");
  const [from, to] = [parsePosition(first), parsePosition(last)];
  if (more.length === 0 && from <= to) return { from, to };
  throw new InvalidArgumentError("A range is FIRST..LAST, with the lower position first.");
}
