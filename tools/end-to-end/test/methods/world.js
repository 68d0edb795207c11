import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { backup, openRepository, restore } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect } from "vitest";
import { closing, scratch } from "../../harness/scratch.js";
import { PLAIN } from "../backup/scene.js";
import { closeLater, contentsOf, namesIn } from "../cloud/bucket.ts";

export { atStep, failure, PLAIN } from "../backup/scene.js";
export const run = promisify(execFile);

/** The memory driver runs the same code as S3 and Azure. */
export const KINDS = ["folder", "memory"];

export function placesOf(kind) {
  const path = scratch();
  return (name) => (kind === "folder" ? local(path(name)) : memory(name));
}

export const entriesOf = (records) =>
  Object.entries(records).map(([key, value]) => ({ key, value }));

/** `count` records whose keys sort as their numbers do. */
export function recordsOf(count, valueAt = (index) => `value ${index}`) {
  return Object.fromEntries(
    Array.from({ length: count }, (_, index) => [keyOf(index), valueAt(index)]),
  );
}
export const keyOf = (index) => `k${String(index).padStart(6, "0")}`;

/** Everything in an open store, by data set. One that is recovery-pending is "pending". */
export async function readAll(store) {
  const found = {};
  for (const { name, count, pending } of await store.listDataSets()) {
    found[name] = pending ? "pending" : await contentsOf(store, name);
    if (!pending) expect(Object.keys(found[name])).toHaveLength(count);
  }
  return found;
}

export async function readAt(location, options) {
  const store = await openStore(location, { ...PLAIN, readOnly: true, ...options });
  return readAll(store).finally(() => store.close());
}

/** What another tool would do: `cp -r` for folders, and object by object for the rest. */
export async function copyPlace(from, to, { withLogs = true } = {}) {
  if (!from.remote) {
    await run("cp", ["-r", from.location, to.location]);
    if (!withLogs) await run("rm", ["-rf", `${to.location}/log`]);
    return;
  }
  for (const name of await namesIn(from)) {
    const bytes = (withLogs || !name.startsWith("log/")) && (await from.objects.read(name, {}));
    if (bytes) await to.objects.create(name, bytes, {});
  }
}

/** A store on any driver, a repository, and a record of what the store held at each position. */
export class World {
  /** `{ position, contents }`, oldest first. Contents are by data set name, then key. */
  states = [{ position: 0, contents: {} }];

  /** `place` makes a new location from a name. */
  static async open(place, repositoryAt = memory("repository")) {
    const world = Object.assign(new World(), { place, location: place("store"), repositoryAt });
    world.repository = await openRepository(repositoryAt, PLAIN);
    return world.reopen();
  }

  get position() {
    return this.states.at(-1).position;
  }

  get contents() {
    return this.states.at(-1).contents;
  }

  at(position) {
    return this.states.findLast((state) => state.position <= position).contents;
  }

  /** Closing writes back, and retires what log it can. */
  async reopen() {
    if (this.store) await closeLater(this.store);
    this.store = closing(await openStore(this.location, PLAIN));
    return this;
  }

  /** Goes on as the store that was restored or recovered to a position. */
  async become(location, position) {
    this.states = this.states.filter((state) => state.position <= position);
    this.states.push({ position, contents: this.contents });
    this.location = location;
    await this.reopen();
  }

  /** Notes a commit. Undefined drops the data set. */
  note({ position }, name, records) {
    const { [name]: _, ...others } = this.contents;
    this.states.push({ position, contents: records ? { ...others, [name]: records } : others });
    return position;
  }

  /** One commit, in which an undefined value deletes. Returns its position. */
  async write(name, changes) {
    const set = await this.store.dataSet(name);
    if (!this.contents[name]) this.note({ position: set.id }, name, {});
    const records = { ...this.contents[name], ...changes };
    const committed = await this.store.transaction((tx) => {
      for (const [key, value] of Object.entries(changes)) {
        if (value === undefined) tx.delete(set, key);
        else tx.put(set, key, value);
      }
    });
    for (const key of Object.keys(changes)) if (records[key] === undefined) delete records[key];
    return this.note(committed, name, records);
  }

  async drop(name) {
    return this.note(await this.store.dropDataSet(name), name, undefined);
  }

  async load(name, records, options) {
    const loaded = await this.store.loadUnlogged(name, entriesOf(records), options);
    return this.note(loaded, name, records);
  }

  /** Makes the store retire all the log so far that it is not bound to keep. */
  async wearOutLog() {
    const ballast = this.location.remote ? "small" : "ballast ".repeat(9 * 2 ** 16);
    for (const value of [ballast, undefined, 1, undefined])
      await this.write("ballast", { ballast: value });
    await this.reopen();
  }

  backUp(options, repository = this.repository) {
    return backup(this.store, repository, options);
  }

  async expectRestore(position, options = { position }, repository = this.repository) {
    const target = memory("restored");
    const result = await restore(repository, target, { ...PLAIN, ...options });
    expect(result.position).toBe(position);
    expect(await readAt(target)).toEqual(this.at(position));
    return result;
  }

  /** Deletes the repository's objects under a prefix. */
  async lose(prefix) {
    const names = await namesIn(this.repositoryAt, prefix);
    expect(names).not.toEqual([]);
    await this.repositoryAt.objects.delete(names, {});
  }
}
