import type { Rewrite } from "./platform/rewrite.js";
import type { Random } from "./random.js";

type Knob = readonly [module: string, constant: string, small: (random: Random) => unknown];

const between = (least: number, most: number) => (random: Random) =>
  Math.round(random.spread(least, most));

/**
 * Sizes at which the product rolls over, spills or splits. A run has a few kilobytes of data and
 * would reach none of them, so each seed shrinks some. No promise may depend on their values.
 */
const KNOBS: readonly Knob[] = [
  ["store/log/segment-log", "GENERATION_BYTES", between(100, 1500)],
  ["store/updater/write-back", "DUE_BYTES", between(1500, 12_000)],
  ["store/updater/replica", "OVERFLOW_BYTES", between(4000, 100_000)],
  [
    "store/backup/copy-reader",
    "SHORT_READ",
    (random) => ({ maxRecords: random.integer(1, 6), maxBytes: 2 ** 20 }),
  ],
  // This one grows: waiting for a silent updater would otherwise be most of a run.
  ["store/backup/answering", "POLL_MS", () => ({ exclusiveTurns: 200, otherwise: 500 })],
  [
    "store/backup/storage-writer",
    "BATCH",
    (random) => ({ bytes: 2 ** 20, writes: random.integer(1, 20) }),
  ],
  [
    "backup/repository/stored-copy",
    "SMALL_CHUNK",
    (random) => ({ bytes: 2 ** 20, records: random.integer(1, 6) }),
  ],
  ["objects/runs/run-writer", "BLOCK_BYTES", between(200, 2000)],
  ["objects/runs/run-writer", "PART_BYTES", between(400, 4000)],
  ["objects/scratch/scratch-map", "MEMORY_BYTES", between(1000, 20_000)],
  ["backup/repository/archive-writer", "BLOCK_BYTES", between(100, 2000)],
  ["backup/repository/archive-writer", "OBJECT_BYTES", between(400, 4000)],
  ["core/forward-recovery", "FLUSH_BYTES", between(1000, 10_000)],
];

const loaded = new Map<number, { standard: unknown; set(value: unknown): void }>();

/** Called by the rewritten modules. */
export function offerKnob(index: number, standard: unknown, set: (value: unknown) => void): void {
  loaded.set(index, { standard, set });
}

export const knobRewrites: readonly Rewrite[] = KNOBS.map(([module, constant], index) => ({
  module,
  find: `const ${constant} =`,
  replace: `let ${constant} =`,
  append: `import { offerKnob as offerKnob${index} } from ${JSON.stringify(import.meta.url)};
    offerKnob${index}(${index}, ${constant}, (value) => { ${constant} = value; });`,
}));

/** Returns the ones that it shrank. */
export function turnKnobs(random: Random): Record<string, unknown> {
  const turned: Record<string, unknown> = {};
  for (const [index, [module, constant, small]] of KNOBS.entries()) {
    const knob = loaded.get(index);
    if (!knob) throw new Error(`The product was loaded without the rewritten ${module}.`);
    const value = random.chance(0.85) ? small(random) : undefined;
    if (value) turned[`${module} ${constant}`] = value;
    knob.set(value ?? knob.standard);
  }
  return turned;
}
