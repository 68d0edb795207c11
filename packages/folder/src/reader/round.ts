import { setImmediate, setTimeout } from "node:timers/promises";
import { inOrder } from "@stillopen/core/internal";
import { foldersAbove, type Path, TOP } from "../paths.js";
import type { Spool } from "../spool.js";
import { Draft } from "./draft.js";
import { Interval } from "./interval.js";
import type { Inventory } from "./inventory.js";
import type { Keeper, Pass, Steps, Walker } from "./walker.js";

/** Events wait no longer than this to be read. */
const TURN_MS = 10;
/** A look takes in the events that came during it so many times, since a busy app's never end. */
const CATCH_UPS = 3;

/** The looks that lead to one commit. It holds the folder's lock from its start to its end. */
export class Round {
  readonly draft: Draft;
  /** What the next round has to visit, whether or not an event tells of it. */
  readonly leftOver = new Set<Path>();
  readonly #walker: Walker;
  readonly #inventory: Inventory;
  readonly #position: number;
  readonly #inOrder = inOrder();
  #interval: Interval | undefined;
  #failure: unknown;

  constructor(walker: Walker, inventory: Inventory, spool: Spool) {
    this.#walker = walker;
    this.#inventory = inventory;
    this.#position = inventory.position + 1;
    this.draft = new Draft(spool);
  }

  walkAll(): Promise<void> {
    return this.#run(this.#walker.visit(TOP, this.#passOf(), "all"));
  }

  /** Visits these paths, and the folders that they lie in. */
  async visit(paths: Iterable<Path>, keeper?: Keeper): Promise<void> {
    const all = new Set([...paths].flatMap((path) => [...foldersAbove(path), path]));
    for (const path of [...all].sort())
      if (this.#walker.canReach(path))
        await this.#run(this.#walker.visit(path, this.#passOf(keeper), "self"));
  }

  /** Takes in what has come and gone, without looking at every file. */
  async catchUp(): Promise<void> {
    const leftOver = [...this.leftOver];
    this.leftOver.clear();
    await this.visit(leftOver);
    const { watcher } = this.#walker;
    if (!watcher?.isComplete) return this.#listChangedFolders();
    for (let times = 0; times < CATCH_UPS; times++) {
      await watcher.flush();
      const events = watcher.take();
      if (events.size === 0) return;
      await this.visit(events.keys());
    }
  }

  /** From now on, new files are read as soon as they come, and nothing is removed. */
  startInterval(): void {
    const interval = new Interval(this.#walker, this.#inventory);
    const { watcher } = this.#walker;
    this.#interval = interval;
    if (!watcher) return;
    let isDue = false;
    watcher.onEvent = (path, isWrite) => {
      interval.noteEvent(path, isWrite);
      if (isDue) return;
      isDue = true;
      this.#inOrder(async () => {
        await setImmediate();
        isDue = false;
        if (this.#interval === interval) await this.#takeEvents(interval);
      }).catch((error) => (this.#failure = error));
    };
  }

  /** True if the inventory has every file that existed at any moment of the interval. */
  async endInterval(): Promise<boolean> {
    const [interval, { watcher }] = [this.#interval, this.#walker];
    if (!interval) return false;
    await watcher?.flush();
    // What is written later still tells a new file from a renamed one.
    if (watcher) watcher.onEvent = (path, isWrite) => isWrite && interval.noteEvent(path, true);
    const wasWatched = watcher?.isComplete === true;
    await this.#inOrder(() =>
      wasWatched ? this.#takeEvents(interval) : this.#listChangedFolders(interval),
    );
    await watcher?.flush();
    await this.stop();
    for (const path of interval.kept) this.leftOver.add(path);
    if (this.#failure) throw this.#failure;
    return interval.isSure && !(wasWatched && (watcher.hasOverflowed || !watcher.isComplete));
  }

  /**
   * Waits for the files that have just changed to stand still, and reads again those that have not.
   * With `keeps`, one that goes meanwhile stays as it was read. Returns false if it had not been read.
   */
  async settle(tries: number, keeps: boolean): Promise<boolean> {
    const { unsettled } = this.#walker;
    let isWhole = true;
    const gone = (path: Path): void => {
      this.leftOver.add(path);
      // One that was gone when the interval ended has been judged there.
      if (unsettled.get(path)?.isRead) return void unsettled.delete(path);
      isWhole &&= wasGone.has(path);
      this.giveUp(path, false);
    };
    const wasGone = new Set(this.leftOver);
    const pass = this.#passOf(keeps ? { gone, unwatchedChange() {} } : undefined);
    for (let left = tries; left > 0 && unsettled.size > 0; left--) {
      for (const [path, { dueAt }] of [...unsettled].sort(([, a], [, b]) => a.dueAt - b.dueAt)) {
        if (dueAt > performance.now()) await setTimeout(dueAt - performance.now());
        await this.#run(this.#walker.check(path, pass));
      }
    }
    return isWhole;
  }

  /** For a file that does not stand still. Its last sound version stays, if it has one and `drops` is false. */
  giveUp(path: Path, drops: boolean): void {
    const inventory = this.#inventory;
    const saved = inventory.unsaved.has(path) ? inventory.unsaved.get(path) : inventory.get(path);
    this.#walker.unsettled.delete(path);
    this.leftOver.add(path);
    if (!saved || (saved.signature && !drops)) inventory.set(path, saved);
    else for (const _ of this.#walker.remove(path, this.#passOf()));
  }

  /** Resolves once nothing is being read in the background. */
  async stop(): Promise<void> {
    if (this.#walker.watcher) this.#walker.watcher.onEvent = undefined;
    this.#interval = undefined;
    await this.#inOrder(async () => {});
  }

  async #takeEvents(interval: Interval): Promise<void> {
    interval.events = this.#walker.watcher?.take() ?? new Map();
    await this.visit(interval.events.keys(), interval);
  }

  async #listChangedFolders(keeper?: Keeper): Promise<void> {
    const walker = this.#walker;
    for (const folder of walker.folders.sort())
      if (walker.canReach(folder))
        await this.#run(walker.visit(folder, this.#passOf(keeper), "changed"));
    if (keeper) await this.visit(walker.unsettled.keys(), keeper);
  }

  #passOf(keeper?: Keeper): Pass {
    return { position: this.#position, keeper };
  }

  async #run(steps: Steps): Promise<void> {
    let turnAt = performance.now() + TURN_MS;
    for (const found of steps) {
      if (found?.bytes) this.draft.add(found.address, found.bytes);
      if (performance.now() < turnAt) continue;
      await setImmediate();
      turnAt = performance.now() + TURN_MS;
    }
  }
}
