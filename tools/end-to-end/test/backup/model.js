import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect } from "vitest";
import { openSpec } from "../../harness/locations.js";
import { closing } from "../../harness/scratch.js";

/** Written and then deleted, this fills a generation of the log. */
const BALLAST = "ballast ".repeat(9 * 2 ** 16);

/** A store, and a record of what it held at each position that owes nothing to its log. */
export class Model {
  /** `{ position, time, contents }`, oldest first. Contents are by data set name, then key. */
  states = [{ position: 0, time: 0, contents: {} }];
  #serial = 0;

  static open(data, options) {
    return Object.assign(new Model(), { spec: { data, ...options } }).reopen();
  }

  /** A model of a restore or a copy of this store. */
  branch(data, position = this.position) {
    const states = this.states.filter((state) => state.position <= position);
    return Object.assign(new Model(), { spec: { data }, states }).reopen();
  }

  get position() {
    return this.states.at(-1).position;
  }

  get contents() {
    return this.states.at(-1).contents;
  }

  get location() {
    return local(this.spec.data);
  }

  async reopen() {
    await this.store?.close();
    this.store = closing(await openSpec(this.spec));
    return this;
  }

  async create(name) {
    if (this.contents[name]) return;
    await this.store.dataSet(name);
    const { position } = await this.store.transaction(() => {});
    this.states.push({ position, contents: { ...this.contents, [name]: {} } });
  }

  async drop(name) {
    const { [name]: _, ...contents } = this.contents;
    this.states.push({ ...(await this.store.dropDataSet(name)), contents });
  }

  /** One commit, in which an undefined value deletes. `store` may be another handle. */
  async write(name, changes, store = this.store) {
    await this.create(name);
    const set = await store.dataSet(name);
    const records = { ...this.contents[name], ...changes };
    const { position, time } = await store.transaction((tx) => {
      for (const [key, value] of Object.entries(changes)) {
        if (value === undefined) tx.delete(set, key);
        else tx.put(set, key, value);
      }
    });
    for (const key of Object.keys(changes)) if (records[key] === undefined) delete records[key];
    this.states.push({ position, time, contents: { ...this.contents, [name]: records } });
    return { position, time };
  }

  /** Commits that each leave a state which no other position, and no other store, has. */
  async advance(count = 3, store = this.store) {
    for (let made = 0; made < count; made++) {
      const value = `${this.spec.data} ${++this.#serial}`;
      await this.write("notes", { [`key-${this.#serial % 5}`]: value }, store);
    }
    return this.states.at(-1);
  }

  /** Makes the store retire all the log so far that it is not bound to keep. */
  async wearOutLog() {
    await this.write("notes", { ballast: BALLAST });
    await this.write("notes", { ballast: undefined });
    await this.advance(1);
    await this.reopen();
  }

  /** The first position that the store's log still has. */
  async logStart() {
    const sink = await local(this.spec.logs ?? this.spec.data).openLogSink();
    const bases = (await sink.list()).map(({ base }) => base);
    await sink.close();
    return Math.min(...bases);
  }

  /** Asserts that the store at a path or a driver holds exactly what this one held at a position. */
  async expectAt(data, position = this.position, options = {}) {
    const { contents } = this.states.findLast((state) => state.position <= position);
    const store = await openStore(typeof data === "string" ? local(data) : data, {
      readOnly: true,
      ...options,
    });
    try {
      const found = {};
      for (const { name, count } of await store.listDataSets()) {
        found[name] = {};
        for await (const { key, value } of (await store.dataSet(name)).scan()) {
          found[name][key] = value;
        }
        expect(Object.keys(found[name])).toHaveLength(count);
      }
      expect(found, `at position ${position}`).toEqual(contents);
    } finally {
      await store.close();
    }
  }
}
