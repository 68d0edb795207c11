import { isStillOpenError } from "@stillopen/core";
import { type BtreePage, brokenPage, type Rowid, treeKindOf } from "./btree-page.js";
import { DEEPEST_TREE, type OnLinks, rowsOf } from "./cursor.js";
import type { Snapshot } from "./snapshot.js";

/**
 * Finds the paths from tables' roots to the pages that commits wrote. A page does not say whose it is, and
 * reading every table to learn that would download the database. So it tries the cheap ways first:
 *
 * 1. The parent that was last seen to point to the page, if it still does.
 * 2. For a page with rowids, a search of each table for one of them.
 * 3. For an index's page, the interior pages of the WITHOUT ROWID tables.
 * 4. For an overflow page, the rows of pages that were written too, and at last all the rows.
 *
 * Once 3 or 4 has read everything, `noteLinks` keeps the parents complete, so that is done only once.
 */
export class DirtyPages {
  #parents = new Uint32Array(0);
  #hasAllIndexPages = false;
  #hasAllPages = false;

  /** Has to be told of the links of every page that is new or changed in the later state. */
  readonly noteLinks: OnLinks = (page, links) => {
    const parents = this.#parents;
    for (const link of links) if (link < parents.length) parents[link] = page;
  };

  /** For when `noteLinks` may have missed a page, or the tables are others. */
  forget(): void {
    this.#hasAllIndexPages = false;
    this.#hasAllPages = false;
  }

  makeRoomFor(lastPage: number): void {
    if (lastPage < this.#parents.length) return;
    const parents = new Uint32Array(Math.ceil(lastPage * 1.25) + 1);
    parents.set(this.#parents);
    this.#parents = parents;
  }

  /** The written pages that these tables had in the earlier state, with all the pages that lead to them. */
  async find(
    earlier: Snapshot,
    roots: ReadonlySet<number>,
    written: ReadonlySet<number>,
  ): Promise<Set<number>> {
    const dirty = new Set<number>();
    const mark = async (number: number): Promise<boolean> => {
      const path = await this.#knownPath(earlier, roots, number);
      for (const each of path ?? []) dirty.add(each);
      return path !== undefined;
    };
    const unplaced = new Set<number>();
    for (const number of written) {
      if (!earlier.canHoldRows(number) || dirty.has(number) || (await mark(number))) continue;
      if (this.#hasAllPages || number === 1 || roots.size === 0) continue;
      const { image } = earlier.peek(number) ?? (await earlier.page(number));
      const kind = treeKindOf(image, number);
      if (kind === "table") await this.#searchTables(earlier, roots, number);
      else if (kind === "index") await this.#readIndexPages(earlier, roots);
      // An overflow page starts with the next one's number, which in a huge file can look like a type.
      const mayOverflow = image.readUInt32BE(0) <= earlier.lastPage;
      if (!(kind && (await mark(number))) && mayOverflow) unplaced.add(number);
    }
    if (unplaced.size === 0) return dirty;
    for (const number of await earlier.freeAmong(unplaced)) unplaced.delete(number);
    const markUnplaced = async (): Promise<void> => {
      // The end of a chain first, since its path has all the others.
      for (const number of [...unplaced].reverse())
        if (dirty.has(number) || (await mark(number))) unplaced.delete(number);
    };
    if (unplaced.size > 0) await this.#readChainsOf(earlier, dirty).then(markUnplaced);
    if (unplaced.size > 0) await this.#readAll(earlier, roots).then(markUnplaced);
    return dirty;
  }

  /** By the parents that were last seen. Each link is checked from the root down, since any may be stale. */
  async #knownPath(
    snapshot: Snapshot,
    roots: ReadonlySet<number>,
    number: number,
  ): Promise<number[] | undefined> {
    const climbed = new Set<number>();
    let root = number;
    for (; !roots.has(root); root = this.#parents[root] ?? 0) {
      if (root === 0 || climbed.has(root)) return undefined;
      climbed.add(root);
    }
    const path = [root, ...[...climbed].reverse()];
    for (let at = 1, isInChain = false; at < path.length; at++) {
      const [parent, child] = [path[at - 1], path[at]] as [number, number];
      if (isInChain) {
        if ((await snapshot.page(parent)).image.readUInt32BE(0) !== child) return undefined;
        continue;
      }
      const tree = snapshot.peekTree(parent) ?? (await snapshot.tree(parent));
      isInChain = !tree.children.includes(child);
      if (isInChain && !tree.links().includes(child)) return undefined;
    }
    return path;
  }

  async #searchTables(
    snapshot: Snapshot,
    roots: ReadonlySet<number>,
    number: number,
  ): Promise<void> {
    const page = await snapshot.tree(number).catch(async (error) => {
      if (!isStillOpenError(error, "DAMAGED")) throw error;
      // A free page can hold anything. If one of the tables has this page, reading them all throws.
      const isFree = (await snapshot.freeAmong(new Set([number]))).size > 0;
      if (!isFree) await this.#readAll(snapshot, roots);
    });
    // Only a root can be empty.
    const rowid = page?.rowids[0];
    if (rowid === undefined) return;
    for (const root of roots) {
      for (let [at, depth] = [root, 0]; ; depth++) {
        if (at === number) return;
        const tree = snapshot.peekTree(at) ?? (await snapshot.tree(at));
        if (tree.isLeaf || !tree.isTable) break;
        if (depth >= DEEPEST_TREE)
          throw brokenPage(at, "is part of a b-tree that runs in a circle");
        this.noteLinks(at, tree.children);
        at = childWith(tree, rowid);
      }
    }
  }

  async #readIndexPages(snapshot: Snapshot, roots: ReadonlySet<number>): Promise<void> {
    if (this.#hasAllIndexPages) return;
    for (const root of roots) {
      if ((await snapshot.tree(root)).isTable) continue;
      // All leaves are at one depth, so the first page of a level tells whether to read the others.
      for (
        let [level, depth] = [[root], 0];
        !(await snapshot.tree(level[0] as number)).isLeaf;
        depth++
      ) {
        const next: number[] = [];
        for (const number of level) {
          const { children } = await snapshot.tree(number);
          if (depth >= DEEPEST_TREE || next.push(...children) > snapshot.lastPage)
            throw brokenPage(number, "is part of a b-tree that runs in a circle");
          this.noteLinks(number, children);
        }
        level = next;
      }
    }
    this.#hasAllIndexPages = true;
  }

  async #readChainsOf(snapshot: Snapshot, pages: ReadonlySet<number>): Promise<void> {
    for (const number of pages) {
      const { image } = await snapshot.page(number);
      if (image.readUInt32BE(0) <= snapshot.lastPage || !treeKindOf(image, number)) continue;
      const tree = await snapshot.tree(number);
      if (tree.isTable && !tree.isLeaf) continue;
      for (let cell = 0; cell < tree.count; cell++) {
        if (tree.overflowOf(cell) === 0) continue;
        let previous = number;
        for await (const link of snapshot.chain(tree, cell)) {
          this.noteLinks(previous, [link.number]);
          previous = link.number;
        }
      }
    }
  }

  async #readAll(snapshot: Snapshot, roots: ReadonlySet<number>): Promise<void> {
    if (this.#hasAllPages) return;
    for (const root of roots) for await (const _ of rowsOf(snapshot, root, this.noteLinks));
    this.#hasAllIndexPages = true;
    this.#hasAllPages = true;
  }
}

function childWith({ rowids, children }: BtreePage, rowid: Rowid): number {
  const at = rowids.findIndex((highest) => rowid <= highest);
  return children.at(at) as number;
}
