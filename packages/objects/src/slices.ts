import { setImmediate } from "node:timers/promises";

// Work on a list of any length, in slices, so that the app's event loop gets a turn between them.

const SLICE = 8192;

export async function forEachInSlices<T>(
  items: readonly T[],
  act: (item: T) => void,
): Promise<void> {
  for (let start = 0; start < items.length; start += SLICE) {
    if (start > 0) await setImmediate();
    items.slice(start, start + SLICE).forEach(act);
  }
}

/** A merge sort, which may reorder `items`. */
export async function sortedInSlices<T>(items: T[], compare: (a: T, b: T) => number): Promise<T[]> {
  if (items.length <= SLICE) return items.sort(compare);
  const middle = items.length >>> 1;
  const left = await sortedInSlices(items.slice(0, middle), compare);
  const right = await sortedInSlices(items.slice(middle), compare);
  for (let [l, r] = [0, 0]; l + r < items.length; ) {
    if ((l + r) % (SLICE * 4) === 0) await setImmediate();
    const fromLeft =
      r === right.length || (l < left.length && compare(left[l] as T, right[r] as T) <= 0);
    items[l + r] = (fromLeft ? left[l++] : right[r++]) as T;
  }
  return items;
}
