import { isStillOpenError, type Store, type Transaction } from "@stillopen/store";
import type { Update } from "../model/history.js";
import { type Change, type Read, readOfAll, readOfOne } from "../model/records.js";
import type { Moment } from "../model/times.js";
import { type Scene, SECRET } from "../scene.js";
import { Violation } from "../violation.js";
import { collect, dataSetOf, nameOf, SETS, type TextSet } from "./contents.js";
import { watchFor } from "./watching.js";

/** Few, so that transactions meet. */
const KEYS = Array.from({ length: 6 }, (_, index) => `${SECRET}-${index}`);

/** Makes random calls on one handle, and tells the history what it asked and what it was told. */
export class Client {
  readonly #scene: Scene;
  readonly #store: Store;
  readonly #sets = new Map<string, TextSet>();

  constructor(scene: Scene, store: Store) {
    this.#scene = scene;
    this.#store = store;
  }

  async act(): Promise<void> {
    const roll = this.#scene.random.next();
    try {
      if (roll < 0.38) await this.transact(true);
      else if (roll < 0.43) await this.#clear();
      else if (roll < 0.47) await watchFor(this.#scene, this.#store, await this.#set(SETS.main));
      else if (roll < 0.52) await this.#regret();
      else if (roll < 0.64) await this.#writeBlind();
      else if (roll < 0.74) await this.transact(false);
      else if (roll < 0.82) await this.#get();
      else if (roll < 0.86) await this.#scan();
      else if (roll < 0.92) await this.#mark();
      else if (roll < 0.94) await this.#load();
      else if (roll < 0.955) await this.#hold();
      else await this.#drop();
    } catch (error) {
      if (!isStillOpenError(error, "DATA_SET_NOT_FOUND")) throw error;
      this.#sets.delete(SETS.passing);
    }
  }

  async transact(writing: boolean): Promise<void> {
    const { history, random } = this.#scene;
    const sets = [await this.#set(SETS.main), await this.#anySet()];
    const receipts = await this.#set(SETS.receipts);
    const who = this.#scene.label(writing ? "transaction" : "reading transaction");
    const update = history.begin(who);
    const attempts: Read[][] = [];
    const callback = async (tx: Transaction): Promise<void> => {
      update.change = undefined;
      const reads: Read[] = [];
      attempts.push(reads);
      for (let left = random.integer(1, 3); left > 0; left--) {
        reads.push(await this.#read(tx, random.pick(sets)));
        if (random.chance(0.15)) await this.#scene.think(random.pick([0.1, 1]));
      }
      update.reads = reads;
      if (!writing) return void reads.push(await this.#readAll(tx, receipts));
      const writes = new Map<string, string | undefined>();
      const write = (set: TextSet, key: string, value: string | undefined): void => {
        if (value) tx.put(set, key, value);
        else tx.delete(set, key);
        writes.set(nameOf(set, key), value);
      };
      for (let left = random.integer(1, 2); left > 0; left--)
        write(random.pick(sets), random.pick(KEYS), this.#value());
      // Each attempt has its own, so a transaction that commits twice leaves one too many.
      const receipt = this.#scene.unique();
      reads.push(readOfOne(nameOf(receipts, receipt), await tx.get(receipts, receipt)));
      write(receipts, receipt, SECRET);
      update.receipt = nameOf(receipts, receipt);
      update.change = { writes };
    };
    const result = await this.#unlessRefused(update, this.#store.transaction(callback));
    const { position } = result;
    history.times.note(who, result);
    // No callback sees a mixed state, not even one that has to run again.
    for (const reads of attempts.slice(0, -1)) history.sawSince(who, update.after, reads);
    if (writing) history.acknowledge(update, position);
    else history.sawAt(who, "serializability", { position, least: update.after }, update.reads);
    this.#scene.count(writing ? "commit" : "read", `${who} at ${position}`);
  }

  async #read(tx: Transaction, set: TextSet): Promise<Read> {
    const { random } = this.#scene;
    const key = random.pick(KEYS);
    if (random.chance(0.7)) return readOfOne(nameOf(set, key), await tx.get(set, key));
    const [reverse, limit] = [random.chance(0.5), random.pick([1, 2, KEYS.length])];
    const found = await collect(set, tx.scan(set, { start: key, reverse, limit }), reverse);
    const read = { ...readOfAll(nameOf(set), found), start: nameOf(set, key) };
    // A scan that reaches its limit says nothing of what lies beyond.
    const last = [...found.keys()][limit - 1];
    return last ? { ...read, ...(reverse ? { start: last } : { end: `${last}\0` }) } : read;
  }

  async #readAll(tx: Transaction, set: TextSet): Promise<Read> {
    return readOfAll(nameOf(set), await collect(set, tx.scan(set)));
  }

  async #get(): Promise<void> {
    const { history, random } = this.#scene;
    const [set, key] = [await this.#anySet(), random.pick(KEYS)];
    const [who, first] = [this.#scene.label("get"), history.highest];
    history.sawSince(who, first, [readOfOne(nameOf(set, key), await set.get(key))]);
    this.#scene.count("read", who);
  }

  async #scan(): Promise<void> {
    const { history } = this.#scene;
    const set = await this.#anySet();
    const [who, first] = [this.#scene.label("scan"), history.highest];
    history.sawSince(who, first, [readOfAll(nameOf(set), await collect(set, set.scan()))]);
    this.#scene.count("read", who);
  }

  async #writeBlind(): Promise<void> {
    const [set, key, value] = [await this.#anySet(), this.#scene.random.pick(KEYS), this.#value()];
    const change = { writes: new Map([[nameOf(set, key), value]]) };
    await this.#commit("write", change, () => (value ? set.put(key, value) : set.delete(key)));
  }

  /** Changes a record that it has read, so that the model knows what an undo has to bring back. */
  async #regret(): Promise<void> {
    const { history, random } = this.#scene;
    const [set, key, after] = [await this.#set(SETS.main), random.pick(KEYS), this.#scene.unique()];
    const name = nameOf(set, key);
    let before: string | undefined;
    const mistake = await this.#commit("write", { writes: new Map([[name, after]]) }, (update) =>
      this.#store.transaction(async (tx) => {
        before = await tx.get(set, key);
        update.reads = [readOfOne(name, before)];
        tx.put(set, key, after);
      }),
    );
    if (random.chance(0.5)) await this.#scene.think();
    const who = this.#scene.label(`undo of ${mistake}`);
    const update = history.begin(who, { writes: new Map([[name, before]]) });
    update.reads = [readOfOne(name, after)];
    await this.#undo(update, mistake, "undo");
  }

  /** Reads the range first. If nothing came between that and the clear, it knows what an undo brings back. */
  async #clear(): Promise<void> {
    const { history, random } = this.#scene;
    const set = await this.#set(SETS.main);
    const range = {
      start: random.pick(KEYS.slice(0, 3)),
      end: random.pick([...KEYS.slice(3), "~"]),
    };
    const removes = { start: nameOf(set, range.start), end: nameOf(set, range.end) };
    const before = await this.#store.transaction((tx) => collect(set, tx.scan(set, range)));
    const update = history.begin(this.#scene.label("clear"), { removes, writes: new Map() });
    let isInPieces = false;
    const onProgress = async (): Promise<void> => {
      isInPieces = true;
      if (random.chance(0.3)) await this.#scene.think(0.3);
    };
    const { count, ...moment } = await this.#unlessRefused(
      update,
      set.clear(range, { onProgress }),
    );
    const { position } = moment;
    const nothing = [{ ...removes, found: new Map() }];
    if (count === 0) {
      history.refuse(update);
      return history.sawAt(
        update.who,
        "serializability",
        { position, least: update.after },
        nothing,
      );
    }
    history.times.note(update.who, moment);
    history.acknowledge(update, position);
    this.#scene.count(isInPieces ? "clear in pieces" : "clear", `${update.who} at ${position}`);
    if (position !== before.position + 1) return;
    if (count !== before.value.size)
      throw new Violation(
        "serializability",
        `${update.who} counted ${count} of ${before.value.size}.`,
      );
    if (random.chance(0.3)) return;
    const undo = history.begin(this.#scene.label(`undo of ${position}`), { writes: before.value });
    undo.reads = [...before.value.keys()].map((name) => readOfOne(name, undefined));
    await this.#undo(undo, position, "undo of a clear");
  }

  async #undo(update: Update, mistake: number, what: string): Promise<void> {
    const undone = await this.#unlessRefused(update, this.#store.undo(mistake)).catch((error) =>
      this.#scene.excuse(error, "RETIRED"),
    );
    if (!undone) return;
    this.#scene.history.acknowledge(update, undone.position ?? 0);
    this.#scene.count(what, `${update.who} at ${undone.position}`);
  }

  async #mark(): Promise<void> {
    const name = this.#scene.unique();
    const position = await this.#commit("mark", undefined, () => this.#store.mark(name));
    this.#scene.history.marks.set(name, position);
  }

  #drop(): Promise<number> {
    const change = { clears: `${SETS.passing}/`, writes: new Map() };
    return this.#commit("drop", change, () => this.#store.dropDataSet(SETS.passing));
  }

  async #load(): Promise<void> {
    const records = KEYS.slice(3).map((key) => ({ key, value: this.#scene.unique() }));
    const writes = new Map(records.map(({ key, value }) => [`${SETS.passing}/${key}`, value]));
    const change = { clears: `${SETS.passing}/`, writes };
    await this.#commit("load", change, () => this.#store.loadUnlogged(SETS.passing, records));
  }

  /** Nothing is copied. What counts is that all else goes on, or waits and then goes on. */
  async #hold(): Promise<void> {
    const who = this.#scene.label("hold");
    await this.#store.hold(() => this.#scene.think(2));
    this.#scene.count("hold", who);
  }

  async #commit(
    what: string,
    change: Change | undefined,
    call: (update: Update) => Promise<Moment>,
  ): Promise<number> {
    const { history } = this.#scene;
    const update = history.begin(this.#scene.label(what), change);
    const { position, time } = await this.#unlessRefused(update, call(update));
    history.times.note(update.who, { position, time });
    history.acknowledge(update, position);
    this.#scene.count(what === "load" ? what : "commit", `${update.who} at ${position}`);
    return position;
  }

  /** Any error but one says that nothing was committed. */
  #unlessRefused<T>(update: Update, result: Promise<T>): Promise<T> {
    return result.catch((error) => {
      if (!isStillOpenError(error, "COMMIT_UNKNOWN")) this.#scene.history.refuse(update);
      throw error;
    });
  }

  #value(): string | undefined {
    return this.#scene.random.chance(0.8) ? this.#scene.unique() : undefined;
  }

  #anySet(): Promise<TextSet> {
    return this.#set(this.#scene.random.chance(0.7) ? SETS.main : SETS.passing);
  }

  async #set(name: string): Promise<TextSet> {
    const set = this.#sets.get(name) ?? (await dataSetOf(this.#store, name));
    this.#sets.set(name, set);
    return set;
  }
}
