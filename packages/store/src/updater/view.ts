import {
  compareKeys,
  type DataSetState,
  damaged,
  dataSetOf,
  isStillOpenError,
  type KeyRange,
  type Page,
  type Point,
  rangeOfDataSet,
  type ScanRequest,
  type State,
  type StorageSnapshot,
} from "@stillopen/core/internal";
import type { ChangeBuffer } from "./buffer.js";
import { type ChangeIndex, NO_ENTRY } from "./change-index.js";
import type { LargeUndo } from "./large-undo.js";

/** The store at one position: a snapshot of storage, under the buffer's changes since. */
export class View {
  readonly snapshot: StorageSnapshot;
  readonly buffer: ChangeIndex;
  readonly head: Point;
  /** The buffer has the changes after this position. Past the watermark only after an overflow. */
  readonly bufferFloor: number;
  /** By the id that handles know them by. Their tallies are not kept up. */
  readonly dataSets: ReadonlyMap<number, DataSetState>;
  /** The whole catalog, where it was asked for. */
  state: State | undefined;
  /** The first large undo that storage does not have whole. */
  undo: LargeUndo | undefined;
  users = 0;
  /** What the snapshot should hold. Undefined where an overflow, a cleared range or a large undo lies over it. */
  readonly #stored: (() => State) | undefined;
  readonly #failed: (error: unknown) => never;
  /** The view that this one has its snapshot from. */
  #lender: View | undefined;

  constructor(
    snapshot: StorageSnapshot,
    buffer: ChangeBuffer,
    head: Point,
    dataSets: ReadonlyMap<number, DataSetState>,
    stored: (() => State) | undefined,
    failed: (error: unknown) => never,
  ) {
    this.#failed = failed;
    this.#stored = stored;
    this.snapshot = snapshot;
    this.buffer = buffer.changes;
    this.bufferFloor = buffer.floor;
    this.head = head;
    this.dataSets = dataSets;
  }

  /** The same snapshot under a buffer that has grown, by commits that only change records. */
  movedTo(buffer: ChangeBuffer, head: Point): View {
    const view = new View(this.snapshot, buffer, head, this.dataSets, this.#stored, this.#failed);
    view.undo = this.undo;
    view.#lender = this.#lender ?? this;
    view.#lender.users++;
    return view;
  }

  /** A promise only if storage has to wait. */
  get(name: string, key: Uint8Array): Uint8Array | undefined | Promise<Uint8Array | undefined> {
    const entry = this.buffer.find(name, this.head.position);
    return entry === NO_ENTRY ? this.getStored(key) : this.buffer.afterImageOf(entry);
  }

  /** For a record that the buffer has no change to. */
  getStored(key: Uint8Array): Uint8Array | undefined | Promise<Uint8Array | undefined> {
    if (!this.snapshot.getNow) return this.snapshot.get(key).catch(this.#failed);
    try {
      return this.snapshot.getNow(key);
    } catch (error) {
      return this.#failed(error);
    }
  }

  /** What the buffer's changes lie over. A promise only if storage has to wait. */
  scanStorage(request: ScanRequest): Page | Promise<Page> {
    if (!this.snapshot.scanNow) return this.snapshot.scan(request).catch(this.#failed);
    try {
      return this.snapshot.scanNow(request);
    } catch (error) {
      return this.#failed(error);
    }
  }

  release(): void {
    if (--this.users === 0) (this.#lender ?? this.snapshot).release();
  }

  /** Records that storage has lost whole leave no checksum to fail. */
  checkCount({ start, end }: KeyRange, found: number): void {
    const id = dataSetOf(start);
    const whole = rangeOfDataSet(id);
    if (compareKeys(start, whole.start) !== 0 || compareKeys(end, whole.end) !== 0) return;
    const stored = this.#stored?.().dataSets.find((each) => each.id === id);
    if (!stored || stored.count === found) return;
    const message = `Storage has ${found} records of data set ${JSON.stringify(stored.name)}, and should have ${stored.count}.`;
    this.#failed(damaged(message));
  }
}

/** For a short read whose snapshot storage may have let go of. It takes a new one the next time. */
export function againIfRetired<T>(read: () => Promise<T>): Promise<T> {
  return read().catch((error) =>
    isStillOpenError(error, "RETIRED") ? read() : Promise.reject(error),
  );
}
