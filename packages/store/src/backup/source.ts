import {
  type Ancestry,
  type BackupMode,
  type Batch,
  type CaptureStart,
  type KeyRange,
  type Point,
  type ShortRead,
  type Source,
  type SourceLedger,
  type SourceSession,
  type State,
  StillOpenError,
} from "@stillopen/core";
import type { Places } from "../location/place.js";
import { readLog } from "../log/open-log.js";
import { Engine } from "../updater/engine.js";
import { type Presence, whoIsPresent } from "../updater/presence.js";
import { retireLog } from "../updater/retirement.js";
import { againIfRetired } from "../updater/view.js";
import { updatersAsParticipants } from "./answering.js";

const SHORT_READ = { maxRecords: 8192, maxBytes: 2 ** 20 };

/** A store as something to back up, whether or not anyone has it open. */
export function sourceAt(places: Places, moved?: boolean): Source {
  return {
    location: places.data.location,
    openSession: async () =>
      new StoreSession(await Engine.open(places, { role: "backup", create: false, moved })),
  };
}

class StoreSession implements SourceSession {
  readonly timeline: string;
  readonly ancestry: Ancestry;
  readonly ledger: SourceLedger;
  readonly #engine: Engine;
  readonly #presence: Presence;
  #recoveryTime = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.#presence = engine.presence as Presence;
    this.timeline = engine.timeline;
    this.ancestry = engine.ancestry;
    this.ledger = engine.ledger;
  }

  async start(backup: string, mode: BackupMode): Promise<CaptureStart> {
    const start = await (mode === "sharp" ? this.#startSharp() : this.#startFuzzy(backup));
    this.#recoveryTime = start.state.point.position;
    return start;
  }

  read(range: KeyRange): Promise<ShortRead> {
    return againIfRetired(() => this.#read(range));
  }

  async #read(range: KeyRange): Promise<ShortRead> {
    const { storage } = this.#engine;
    let snapshot = await storage.snapshot({ cached: true });
    if (snapshot.watermark < this.#recoveryTime) {
      snapshot.release();
      snapshot = await storage.snapshot();
    }
    try {
      return {
        ...(await snapshot.scan({ ...range, ...SHORT_READ })),
        watermark: snapshot.watermark,
      };
    } finally {
      snapshot.release();
    }
  }

  async head(): Promise<number> {
    return (await this.#engine.state()).point.position;
  }

  log(after: Point, through: number): AsyncIterable<Batch> {
    return readLog(this.#engine.parts, this.#engine.places.logs.location, after, through);
  }

  async close(): Promise<void> {
    const engine = this.#engine;
    try {
      await this.#presence.leave();
      await retireLog(engine, engine.replica.buffer.floor);
    } catch {
      // The next write-back retires the same log.
    } finally {
      await engine.close(false);
    }
  }

  async #startFuzzy(backup: string): Promise<CaptureStart> {
    const engine = this.#engine;
    const present = await whoIsPresent(engine.parts.coordinator);
    if (present.some(({ role, exclusive }) => role === "updater" && exclusive)) {
      // Its oldest buffered change is the one after the watermark.
      return { state: await this.#stateInStorage(), basis: "oldest-buffered", participants: [] };
    }
    const state = await engine.change(() => ({ type: "request", backup }));
    const participants = await updatersAsParticipants(engine, state.point.position);
    return { state, basis: "request", participants };
  }

  async #startSharp(): Promise<CaptureStart> {
    const engine = this.#engine;
    const updater = await this.#presence.findRival(true);
    if (updater) {
      const message = `A sharp backup needs a closed store, and ${updater.name} has ${engine.places.data.location} open.`;
      throw new StillOpenError("STORE_OPEN", message, {
        hint: "Close it, or take a fuzzy backup.",
      });
    }
    // A killed store is not a closed one.
    await engine.writeBack.through(await this.head());
    return { state: await this.#stateInStorage(), basis: "closed", participants: [] };
  }

  async #stateInStorage(): Promise<State> {
    const snapshot = await this.#engine.storage.snapshot();
    try {
      return this.#engine.noteOf(snapshot).state;
    } finally {
      snapshot.release();
    }
  }
}
