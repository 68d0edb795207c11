import { Search, type TreePage } from "./page.js";
import type { Tree, Version } from "./version.js";

interface Step {
  readonly branch: TreePage;
  index: number;
}

/**
 * A place among a tree's records, which may lie just before the first or just past the last. It is for
 * one synchronous piece of work, since its leaf is good only until another is read.
 */
export class Cursor {
  leaf: TreePage;
  index: number;
  readonly #version: Version;
  readonly #path: Step[] = [];
  readonly #checksBounds: boolean;

  /** Stands where a search for the key ends, in a tree that is not empty. It vouches for nothing yet. */
  constructor(version: Version, { root, depth }: Tree, key: Uint8Array, checksBounds: boolean) {
    this.#version = version;
    this.#checksBounds = checksBounds;
    const search = new Search(key);
    let number = root;
    for (let level = 1; level < depth; level++) {
      const branch = version.branch(number);
      const index = branch.childFor(search);
      this.#path.push({ branch, index });
      number = branch.childAt(index);
    }
    this.leaf = version.leaf(number);
    this.index = this.leaf.firstFrom(search);
  }

  /** Throws unless the leaf and the branches above it list all of their nodes, and agree on its keys. */
  checkPages(): void {
    const { leaf } = this;
    let isSound = leaf.isWhole;
    for (const { branch } of this.#path) isSound &&= branch.isWhole;
    if (isSound && this.#checksBounds) {
      const below = this.#path.findLast(({ index }) => index > 0);
      const above = this.#path.findLast(({ branch, index }) => index + 1 < branch.count);
      isSound =
        (!below || below.branch.compareAt(below.index, leaf.keyAt(0)) <= 0) &&
        (!above || above.branch.compareAt(above.index + 1, leaf.keyAt(leaf.count - 1)) > 0);
    }
    if (!isSound) throw this.#version.damage();
  }

  /** Goes to the next record or the one before, and checks any leaf that it enters. False at the tree's end. */
  step(by: 1 | -1): boolean {
    this.index += by;
    if (this.index >= 0 && this.index < this.leaf.count) return true;
    const path = this.#path;
    const level = path.findLastIndex(
      ({ branch, index }) => index + by >= 0 && index + by < branch.count,
    );
    let step = path[level];
    if (!step) return false;
    step.index += by;
    for (let below = level + 1; below < path.length; below++) {
      const branch = this.#version.branch(step.branch.childAt(step.index));
      step = { branch, index: by > 0 ? 0 : branch.count - 1 };
      path[below] = step;
    }
    this.leaf = this.#version.leaf(step.branch.childAt(step.index));
    this.index = by > 0 ? 0 : this.leaf.count - 1;
    this.checkPages();
    return true;
  }
}
