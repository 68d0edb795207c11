import { type DataSetState, isStillOpenError } from "@stillopen/core";
import { type EntryStream, mergeStreams, streamRun, type Vault } from "@stillopen/objects/internal";
import type { Manifest } from "../repository/manifest.js";
import { differences } from "./differences.js";
import { blocksOfBase, hashedDifferences } from "./hashed-differences.js";
import { cannotBuildOn, type Increment } from "./increment.js";
import { StartOver } from "./start-over.js";

/** Turns a source's records into the writes that lead to them from a parent's. */
export type Comparison = (records: EntryStream) => EntryStream;

/**
 * For an increment whose changes nothing has a record of. A parent that cannot be read leads to a full backup.
 * Where that is routine, only blocks whose hashes differ are read. Otherwise something has gone wrong, as
 * when log was lost, and reading all of the parent proves that it is fit to build on.
 */
export function comparisonWith(
  vault: Vault,
  { beneath, chain }: Increment,
  compared: readonly DataSetState[],
  isRoutine: boolean,
): Comparison {
  const dataSets = new Set(compared.map(({ id }) => id));
  const startOver = (error: unknown): never => {
    if (!isStillOpenError(error, "DAMAGED", "ARCHIVED")) throw error;
    throw new StartOver(error, cannotBuildOn(chain[0] as Manifest, error));
  };
  async function* guarded(stored: EntryStream): EntryStream {
    try {
      yield* stored;
    } catch (error) {
      startOver(error);
    }
  }
  const newer = beneath.runsOf(dataSets);
  const oldest = newer.pop();
  if (!isRoutine || !oldest?.every(({ hashed }) => hashed))
    return (records) => differences(records, guarded(beneath.records(dataSets)));
  return (records) =>
    hashedDifferences(records, {
      base: blocksOfBase(vault, oldest, startOver),
      overlay: guarded(mergeStreams(newer.map((run) => streamRun(vault, run, 1)))),
      dataSets,
    });
}
