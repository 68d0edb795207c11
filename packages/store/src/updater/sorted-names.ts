import { createRequire } from "node:module";
import { byteString, type KeyRange } from "@stillopen/core/internal";
import type sortedBtree from "sorted-btree";

// Node and Bun disagree on what importing this CommonJS module gives, and agree on requiring it.
const { default: BTree, simpleComparator }: typeof sortedBtree = createRequire(import.meta.url)(
  "sorted-btree",
);

/** A set of `byteString(address)`, in order. */
export class SortedNames {
  readonly #tree = new BTree<string, undefined>(undefined, simpleComparator);

  add(name: string): void {
    this.#tree.set(name, undefined);
  }

  /** The set may grow meanwhile. */
  *within(range: KeyRange, reverse: boolean): Generator<string> {
    const [start, end, tree] = [byteString(range.start), byteString(range.end), this.#tree];
    let name = reverse ? tree.nextLowerKey(end) : tree.getPairOrNextHigher(start)?.[0];
    while (name !== undefined && name >= start && name < end) {
      yield name;
      name = reverse ? tree.nextLowerKey(name) : tree.nextHigherKey(name);
    }
  }
}
