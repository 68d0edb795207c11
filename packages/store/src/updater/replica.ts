import { setImmediate } from "node:timers/promises";
import {
  Catalog,
  type DataSetState,
  type DataSetStorage,
  damaged,
  entriesIn,
  type FramedBatch,
  isStillOpenError,
  type Point,
  SIZES,
  type State,
  type StorageSnapshot,
} from "@stillopen/core/internal";
import type { CommitLog } from "../log/commit-log.js";
import type { LogPieces } from "../log/pieces.js";
import { ChangeBuffer } from "./buffer.js";
import { without } from "./cleared.js";
import { LargeUndo } from "./large-undo.js";
import { LastChanges } from "./last-changes.js";
import { Overflow } from "./overflow.js";
import type { RefreshWatch } from "./refresh-watch.js";
import { View } from "./view.js";

export interface ViewOptions {
  /** False where a view that is behind does no harm, which can save requests. */
  readonly toEnd?: boolean;
  /** Looks for the latest write-back, and fills in the view's `state`. */
  readonly withState?: boolean;
}

export interface ReplicaOptions {
  stateOf(snapshot: StorageSnapshot): State;
  /** Hears of each failed read of records, and throws the error on. */
  readonly failed: (error: unknown) => never;
  readonly pieces: LogPieces;
  readonly reusesSnapshots: boolean;
  /** For a read-only handle on a restored store, which a refresh may move until its timeline has a commit. */
  readonly refreshes?: { readonly watch: RefreshWatch; readonly timeline: string } | undefined;
  /** Worth it only where the log can be read without waiting. */
  readonly keepsViews: boolean;
}

/** Callers that will share the next look. */
interface Group {
  readonly view: Promise<View>;
  users: number;
  toEnd: boolean;
  withState: boolean;
}

const BYTES_BETWEEN_YIELDS = 2 ** 20;
/** How long one snapshot serves the latest view. It keeps storage's old pages alive meanwhile. */
const VIEW_KEPT_MS = 50;

/**
 * One handle's picture of the store: storage at its watermark, and the log from there. Opening a
 * store after a crash is nothing more than building this.
 */
export class Replica {
  head: Point;
  catalog: Catalog;
  buffer: ChangeBuffer;
  /** Storage's, as last seen. */
  watermark: number;
  /** No unlogged load that was read or skipped is later than this. */
  lastLoad = 0;
  /** Running transactions, with the positions that they read from. */
  readonly attempts = new Set<{ readonly basis: number }>();
  /** The position of the last backup request that was read, and whom to tell of the next. */
  lastRequest = 0;
  onRequest: (() => void) | undefined;
  readonly #storage: DataSetStorage;
  readonly #log: CommitLog;
  readonly #options: ReplicaOptions;
  #dataSets: ReadonlyMap<number, DataSetState> | undefined;
  #overflow: Overflow | undefined;
  /** Storage has the records of every load that was read, from this revision on. */
  #loadedRevision = 0;
  /** The large undos that were read and that storage may not have whole, oldest first. */
  #undos: LargeUndo[] = [];
  /** No change up to here may lie over a snapshot, since it could hide those of a large undo. */
  #storedThrough = 0;
  #next: Group | undefined;
  /** The view of all that has been read of the log. Undefined while more is being read. */
  #latest: View | undefined;
  #expiry: NodeJS.Timeout | undefined;
  #refreshing: Promise<unknown> = Promise.resolve();

  constructor(storage: DataSetStorage, log: CommitLog, state: State, options: ReplicaOptions) {
    this.#storage = storage;
    this.#log = log;
    this.#options = options;
    this.head = state.point;
    this.catalog = new Catalog(state.dataSets, state.loading);
    this.watermark = state.point.position;
    this.buffer = new ChangeBuffer(state.point.position);
  }

  /** The store as of some moment after this call. Callers that come together share one look. */
  view(options?: ViewOptions): Promise<View> {
    if (!this.#next) {
      const serve = (): View | Promise<View> => this.#serve();
      this.#next = {
        view: this.#refreshing.then(serve, serve),
        users: 0,
        toEnd: false,
        withState: false,
      };
      this.#refreshing = this.#next.view;
    }
    const group = this.#next;
    group.users++;
    group.toEnd ||= options?.toEnd !== false;
    group.withState ||= options?.withState === true;
    return group.view;
  }

  /** The same, if that takes no waiting. */
  viewNow(): View | undefined {
    const view = this.#catchUp();
    if (view) view.users++;
    return view;
  }

  async close(): Promise<void> {
    await this.#refreshing.catch(() => {});
    clearTimeout(this.#expiry);
    this.#keep(undefined);
    this.#dropOverflow();
  }

  #serve(): View | Promise<View> {
    const group = this.#next as Group;
    this.#next = undefined;
    const view = group.withState ? undefined : this.#catchUp();
    if (!view) return this.#serveAfresh(group);
    view.users += group.users;
    return view;
  }

  async #serveAfresh({ users, toEnd, withState }: Group): Promise<View> {
    this.#keep(undefined);
    const view = await this.#refresh(toEnd, withState);
    if (withState) view.state = this.catalog.stateAt(this.head);
    // A refresh moves storage and leaves the log as it is.
    const mayBeRefreshed = this.head.stamp === this.#options.refreshes?.timeline;
    if (this.#options.keepsViews && !mayBeRefreshed) this.#keep(view);
    view.users += users;
    return view;
  }

  /** Brings the latest view to the log's end, unless that takes waiting or a look at storage. */
  #catchUp(): View | undefined {
    const view = this.#latest;
    if (!view) return undefined;
    const batches: FramedBatch[] = [];
    let isPlain = this.#log.readNow(batches);
    if (isPlain && batches.length === 0) return view;
    for (const batch of batches) {
      this.#apply(batch);
      isPlain &&= !batch.hasEvents;
    }
    isPlain &&= this.buffer.bytes <= SIZES.bufferOverflowBytes;
    this.#keep(isPlain ? view.movedTo(this.buffer, this.head) : undefined);
    return this.#latest;
  }

  #keep(view: View | undefined): void {
    this.#latest?.release();
    this.#latest = view;
    if (!view) return;
    view.users++;
    this.#expiry ??= setTimeout(() => {
      this.#expiry = undefined;
      this.#keep(undefined);
    }, VIEW_KEPT_MS).unref();
  }

  async #refresh(toEnd: boolean, latest: boolean): Promise<View> {
    const { refreshes, reusesSnapshots } = this.#options;
    const watch = this.head.stamp === refreshes?.timeline ? refreshes.watch : undefined;
    let snapshot = await (watch ?? this.#storage).snapshot({ cached: !latest && reusesSnapshots });
    try {
      if (watch?.hasMoved(snapshot)) {
        this.#skipTo(snapshot);
        this.watermark = snapshot.watermark;
      }
      for (;;) {
        this.#trimTo(snapshot);
        const trouble = await this.#follow(toEnd, snapshot.watermark);
        if (!trouble && this.#isRecentEnough(snapshot)) {
          if (!this.#overflow || this.#overflow.floor >= this.#storedThrough) break;
          // An overflow cannot let go of only its oldest changes.
          this.#skipTo(snapshot);
          continue;
        }
        // We may have slept while that part of the log was retired, or have read of a load or a large undo
        // that ended after the snapshot was taken. Either way a newer one mends it.
        const stale = snapshot;
        snapshot = await this.#storage.snapshot();
        stale.release();
        if (!this.#isRecentEnough(snapshot))
          throw damaged("The store's data lacks an unlogged load, or what a large undo lies over.");
        if (!trouble) continue;
        if (snapshot.watermark <= this.head.position) throw asDamage(trouble);
        this.#skipTo(snapshot);
      }
      this.#trimTo(snapshot);
    } catch (error) {
      snapshot.release();
      // A store that was replaced looks damaged. Its log can tell, and then throws that instead.
      if (isStillOpenError(error, "DAMAGED")) await this.#log.bases();
      throw error;
    }
    this.#dataSets ??= new Map(this.catalog.list().map((each) => [each.origin ?? each.id, each]));
    const cleared = this.buffer.changes.clearedThrough(this.head.position);
    this.#undos = this.#undos.filter(({ position }) => position > snapshot.watermark);
    const undone = this.#undos.reduce((below, undo) => undo.over(below), snapshot);
    const records = without(this.#overflow?.over(undone) ?? undone, cleared);
    const view = new View(
      records,
      this.buffer,
      this.head,
      this.#dataSets,
      records === snapshot ? () => this.#options.stateOf(snapshot) : undefined,
      this.#options.failed,
    );
    view.undo = this.#undos[0];
    return view;
  }

  #isRecentEnough({ revision, watermark }: StorageSnapshot): boolean {
    return revision >= this.#loadedRevision && watermark >= this.#storedThrough;
  }

  /** Lets go of what storage has. Running transactions need the log that storage is ahead by. */
  #trimTo(snapshot: StorageSnapshot): void {
    const { watermark } = snapshot;
    if (watermark < this.watermark) throw damaged("The store's data has gone back in time.");
    if (watermark > this.head.position) {
      if (this.attempts.size > 0) return;
      this.#skipTo(snapshot);
    }
    this.watermark = watermark;
    if (watermark >= this.buffer.floor) this.#dropOverflow();
    if (watermark > this.buffer.floor) this.buffer.trim(watermark, this.#oldestBasis());
  }

  /** Reads the log. Returns what stopped it short, if starting from storage might mend that. */
  async #follow(toEnd: boolean, watermark: number): Promise<Error | undefined> {
    const tooFarBehind = (): Error => damaged(`The log ends before position ${watermark}.`);
    let yieldAt = this.buffer.bytes + BYTES_BETWEEN_YIELDS;
    try {
      for await (const batches of this.#log.read(toEnd || watermark > this.head.position)) {
        const full = this.buffer.bytes > SIZES.bufferOverflowBytes;
        for (const batch of batches) this.#apply(batch);
        if (full && watermark > this.head.position) break;
        if (full) await this.#spill();
        if (this.buffer.bytes < yieldAt) continue;
        yieldAt = this.buffer.bytes + BYTES_BETWEEN_YIELDS;
        if (toEnd) await setImmediate();
      }
    } catch (error) {
      if (isStillOpenError(error, "RETIRED", "DAMAGED", "FOREIGN_HISTORY")) return error;
      throw error;
    }
    return watermark > this.head.position ? tooFarBehind() : undefined;
  }

  #apply(batch: FramedBatch): void {
    for (const commit of batch.outline()) {
      this.catalog.apply(commit);
      for (const event of commit.events) {
        if (event.type === "request") this.#requested(commit.position);
        else this.#dataSets = undefined;
        if (event.type !== "load") continue;
        this.#loadedRevision = event.revision;
        this.lastLoad = commit.position;
      }
    }
    const undo = LargeUndo.in(batch, this.#options.pieces);
    if (undo) {
      this.#undos.push(undo);
      this.#storedThrough = Math.max(this.#storedThrough, undo.after);
    }
    this.buffer.add(batch);
    this.head = batch.end;
  }

  #requested(position: number): void {
    this.#log.renewTieUps();
    this.lastRequest = position;
    this.onRequest?.();
  }

  #skipTo(snapshot: StorageSnapshot): void {
    const { point, dataSets, loading } = this.#options.stateOf(snapshot);
    this.head = point;
    this.catalog = new Catalog(dataSets, loading);
    if (dataSets.some(({ origin }) => origin !== undefined)) this.lastLoad = point.position;
    this.#dropOverflow();
    this.#undos = [];
    this.buffer = new ChangeBuffer(point.position);
    this.#dataSets = undefined;
    this.#log.seek(point);
    // A backup's request may lie in what was skipped.
    this.#log.renewTieUps();
  }

  async #spill(): Promise<void> {
    this.#overflow ??= new Overflow(this.buffer.floor);
    const { changes } = this.buffer;
    const last = await LastChanges.of(changes, this.head.position);
    await this.#overflow.add([...changes.cleared], entriesIn(await last.block()));
    this.buffer.trim(this.head.position, this.#oldestBasis());
  }

  #dropOverflow(): void {
    this.#overflow?.release();
    this.#overflow = undefined;
  }

  #oldestBasis(): number {
    let oldest = Number.POSITIVE_INFINITY;
    for (const { basis } of this.attempts) oldest = Math.min(oldest, basis);
    return oldest;
  }
}

function asDamage(trouble: Error): Error {
  if (isStillOpenError(trouble, "DAMAGED")) return trouble;
  return damaged(`The store's data and its log do not meet. ${trouble.message}`, {
    cause: trouble,
    hint: "One of them may be an old copy. Put the right one back, or restore from a backup.",
  });
}
