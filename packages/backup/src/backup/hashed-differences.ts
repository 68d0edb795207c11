import {
  ByteWriter,
  compareKeys,
  dataSetOf,
  entriesIn,
  fromByteString,
  type StorageWrite,
  writeEntry,
} from "@stillopen/core/internal";
import {
  BlockCache,
  type BlockInfo,
  countBelow,
  type EntryStream,
  hasHash,
  mergeStreams,
  type Run,
  type RunPart,
  readAhead,
  type Vault,
} from "@stillopen/objects/internal";
import { differences } from "./differences.js";

const INDEXES_AHEAD = 8;

/** One block of a parent's oldest run. It answers for the keys up to `end`, or for all the rest. */
export interface BaseBlock extends Required<Pick<BlockInfo, "first" | "content">> {
  readonly end: Uint8Array | undefined;
  fetch(): Promise<readonly StorageWrite[]>;
}

export interface HashedParent {
  readonly base: AsyncIterable<BaseBlock>;
  /** The increments that lie over the base, merged. */
  readonly overlay: EntryStream;
  /** The ids of the data sets that still exist. */
  readonly dataSets: ReadonlySet<number>;
}

/**
 * As `differences`, without downloading what is unchanged. The records are cut where the base's blocks
 * start. Where they hash as a block does, they are that block's own, and stand in for it. `compare`
 * gets each stretch of the records and of the parent.
 */
export async function* hashedDifferences(
  records: EntryStream,
  parent: HashedParent,
  compare: typeof differences = differences,
): EntryStream {
  const [now, overlay] = [new Stretches(records), new Stretches(parent.overlay)];
  async function* before(base: readonly StorageWrite[], end: Uint8Array | undefined): EntryStream {
    for await (const entries of mergeStreams([overlay.below(end), streamOf(base)]))
      yield entries.filter(({ key, value }) => value && parent.dataSets.has(dataSetOf(key)));
  }
  try {
    for await (const { first, content, end, fetch } of parent.base) {
      const start = fromByteString(first);
      if (await now.hasBelow(start)) yield* compare(now.below(start), before([], start));
      const block = await now.blockBelow(end, content.bytes);
      const isSame = block.length === content.bytes && hasHash(block, content.hash);
      if (isSame && !(await overlay.hasBelow(end))) {
        // The caller reports progress, and lets the event loop turn, at each piece.
        yield [];
        continue;
      }
      const entries = entriesIn(block);
      yield* compare(
        streamOf(entries, now.below(end)),
        before(isSame ? entries : await fetch(), end),
      );
    }
    yield* compare(now.below(undefined), before([], undefined));
  } finally {
    await Promise.all([now.close(), overlay.close()]);
  }
}

/** The blocks of a run whose parts are hashed. `onFailure` gets what goes wrong in fetching one. */
export async function* blocksOfBase(
  vault: Vault,
  run: Run,
  onFailure: (error: unknown) => never,
): AsyncGenerator<BaseBlock> {
  const cache = new BlockCache(vault);
  const indexOf = async (part: RunPart) => ({
    part,
    index: await cache.indexOf(part).catch(onFailure),
  });
  // Changes often lie together, so a stretch of differing blocks is fetched in ever longer requests.
  let [number, lastWanted, span, parts] = [0, -2, 1, 0];
  for await (const { part, index } of readAhead(run, INDEXES_AHEAD, indexOf)) {
    const nextPart = run[++parts];
    let fetchedTo = 0;
    for (const [at, block] of index.entries()) {
      const own = number++;
      const end = (index[at + 1] ?? nextPart)?.first;
      const fetch = async (): Promise<readonly StorageWrite[]> => {
        if (at >= fetchedTo) {
          span = lastWanted === own - 1 ? Math.min(2 * span, index.length) : 1;
          fetchedTo = at + span;
          if (span > 1) await cache.entriesOf(part, index.slice(at, fetchedTo));
        }
        lastWanted = own;
        return cache.entriesOf(part, [block]);
      };
      yield {
        first: block.first,
        content: block.content as BaseBlock["content"],
        end: end === undefined ? undefined : fromByteString(end),
        fetch: () => fetch().catch(onFailure),
      };
    }
  }
}

async function* streamOf(entries: readonly StorageWrite[], rest?: EntryStream): EntryStream {
  yield entries;
  if (rest) yield* rest;
}

/** A stream that is taken a stretch of keys at a time. An undefined end stands for all the rest. */
class Stretches {
  readonly #pieces: AsyncIterator<readonly StorageWrite[]>;
  #piece: readonly StorageWrite[] | undefined = [];

  constructor(stream: EntryStream) {
    this.#pieces = stream[Symbol.asyncIterator]();
  }

  async hasBelow(end: Uint8Array | undefined): Promise<boolean> {
    while (this.#piece?.length === 0) this.#piece = (await this.#pieces.next()).value;
    const next = this.#piece?.[0];
    return next !== undefined && (!end || compareKeys(next.key, end) < 0);
  }

  async *below(end: Uint8Array | undefined): EntryStream {
    while (await this.hasBelow(end)) {
      const piece = this.#piece ?? [];
      const count = end ? countBelow(piece, end) : piece.length;
      this.#piece = piece.slice(count);
      yield piece.slice(0, count);
    }
  }

  /** Encodes entries, in memory of their own, until they take at least `bytes`. */
  async blockBelow(end: Uint8Array | undefined, bytes: number): Promise<Buffer> {
    const block = new ByteWriter(bytes + 1024);
    while (block.length < bytes && (await this.hasBelow(end))) {
      const piece = this.#piece ?? [];
      const count = end ? countBelow(piece, end) : piece.length;
      let taken = 0;
      while (taken < count && block.length < bytes) {
        const { key, value } = piece[taken++] as StorageWrite;
        writeEntry(block, key, value);
      }
      this.#piece = piece.slice(taken);
    }
    return block.finish();
  }

  async close(): Promise<void> {
    await this.#pieces.return?.();
  }
}
