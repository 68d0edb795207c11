import type { Observation } from "@stillopen/core";

const UNMATCHED =
  "Files came and went too quickly to be read, so it could not be ensured that every row of the database has its file.";
/** A manifest is read by every command, so it names no more than this. */
const SENTENCES_KEPT = 20;

/** Why the backup of a source that looks for its changes is incomplete. Empty if it is not. */
export function shortcomingsOf({ missing, match }: Observation, hadToMatch: boolean): string[] {
  return [...(hadToMatch && !match ? [UNMATCHED] : []), ...missing];
}

export function abridged(sentences: readonly string[]): string[] {
  const more = sentences.length - SENTENCES_KEPT;
  return more > 0
    ? [...sentences.slice(0, SENTENCES_KEPT), `There are ${more} more such cases.`]
    : [...sentences];
}
