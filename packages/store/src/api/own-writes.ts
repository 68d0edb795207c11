import type { KeyRange, StorageWrite } from "@stillopen/core";
import { SortedNames } from "../updater/sorted-names.js";

interface Version {
  readonly write: StorageWrite;
  readonly serial: number;
  readonly older: Version | undefined;
}

/** A transaction's writes in order, so that a scan can leave out those that are made while it runs. */
export class OwnWrites {
  readonly #newest = new Map<string, Version>();
  readonly #sorted = new SortedNames();
  #count = 0;

  constructor(writes: ReadonlyMap<string, StorageWrite>) {
    for (const [name, write] of writes) this.add(name, write);
  }

  add(name: string, write: StorageWrite): void {
    this.#sorted.add(name);
    this.#newest.set(name, { write, serial: ++this.#count, older: this.#newest.get(name) });
  }

  /** Gives the writes so far, a range at a time. */
  freeze(reverse: boolean): (range: KeyRange) => Iterable<StorageWrite> {
    const count = this.#count;
    return (range) => this.#within(range, count, reverse);
  }

  *#within(range: KeyRange, count: number, reverse: boolean): Generator<StorageWrite> {
    for (const name of this.#sorted.within(range, reverse)) {
      let version = this.#newest.get(name);
      while (version && version.serial > count) version = version.older;
      if (version) yield version.write;
    }
  }
}
