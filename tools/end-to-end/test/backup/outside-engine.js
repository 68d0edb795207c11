// An engine that is not the store, in memory. It takes part through core's contracts alone.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import * as core from "@stillopen/core";

const randomId = () => randomBytes(8).toString("hex");

/** A participant, with one data set, a buffer and a log. Its only token is 0. */
class Region {
  buffer = [];
  storage = new Map();
  watermark = 0;
  log = Buffer.alloc(0);
  tokens = new core.Tokens();
  /** The tie-up records written since the Recovery Time. */
  tieUps = [];

  constructor(name, id, writeBackMs) {
    Object.assign(this, { name, id, writeBackMs, tally: { count: 0, digest: 0 }, live: new Map() });
  }

  writeTieUps() {
    this.tokens.renewTieUps();
    this.tokens.use(this.id, this.tieUps);
  }

  async writeBack({ recoveryTime }) {
    await sleep(this.writeBackMs);
    for (const { position, key, after } of this.buffer.splice(0)) {
      if (after) this.storage.set(key.toString("hex"), { key, value: after });
      else this.storage.delete(key.toString("hex"));
      this.watermark = position;
    }
    this.watermark = Math.max(this.watermark, recoveryTime);
  }
}

export class OutsideEngine {
  location = "an outside engine";
  regions = { east: new Region("east", 1, 0), west: new Region("west", 2, 300) };
  head = { position: 0, time: 0, stamp: randomId() };
  #timeline = randomId();
  #notes = new Map();

  /** Commits one change; an undefined value deletes. Gives its position. */
  write(name, text, value) {
    const region = this.regions[name];
    const key = core.addressOf(region.id, Buffer.from(text));
    const change = { key, before: region.live.get(text), after: value && Buffer.from(value) };
    region.live.set(text, change.after);
    core.tallyChange(region.tally, key, change.before, change.after);
    const position = this.head.position + 1;
    const tallies = [{ dataSet: region.id, ...region.tally }];
    const batch = {
      updater: name,
      stamp: randomId(),
      previous: this.head.stamp,
      durable: this.head.position,
      time: Math.max(Date.now(), this.head.time),
      commits: [{ position, events: [], changes: [change], tallies }],
    };
    region.log = Buffer.concat([region.log, core.encodeFrame(batch, region.tokens)]);
    region.buffer.push({ position, ...change });
    this.head = core.endOf(batch);
    return position;
  }

  async openSession() {
    const regions = Object.values(this.regions);
    let recoveryTime;
    let offsets;
    const notes = {
      create: async (name, value) => void this.#notes.set(name, value),
      read: async (name) => this.#notes.get(name),
      list: async (prefix) =>
        [...this.#notes.keys()].filter((name) => name.startsWith(prefix)).sort(),
      delete: async (names) => void names.map((name) => this.#notes.delete(name)),
    };

    /** Two records at a time, each block from storage as it is by then. */
    async function* blocks(range) {
      const region = regions.find(({ id }) => id === core.dataSetOf(range.start));
      for (let rest = range; rest; ) {
        const records = [...region.storage.values()]
          .filter(({ key }) => core.rangeHolds(rest, key))
          .sort((a, b) => Buffer.compare(a.key, b.key));
        yield { bytes: core.blockOf(records.slice(0, 2)), watermark: region.watermark };
        rest = records.length > 2 && { ...range, start: core.successorOf(records[1].key) };
      }
    }

    async function* read(after, through) {
      if (after.position < recoveryTime.position) {
        throw new core.StillOpenError("RETIRED", "The log starts at the Recovery Time.");
      }
      const cursors = regions.map((region, index) => {
        const readLog = async (offset, length) => region.log.subarray(offset, offset + length);
        const cursor = new core.LogCursor(readLog, offsets[index]);
        for (const tieUp of region.tieUps) cursor.tieUps.of(region.name).learn(tieUp);
        return cursor;
      });
      const merge = new core.LogMerge(after);
      while (merge.head.position < through) yield await merge.next(cursors);
    }

    return {
      identity: { kind: "store", timeline: this.#timeline, ancestry: core.NO_ANCESTRY },
      state: { notes },
      capture: async () => {
        recoveryTime = this.head;
        offsets = regions.map(({ log }) => log.length);
        for (const region of regions) region.tieUps = [];
        const dataSets = regions.map(({ id, name, tally }) => ({ id, name, ...tally }));
        const state = { point: recoveryTime, dataSets };
        return { state, basis: "request", participants: regions, blocks };
      },
      log: { head: async () => this.head.position, read },
      close: async () => {},
    };
  }
}
