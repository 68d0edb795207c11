import type { SIZES } from "@stillopen/core/internal";
import { inPieces } from "./in-pieces.js";
import type { Rewrite } from "./platform/rewrite.js";
import type { Random } from "./random.js";

type Sizes = typeof SIZES;

/** A run has a few kilobytes of data and would reach none of the real sizes, so each seed shrinks some. */
const SMALL: Record<keyof Sizes, readonly [least: number, most: number]> = {
  generationBytes: [100, 1500],
  writeBackBytes: [1500, 12_000],
  bufferOverflowBytes: [4000, 100_000],
  shortReadRecords: [1, 6],
  restoreBatchBytes: [50, 2000],
  overlayBytes: [30, 1000],
  recoveryFlushBytes: [1000, 10_000],
  runBlockBytes: [80, 2000],
  runPartBytes: [100, 800],
  copyBlockBytes: [50, 400],
  incrementPartBytes: [100, 2000],
  scratchMemoryBytes: [1000, 20_000],
  pieceBytes: [10, 200],
  undoMemoryBytes: [50, 1000],
  undoStepBytes: [1, 60],
  // Reaching these makes a gap, which stories do with a limit of their own.
  unboundedBacklogBytes: [2 ** 30, 2 ** 31],
  unboundedBacklogBatches: [100_000, 200_000],
  archiveBlockBytes: [100, 2000],
  archiveObjectBytes: [400, 4000],
};

export const knobRewrites: readonly Rewrite[] = [
  // Only a store's clears and undos have pieces. This hands its other commits to the engine as SQLite's large ones come.
  {
    module: "backup/sources/open-source",
    find: "log: (after, through) => log.read(after, through),",
    replace: "log: (after, through) => inPieces(log.read(after, through), sizes.pieceBytes),",
    append: `import { SIZES as sizes } from "@stillopen/core/internal";\n${inPieces}`,
  },
  // Waiting for a silent updater would otherwise be most of a run.
  {
    module: "store/backup/answering",
    find: "exclusiveTurns: 5, otherwise: 250",
    replace: "exclusiveTurns: 200, otherwise: 500",
  },
];

let standard: Sizes | undefined;

/** Sets the product's sizes for one run. Returns the ones that it shrank. */
export function turnKnobs(sizes: Sizes, random: Random): Partial<Sizes> {
  standard ??= { ...sizes };
  const turned = Object.fromEntries(
    Object.entries(SMALL).flatMap(([name, [least, most]]) =>
      random.chance(0.85) ? [[name, Math.round(random.spread(least, most))]] : [],
    ),
  );
  Object.assign(sizes, standard, turned);
  return turned;
}
