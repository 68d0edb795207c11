import { type DataSetState, isStillOpenError } from "@stillopen/core";
import { type EntryStream, mergeStreams, streamRun, type Vault } from "@stillopen/objects/internal";
import type { Manifest } from "../repository/manifest.js";
import { differences } from "./differences.js";
import { blocksOfBase, hashedDifferences } from "./hashed-differences.js";
import { cannotBuildOn, type Increment } from "./increment.js";
import { StartOver } from "./start-over.js";

/** Turns a source's records into the writes that lead to them from a parent's. */
export type Comparison = (records: EntryStream) => EntryStream;

/** For an increment whose changes nothing has a record of. A parent that cannot be read leads to a full backup. */
export function comparisonWith(
  vault: Vault,
  { beneath, chain }: Increment,
  compared: readonly DataSetState[],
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
  if (!oldest?.every(({ hashed }) => hashed))
    return (records) => differences(records, guarded(beneath.records(dataSets)));
  return (records) =>
    hashedDifferences(records, {
      base: blocksOfBase(vault, oldest, startOver),
      overlay: guarded(mergeStreams(newer.map((run) => streamRun(vault, run, 1)))),
      dataSets,
    });
}
