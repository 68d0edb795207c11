export interface Timed {
  readonly at: number;
  /** Breaks ties. */
  readonly serial: number;
}

const precedes = (a: Timed, b: Timed): boolean =>
  a.at < b.at || (a.at === b.at && a.serial < b.serial);

/** A binary heap: the earliest comes out first. */
export class Agenda<T extends Timed> {
  readonly #heap: T[] = [];

  add(item: T): void {
    const heap = this.#heap;
    let index = heap.length;
    for (; index > 0 && precedes(item, heap[(index - 1) >> 1] as T); index = (index - 1) >> 1)
      heap[index] = heap[(index - 1) >> 1] as T;
    heap[index] = item;
  }

  take(): T | undefined {
    const heap = this.#heap;
    const first = heap[0];
    const last = heap.pop();
    if (!last || last === first) return first;
    let index = 0;
    for (let child = 1; child < heap.length; child = 2 * index + 1) {
      if (child + 1 < heap.length && precedes(heap[child + 1] as T, heap[child] as T)) child++;
      if (!precedes(heap[child] as T, last)) break;
      heap[index] = heap[child] as T;
      index = child;
    }
    heap[index] = last;
    return first;
  }
}
