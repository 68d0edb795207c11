import { byteString, type KeyRange, type StorageWrite } from "@stillopen/core";
import sortedBtree from "sorted-btree";

const { default: BTree, simpleComparator } = sortedBtree;

export class Version implements StorageWrite {
  readonly position: number;
  readonly write: StorageWrite;
  readonly older: Version | undefined;

  constructor(position: number, write: StorageWrite, older: Version | undefined) {
    this.position = position;
    this.write = write;
    this.older = older;
  }

  get key(): Uint8Array {
    return this.write.key;
  }

  get value(): Uint8Array | undefined {
    return this.write.value;
  }
}

/** Changes that lie over storage, each kept with its position. Records go by `byteString(key)`. */
export class Versions {
  readonly #newest = new Map<string, Version>();
  // Most buffers are never scanned, so names are sorted only from the first scan on.
  #sorted: InstanceType<typeof BTree<string, undefined>> | undefined;

  /** In order of position. */
  add(name: string, write: StorageWrite, position: number): void {
    const older = this.#newest.get(name);
    if (!older) this.#sorted?.set(name, undefined);
    this.#newest.set(name, new Version(position, write, older));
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
    if (!this.#sorted) {
      this.#sorted = new BTree<string, undefined>(undefined, simpleComparator);
      for (const name of this.names()) this.#sorted.set(name, undefined);
    }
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
