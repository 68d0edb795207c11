import { compareKeys, type StorageWrite } from "@stillopen/core/internal";

/** Merges two lists in key order. Where both have a key, the newer entry wins. */
export function mergeEntries(
  newer: readonly StorageWrite[],
  older: readonly StorageWrite[],
): StorageWrite[] {
  const merged: StorageWrite[] = [];
  let at = 0;
  for (const entry of newer) {
    for (let old = older[at]; old; old = older[++at]) {
      const order = compareKeys(old.key, entry.key);
      if (order > 0) break;
      if (order < 0) merged.push(old);
    }
    merged.push(entry);
  }
  return merged.concat(older.slice(at));
}

/** In a sorted list, how many items at the start pass the test. */
export function countWhile<T>(items: readonly T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** How many entries lie below a key. */
export function countBelow(entries: readonly StorageWrite[], key: Uint8Array): number {
  return countWhile(entries, (entry) => compareKeys(entry.key, key) < 0);
}

export function rawBytesOf(entries: readonly StorageWrite[]): number {
  return entries.reduce((sum, { key, value }) => sum + key.length + (value?.length ?? 0), 0);
}
