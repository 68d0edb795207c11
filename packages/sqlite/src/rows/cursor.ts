import { type BtreePage, brokenPage, type Rowid } from "./btree-page.js";
import type { Snapshot } from "./snapshot.js";

/** SQLite's own limit. */
export const DEEPEST_TREE = 20;

/** A row as it is stored. A WITHOUT ROWID table's has no rowid. */
export interface StoredRow {
  readonly rowid: Rowid | undefined;
  readonly record: Buffer;
}

/** Told of each page that points to others. */
export type OnLinks = (page: number, links: readonly number[]) => void;

interface Frame {
  readonly page: BtreePage;
  /** In an interior page of an index, children and rows take turns. */
  at: number;
  readonly end: number;
  /** The rowids under this page are above `low`, and at most `high`. */
  readonly low: Rowid | undefined;
  readonly high: Rowid | undefined;
}

/** Walks a b-tree in order. It stands on a row, or on a subtree that can be entered or passed over. */
export class Cursor {
  /** The root of the subtree that it stands on, or 0. */
  subtree: number;
  /** The page of the row that it stands on. With no subtree either, it is at the end. */
  page: BtreePage | undefined;
  cell = 0;
  readonly #snapshot: Snapshot;
  readonly #onLinks: OnLinks | undefined;
  readonly #stack: Frame[] = [];
  #entered = 0;
  #leafDepth: number | undefined;
  #row: StoredRow | undefined;

  /** A root of 0 is a tree that does not exist. */
  constructor(snapshot: Snapshot, root: number, onLinks?: OnLinks) {
    this.#snapshot = snapshot;
    this.#onLinks = onLinks;
    this.subtree = root;
  }

  /** For a subtree of a table with rowids: a rowid that all of its own are above. */
  get floor(): Rowid | undefined {
    const frame = this.#stack.at(-1);
    return frame?.page.rowids[frame.at - 1] ?? frame?.low;
  }

  peekSubtree(): BtreePage | undefined {
    return this.#snapshot.peekTree(this.subtree);
  }

  loadSubtree(): Promise<BtreePage> {
    return this.#snapshot.tree(this.subtree);
  }

  /** Takes the page of the subtree that it stands on. */
  enter(page: BtreePage): void {
    const parent = this.#stack.at(-1);
    const [low, high] = [this.floor, parent?.page.rowids[parent.at] ?? parent?.high];
    const [first, last] = [page.rowids[0], page.rowids.at(-1)];
    if (page.isLeaf) this.#leafDepth ??= this.#stack.length;
    const isMisplaced =
      (parent && (parent.page.isTable !== page.isTable || page.count === 0)) ||
      (this.#leafDepth !== undefined && page.isLeaf !== (this.#stack.length === this.#leafDepth)) ||
      (first !== undefined && low !== undefined && first <= low) ||
      (last !== undefined && high !== undefined && last > high);
    if (isMisplaced) throw brokenPage(page.number, "does not belong where its b-tree has it");
    if (this.#stack.length >= DEEPEST_TREE || ++this.#entered > this.#snapshot.lastPage)
      throw brokenPage(page.number, "is part of a b-tree that runs in a circle");
    this.#onLinks?.(page.number, page.links());
    const end = page.isLeaf ? page.count : page.count + 1 + (page.isTable ? 0 : page.count);
    this.#stack.push({ page, at: -1, end, low, high });
    this.next();
  }

  /**
   * Both stand on a row or a subtree that is unchanged. This passes over it, and over a subtree's next siblings
   * while the same holds of them. That is most of a small commit's comparison, so it has a loop of its own.
   */
  passShared(other: Cursor, isDirty: (page: number) => boolean): void {
    const [own, theirs] = [this.#stack.at(-1), other.#stack.at(-1)];
    if (this.subtree && own?.page.isTable && theirs?.page.isTable) {
      const [children, otherChildren] = [own.page.children, theirs.page.children];
      const most = Math.min(own.end - own.at, theirs.end - theirs.at) - 1;
      let passed = 0;
      for (; passed < most; passed++) {
        const child = children[own.at + passed + 1] as number;
        if (child !== otherChildren[theirs.at + passed + 1] || isDirty(child)) break;
      }
      own.at += passed;
      theirs.at += passed;
    }
    this.next();
    other.next();
  }

  /** Passes over the row or the subtree that it stands on. */
  next(): void {
    this.#row = undefined;
    this.page = undefined;
    this.subtree = 0;
    let frame = this.#stack.at(-1);
    while (frame && ++frame.at >= frame.end) {
      this.#stack.pop();
      frame = this.#stack.at(-1);
    }
    if (!frame) return;
    const { page, at } = frame;
    if (page.isLeaf || (!page.isTable && at % 2 === 1)) {
      this.page = page;
      this.cell = page.isLeaf ? at : at >> 1;
      return;
    }
    this.subtree = page.children[page.isTable ? at : at >> 1] as number;
    if (this.subtree < 2) throw brokenPage(page.number, "points to no page");
  }

  /** The row that it stands on. Undefined if that needs its overflow pages read. */
  peekRow(): StoredRow | undefined {
    const page = this.page as BtreePage;
    if (!this.#row && page.overflowOf(this.cell) === 0)
      this.#row = { rowid: page.rowids[this.cell], record: page.localPayload(this.cell) };
    return this.#row;
  }

  async loadRow(): Promise<StoredRow> {
    const page = this.page as BtreePage;
    const parts = [page.localPayload(this.cell)];
    let previous: number | undefined;
    for await (const { number, part } of this.#snapshot.chain(page, this.cell)) {
      if (previous !== undefined) this.#onLinks?.(previous, [number]);
      previous = number;
      parts.push(part);
    }
    this.#row = { rowid: page.rowids[this.cell], record: Buffer.concat(parts) };
    return this.#row;
  }
}

/** Every row of a b-tree, in order. */
export async function* rowsOf(
  snapshot: Snapshot,
  root: number,
  onLinks?: OnLinks,
): AsyncGenerator<StoredRow> {
  for (const cursor = new Cursor(snapshot, root, onLinks); cursor.subtree || cursor.page; ) {
    if (cursor.subtree) cursor.enter(await cursor.loadSubtree());
    else {
      yield cursor.peekRow() ?? (await cursor.loadRow());
      cursor.next();
    }
  }
}
