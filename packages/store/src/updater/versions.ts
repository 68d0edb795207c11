import { byteString, type KeyRange } from "@stillopen/core";
import sortedBtree from "sorted-btree";

const { default: BTree, simpleComparator } = sortedBtree;

export interface Version {
  readonly position: number;
  readonly key: Uint8Array;
  /** Undefined for a deletion. */
  readonly value: Uint8Array | undefined;
  readonly older: Version | undefined;
}

/** Changes that lie over storage, each kept with its position. Records go by `byteString(key)`. */
export class Versions {
  readonly #newest = new Map<string, Version>();
  // Most buffers are never scanned, so names are sorted only on demand.
  readonly #sorted = new BTree<string, undefined>(undefined, simpleComparator);
  #unsorted: string[] = [];

  /** In order of position. */
  add(name: string, key: Uint8Array, value: Uint8Array | undefined, position: number): void {
    const older = this.#newest.get(name);
    if (!older) this.#unsorted.push(name);
    this.#newest.set(name, { position, key, value, older });
  }

  /** The record's last change up to a position. */
  at(name: string, position = Number.POSITIVE_INFINITY): Version | undefined {
    let version = this.#newest.get(name);
    while (version && version.position > position) version = version.older;
    return version;
  }

  newest(): Iterable<Version> {
    return this.#newest.values();
  }

  names(): Iterable<string> {
    return this.#newest.keys();
  }

  /** The last change up to a position of each record in a range. It may grow meanwhile. */
  *within(range: KeyRange, position: number, reverse = false): Generator<Version> {
    for (const name of this.#unsorted) this.#sorted.set(name, undefined);
    this.#unsorted = [];
    const start = byteString(range.start);
    const end = byteString(range.end);
    const sorted = this.#sorted;
    let name = reverse ? sorted.nextLowerKey(end) : sorted.getPairOrNextHigher(start)?.[0];
    while (name !== undefined && name >= start && name < end) {
      const version = this.at(name, position);
      if (version) yield version;
      name = reverse ? sorted.nextLowerKey(name) : sorted.nextHigherKey(name);
    }
  }
}
