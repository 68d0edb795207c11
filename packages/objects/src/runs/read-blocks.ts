import {
  ByteWriter,
  type CountedBlock,
  compareKeys,
  fromByteString,
  newMemory,
  SIZES,
  type StorageWrite,
  writeEntry,
} from "@stillopen/core/internal";
import type { OpenedPart, OpenJob } from "../parts/open-part.js";
import { open, WORKERS } from "../parts/pool.js";
import { readAhead } from "../read-ahead.js";
import type { Vault } from "../sealed/vault.js";
import type { EntryStream } from "./merge-streams.js";
import type { Run, RunPart } from "./run-format.js";
import { downloadPart } from "./run-stream.js";

const DOWNLOADING_PARTS = Math.max(WORKERS, 3);
/** Each worker has a part in hand, and one more is ready for the caller, beside the one that it has. */
const OPENING_PARTS = WORKERS + 1;

export interface BlockReadOptions {
  /** Newer entries, deletions included. They take the place of the run's own. */
  readonly overlay?: EntryStream | undefined;
  /** The ids of the data sets that are wanted. The default is all. */
  readonly dataSets?: ReadonlySet<number> | undefined;
}

export interface RunBlock extends CountedBlock {
  /** The part that this block completes, if it does, and how many entries that has. */
  readonly part: RunPart | undefined;
  readonly entries: number;
}

/**
 * A run's records in order of address, about a part at a time, opened and counted by the pool. Each
 * block's memory is used again once the next is asked for.
 */
export async function* readBlocks(
  vault: Vault,
  run: Run,
  options: BlockReadOptions = {},
): AsyncGenerator<RunBlock> {
  const memory = { inputs: [] as ArrayBuffer[], outputs: [] as ArrayBuffer[] };
  const start = async ({ job, completes }: Step): Promise<RunBlock> => {
    const { overlay, ...block }: OpenedPart = await open(job);
    memory.inputs.push(overlay.buffer as ArrayBuffer);
    return { ...block, part: completes };
  };
  const steps = stepsOf(vault, run, options, memory);
  /** Goes on while the caller works. A failure is thrown when its turn comes, so a caller knows how far it came. */
  const openNext = (): Promise<RunBlock | undefined> => {
    const block = steps.next().then((step) => (step.done ? undefined : start(step.value)));
    block.catch(() => {});
    return block;
  };
  const opening = Array.from({ length: OPENING_PARTS }, openNext);
  try {
    for (let block = await opening.shift(); block; block = await opening.shift()) {
      opening.push(openNext());
      yield block;
      memory.outputs.push(block.bytes.buffer as ArrayBuffer);
    }
  } finally {
    await steps.return(undefined);
  }
}

interface Step {
  readonly job: OpenJob;
  readonly completes: RunPart | undefined;
}

/** One job for each part, with the overlay up to its last key. A long stretch of overlay takes several. */
async function* stepsOf(
  vault: Vault,
  run: Run,
  { overlay, dataSets }: BlockReadOptions,
  memory: { inputs: ArrayBuffer[]; outputs: ArrayBuffer[] },
): AsyncGenerator<Step> {
  const changes = new Changes(overlay);
  const download = async (part: RunPart) => {
    const sealed = await downloadPart(vault, part);
    return { part, sealed, key: await vault.keyOf(part.name, sealed) };
  };
  const outputFor = (bytes: number): ArrayBuffer =>
    memory.outputs.pop() ?? newMemory(Math.min(1.3 * bytes, 2 * SIZES.runPartBytes));
  try {
    for await (const { part, sealed, key } of readAhead(run, DOWNLOADING_PARTS, download)) {
      const [first, last] = [fromByteString(part.first), fromByteString(part.last)];
      for (let after: Uint8Array | undefined, isDone = false; !isDone; ) {
        // A driver may keep the bytes that it gave, so they are copied to memory that can move.
        const input = new ByteWriter(memory.inputs.pop() ?? newMemory(1.3 * sealed.length));
        input.raw(sealed);
        const through = await changes.writeThrough(last, input);
        const bytes = input.finish();
        const isBeforePart = through !== undefined && compareKeys(through, first) < 0;
        const stored = {
          part,
          key,
          object: vault.named(part.name),
          sealed: bytes.subarray(0, sealed.length),
        };
        const job = {
          stored: isBeforePart ? undefined : stored,
          overlay: bytes.subarray(sealed.length),
          after,
          through,
          dataSets,
          memory: outputFor(part.rawBytes),
        };
        [after, isDone] = [through, through === undefined];
        yield { job, completes: isDone ? part : undefined };
      }
      vault.objects.discard(sealed);
    }
    for (let isDone = !overlay; !isDone; ) {
      const input = new ByteWriter(memory.inputs.pop() ?? newMemory(0));
      isDone = (await changes.writeThrough(undefined, input)) === undefined;
      const rest = { stored: undefined, after: undefined, through: undefined, dataSets };
      if (input.length > 0)
        yield {
          job: { ...rest, overlay: input.finish(), memory: outputFor(input.length) },
          completes: undefined,
        };
    }
  } finally {
    await changes.close();
  }
}

/** An overlay, taken a stretch at a time. */
class Changes {
  readonly #pieces: AsyncIterator<readonly StorageWrite[]> | undefined;
  #piece: readonly StorageWrite[] | undefined;
  #index = 0;

  constructor(overlay: EntryStream | undefined) {
    this.#pieces = overlay?.[Symbol.asyncIterator]();
    this.#piece = overlay && [];
  }

  /** Writes the entries through a key, or all. If there are too many for one job, returns the last that it wrote. */
  async writeThrough(
    limit: Uint8Array | undefined,
    block: ByteWriter,
  ): Promise<Uint8Array | undefined> {
    const full = block.length + SIZES.overlayBytes;
    while (this.#piece) {
      const entry = this.#piece[this.#index];
      if (!entry) {
        [this.#piece, this.#index] = [(await this.#pieces?.next())?.value, 0];
        continue;
      }
      if (limit && compareKeys(entry.key, limit) > 0) break;
      writeEntry(block, entry.key, entry.value);
      this.#index++;
      if (block.length >= full) return Uint8Array.from(entry.key);
    }
    return undefined;
  }

  async close(): Promise<void> {
    await this.#pieces?.return?.();
  }
}
