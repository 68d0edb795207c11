import { nameOf, type Path, parentOf } from "../paths.js";
import type { Inventory } from "./inventory.js";
import { blockCountOf } from "./inventory.js";
import type { Keeper, Walker } from "./walker.js";
import type { Events } from "./watcher.js";

/**
 * The time between two looks, in which the databases' positions are taken. A row can refer to any file
 * that exists at that moment, so this finds out whether one may have come and gone without being read.
 */
export class Interval implements Keeper {
  /** The events that are being looked into. */
  events = new Map<Path, Events>();
  /** What has gone and was kept, for the next look to remove. */
  readonly kept = new Set<Path>();
  readonly #walker: Walker;
  readonly #inventory: Inventory;
  readonly #written = new Set<Path>();
  readonly #arrived = new Set<Path>();
  readonly #unread = new Map<Path, Events>();
  #isInDoubt = false;

  constructor(walker: Walker, inventory: Inventory) {
    this.#walker = walker;
    this.#inventory = inventory;
  }

  get isSure(): boolean {
    return (
      !this.#isInDoubt &&
      [...this.#unread].every(([path, events]) => this.#wasRenamed(path, events))
    );
  }

  noteEvent(path: Path, isWrite: boolean): void {
    if (isWrite) this.#written.add(path);
    else if (this.#inventory.get(path)?.value === undefined) this.#arrived.add(path);
  }

  unwatchedChange(): void {
    this.#isInDoubt = true;
  }

  gone(path: Path): void {
    const isKnown = this.#inventory.get(path)?.value !== undefined;
    const [events, unsettled] = [this.events.get(path), this.#walker.unsettled.get(path)];
    this.kept.add(path);
    // A folder's events about itself come with its own name, as if that were a file in it.
    if (!isKnown && !unsettled && !events?.isWritten && nameOf(path) === nameOf(parentOf(path)))
      return;
    const isAsRead =
      isKnown && unsettled?.isRead !== false && !events?.isWritten && (events?.moves ?? 0) <= 1;
    if (isAsRead) return;
    if (events) this.#unread.set(path, events);
    else if (isKnown || unsettled || !this.#walker.watcher?.isComplete) this.#isInDoubt = true;
  }

  /** Apps write under a temporary name, and rename. The new name then has contents, though nobody wrote to it. */
  #wasRenamed(path: Path, { next, isWritten }: Events): boolean {
    if (next === undefined || !(isWritten || this.#written.has(path))) return false;
    const item = this.#inventory.get(next);
    const hasContents =
      (item && blockCountOf(item) > 0) || this.#walker.unsettled.get(next)?.isRead === false;
    return this.#arrived.has(next) && !this.#written.has(next) && hasContents;
  }
}
