import { backup, fold, recover, restore, undo, verify } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { expect } from "vitest";
import { seededRandom } from "../../../../packages/driver-kit/src/seeded.ts";
import { copyPlace, failure, PLAIN, readAll, readAt } from "./world.js";

const NAMES = ["a", "b", "c"];
const PENDING = "pending";
const keysChanged = (before = {}, after = {}) =>
  Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);

/** A restore or a recovery that leaves a data set pending must say so. */
async function outcomeOf(call, contents) {
  if (!Object.values(contents).includes(PENDING)) return call;
  return (await failure(call, "RECOVERY_PENDING")).details.result;
}

/** Random steps of every method on a World. Each checks what it can against the model. */
export class Mix {
  /** What it did, for a failure's report. */
  steps = [];
  /** Drops and loads: `{ position, name, loaded }`. */
  #events = [];
  #marks = [];
  /** For each timeline: what restores, and the positions of the loads that its backups have. */
  #timelines = [];
  #serial = 0;

  constructor(world, seed) {
    this.world = world;
    this.random = seededRandom(seed);
  }

  async run(count) {
    await this.#startTimeline();
    for (let done = 0; done < count; done++) {
      const step = this.#pick([
        ...["change", "change", "change", "backUp", "backUp", "backUp", "restore", "restore"],
        ...["undo", "mark", "fold", "hold", "fork", "reopen"],
      ]);
      this.steps.push(step);
      await this[step]();
      expect(await readAll(this.world.store)).toEqual(this.world.contents);
    }
    await this.#backUp({ incremental: true });
    await this.#expectRestore(memory(), this.#timeline.to, {});
    await verify(this.world.repository);
  }

  async change() {
    const { world } = this;
    const name = this.#pick(NAMES);
    const action = this.#pick(["write", "write", "write", "write", "load", "drop"]);
    if (action === "load" || world.contents[name] === PENDING) {
      const position = await world.load(name, this.#records(false));
      this.#events.push({ position, name, loaded: true });
    } else if (action === "drop" && world.contents[name]) {
      this.#events.push({ position: await world.drop(name), name });
    } else {
      await world.write(name, this.#records(true));
    }
  }

  reopen() {
    return this.world.reopen();
  }

  async mark() {
    const name = this.#pick(["x", "y"]);
    const { position } = await this.world.store.mark(name);
    this.#marks.push({ name, position });
  }

  async backUp() {
    const { world } = this;
    const mode = this.#pick(["fuzzy", "fuzzy", "snapshot", "snapshot", "sharp"]);
    const names = Object.keys(world.contents);
    const scope = this.#pick([{}, { incremental: true }, { incremental: true }, "chosen"]);
    const options = scope === "chosen" ? names[0] && { dataSets: [this.#pick(names)] } : scope;
    this.steps.push(JSON.stringify({ mode, ...options }));
    if (mode === "sharp") {
      await world.store.close();
      await this.#backUp({ mode, ...options }, world.location);
      return world.reopen();
    }
    const stop = new AbortController();
    const onProgress = async ({ step }) => {
      if (!["control-record", "copy", "check"].includes(step) || this.random() < 0.5) return;
      await this.change();
      if (this.random() < 0.4) await world.reopen();
      if (step === "copy" && this.random() < 0.1) stop.abort();
    };
    await this.#backUp({ mode, ...options, onProgress, signal: stop.signal }).catch((error) => {
      if (error.code !== "ABORTED") throw error;
    });
  }

  async fold() {
    const { id, position } = await fold(this.world.repository);
    await this.#expectRestore(memory(), position, { backup: id });
  }

  async restore(target = memory()) {
    const restorable = ({ position }) =>
      this.#timelines.some(({ from, to }) => from <= position && position <= to);
    const archived = this.#marks.filter(({ position }) => position <= this.#timeline.to);
    const mark = archived.findLast(({ name }) => name === "x");
    if (mark && restorable(mark) && this.random() < 0.3)
      return this.#expectRestore(target, mark.position, { mark: "x" });
    const { from, to } = this.#pick(this.#timelines.filter(({ from, to }) => from <= to));
    const position = this.#between(from, to);
    return this.#expectRestore(target, position, { position });
  }

  async fork() {
    const target = this.world.place(`fork-${++this.#serial}`);
    await this.#become(target, await this.restore(target));
  }

  async hold() {
    const { world } = this;
    const copy = world.place(`copy-${++this.#serial}`);
    const withLogs = this.random() < 0.5;
    const writable = Object.keys(world.contents).filter((name) => world.contents[name] !== PENDING);
    const write = () => writable[0] && world.write(this.#pick(writable), this.#records(true));
    const held = await world.store.hold(
      async () => {
        await write();
        await copyPlace(world.location, copy, { withLogs });
        return world.position;
      },
      { copyAt: `shelf ${this.#serial}` },
    );
    await write();
    const position = withLogs
      ? Math.max(held.value, held.position)
      : this.#between(held.position, Math.max(world.position, held.position));
    const contents = world.at(position);
    if (!withLogs) {
      const { repository, location: survivingLogs } = world;
      await outcomeOf(recover(copy, { ...PLAIN, repository, survivingLogs, position }), contents);
    }
    expect(await readAt(copy)).toEqual(contents);
    if (this.random() < 0.5) await this.#become(copy, { position, contents });
  }

  async undo() {
    const { world } = this;
    const recent = world.states.filter(({ position }) => position > this.#timeline.from).slice(-4);
    if (recent.length === 0) return;
    const [from, to] = [this.#pick(recent), this.#pick(recent)]
      .map(({ position }) => position)
      .sort((a, b) => a - b);
    const undoing = () => undo(world.store, { from, to }, { repository: world.repository });
    const events = this.#events.filter(({ position }) => position >= from);
    if (events.some(({ position }) => position <= to)) return failure(undoing(), "UNSUPPORTED");

    const touched = (name, first, last) =>
      world.states
        .filter(({ position }) => first <= position && position <= last)
        .flatMap(({ position, contents }) =>
          keysChanged(world.at(position - 1)[name], contents[name]),
        );
    const contents = { ...world.contents };
    for (const name of NAMES) {
      const until = events.find((event) => event.name === name)?.position ?? Infinity;
      const later = touched(name, to + 1, until - 1);
      const before = world.at(from - 1)[name] ?? {};
      const keys = keysChanged(before, world.at(to)[name]);
      if (
        touched(name, from, to).some((key) => later.includes(key)) ||
        (keys[0] && until < Infinity)
      )
        return failure(undoing(), "CONFLICT");
      for (const key of keys) {
        const { [key]: _, ...others } = contents[name];
        contents[name] = key in before ? { ...others, [key]: before[key] } : others;
      }
    }
    const { position } = await undoing();
    if (position) world.states.push({ position, contents });
  }

  get #timeline() {
    return this.#timelines.at(-1);
  }

  async #backUp(options, source = this.world.store) {
    const result = await backup(source, this.world.repository, { ...PLAIN, ...options });
    if (options.incremental) expect(result.fullBecause).toBeUndefined();
    const timeline = this.#timeline;
    timeline.from ??= result.position;
    timeline.to = Math.max(timeline.to, result.position);
    for (const name of options.dataSets ?? NAMES)
      timeline.copied.add(this.#loadOf(name, result.position));
  }

  /** The position of the unlogged load that a data set's records come from, if they do. */
  #loadOf(name, position) {
    const last = this.#events.findLast((each) => each.name === name && each.position <= position);
    return last?.loaded ? last.position : undefined;
  }

  async #expectRestore(target, position, options) {
    const { copied } = this.#timelines.findLast(({ from }) => from <= position);
    const contents = { ...this.world.at(position) };
    for (const name of Object.keys(contents)) {
      const load = this.#loadOf(name, position);
      if (load && !copied.has(load)) contents[name] = PENDING;
    }
    const restoring = restore(this.world.repository, target, { ...PLAIN, ...options });
    const result = await outcomeOf(restoring, contents);
    expect(result.position).toBe(position);
    expect(await readAt(target)).toEqual(contents);
    return { position, contents };
  }

  async #become(location, { position, contents }) {
    const kept = (items) => items.filter((item) => item.position <= position);
    [this.#events, this.#marks] = [kept(this.#events), kept(this.#marks)];
    // A mark that its own timeline never archived is in no repository.
    this.#marks = this.#marks.filter((mark) => mark.position <= this.#timeline.to);
    this.#timelines = this.#timelines
      .filter(({ from }) => from <= position)
      .map((timeline) => ({ ...timeline, to: Math.min(timeline.to, position) }));
    await this.world.become(location, position);
    this.world.states.push({ position: position + 1, contents });
    await this.#startTimeline();
  }

  #startTimeline() {
    this.#timelines.push({ to: 0, copied: new Set() });
    return this.#backUp({});
  }

  /** Every value is new, so that any change shows. */
  #records(withDeletions) {
    const valueAt = () => (withDeletions && this.random() < 0.3 ? undefined : ++this.#serial);
    return Object.fromEntries([1, 2, 3].map(() => [`key ${this.#between(0, 11)}`, valueAt()]));
  }

  #between(low, high) {
    return low + Math.floor(this.random() * (high - low + 1));
  }

  #pick(items) {
    return items[this.#between(0, items.length - 1)];
  }
}
