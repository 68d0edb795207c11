import type { StorageWrite } from "@stillopen/core";
import { countWhile, mergeEntries } from "./entries.js";

/** Entries in key order, some at a time. */
export type EntryStream = AsyncIterable<readonly StorageWrite[]>;

/** Merges streams, given newest first, in one pass. Where several have a key, the newest wins. */
export function mergeStreams(streams: readonly EntryStream[]): EntryStream {
  if (streams.length <= 1) return streams[0] ?? (async function* () {})();
  const half = streams.length >> 1;
  return mergeTwo(mergeStreams(streams.slice(0, half)), mergeStreams(streams.slice(half)));
}

async function* mergeTwo(newer: EntryStream, older: EntryStream): EntryStream {
  const sides = [newer, older].map((stream) => ({
    iterator: stream[Symbol.asyncIterator](),
    entries: [] as readonly StorageWrite[],
    done: false,
  }));
  try {
    for (;;) {
      for (const side of sides) {
        while (!side.done && side.entries.length === 0) {
          const next = await side.iterator.next();
          if (next.done) side.done = true;
          else side.entries = next.value;
        }
      }
      // Only up to the lower of the two last keys is it known what both have.
      const [cut] = sides.flatMap(({ entries }) => entries.at(-1)?.key ?? []).sort(Buffer.compare);
      if (!cut) return;
      const [top = [], bottom = []] = sides.map((side) => {
        const count = countWhile(side.entries, ({ key }) => Buffer.compare(key, cut) <= 0);
        const taken = side.entries.slice(0, count);
        side.entries = side.entries.slice(count);
        return taken;
      });
      yield mergeEntries(top, bottom);
    }
  } finally {
    for (const { iterator } of sides) await iterator.return?.();
  }
}
