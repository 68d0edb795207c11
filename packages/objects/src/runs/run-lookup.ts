import {
  byteString,
  damaged,
  fromByteString,
  type KeyRange,
  type Page,
  type ScanRequest,
  type StorageWrite,
  type StoredRecord,
} from "@stillopen/core/internal";
import type { BlockCache, BlockInfo } from "./block-cache.js";
import { countBelow, countWhile, mergeEntries } from "./entries.js";
import type { Run } from "./run-format.js";

/** A scan for few records takes one block of each run at a time; any other takes this many. */
const BLOCKS_PER_READ = 16;
const FEW_RECORDS = 256;

/** One record, from runs given newest first. */
export async function lookUp(
  cache: BlockCache,
  runs: readonly Run[],
  key: Uint8Array,
): Promise<Uint8Array | undefined> {
  const name = byteString(key);
  for (const run of runs) {
    const part = run[countWhile(run, ({ last }) => last < name)];
    if (!part || part.first > name) continue;
    const index = await cache.indexOf(part);
    const at = countWhile(index, ({ first }) => first <= name);
    const entries = await cache.entriesOf(part, index.slice(at - 1, at));
    const entry = entries[countBelow(entries, key)];
    if (entry && Buffer.compare(entry.key, key) === 0) return entry.value;
  }
  return undefined;
}

/** One page of a range, from runs given newest first. */
export async function scanRuns(
  cache: BlockCache,
  runs: readonly Run[],
  request: ScanRequest,
): Promise<Page> {
  const { reverse = false, maxRecords, maxBytes } = request;
  const blocks = maxRecords <= FEW_RECORDS ? 1 : BLOCKS_PER_READ;
  const records: StoredRecord[] = [];
  let bytes = 0;
  for (let rest: KeyRange = request; Buffer.compare(rest.start, rest.end) < 0; ) {
    const range = rest;
    const spans = await Promise.all(
      runs.map((run) => readSpan(cache, run, range, reverse, blocks)),
    );
    // Only as far as every run has been read can the result be known.
    const cuts = [reverse ? range.start : range.end, ...spans.map(({ cut }) => cut)].sort(
      Buffer.compare,
    );
    const cut = (reverse ? cuts.at(-1) : cuts[0]) as Uint8Array;
    const [start, end] = reverse ? [cut, range.end] : [range.start, cut];
    if (Buffer.compare(start, end) >= 0) throw damaged("A run's list of parts does not fit them.");
    const merged = spans
      .map(({ entries }) => entries.slice(countBelow(entries, start), countBelow(entries, end)))
      .reduce<StorageWrite[]>((newer, older) => mergeEntries(newer, older), []);
    for (const { key, value } of reverse ? merged.reverse() : merged) {
      if (!value) continue;
      if (records.length >= maxRecords || bytes >= maxBytes) return { records, more: true };
      records.push({ key, value });
      bytes += key.length + value.length;
    }
    rest = reverse ? { start: range.start, end: cut } : { start: cut, end: range.end };
  }
  return { records, more: false };
}

/** The first blocks of a range in one run. `cut` is where what they tell of the run stops. */
async function readSpan(
  cache: BlockCache,
  run: Run,
  range: KeyRange,
  reverse: boolean,
  count: number,
): Promise<{ entries: readonly StorageWrite[]; cut: Uint8Array }> {
  const [start, end] = [byteString(range.start), byteString(range.end)];
  const at = reverse
    ? countWhile(run, ({ first }) => first < end) - 1
    : countWhile(run, ({ last }) => last < start);
  const part = run[at];
  if (!part || part.first >= end || part.last < start) {
    return { entries: [], cut: reverse ? range.start : range.end };
  }
  const index = await cache.indexOf(part);
  let from = Math.max(countWhile(index, ({ first }) => first <= start) - 1, 0);
  let to = countWhile(index, ({ first }) => first < end);
  if (reverse) from = Math.max(from, to - count);
  else to = Math.min(to, from + count);
  const cut = reverse
    ? (index[from] as BlockInfo).first
    : (index[to]?.first ?? run[at + 1]?.first ?? end);
  return { entries: await cache.entriesOf(part, index.slice(from, to)), cut: fromByteString(cut) };
}
