import {
  type Ancestry,
  type BackupMode,
  type Batch,
  type CaptureStart,
  type Coordinator,
  type DataSetState,
  isStillOpenError,
  type KeptLog,
  type KeyRange,
  type Notes,
  type Point,
  type Prepared,
  type SessionPurpose,
  type ShortRead,
  type Source,
  type SourceSession,
  type State,
  StillOpenError,
} from "@stillopen/core";
import { checkNotSwapping, fingerprintOfStore } from "../location/identity.js";
import type { Places } from "../location/place.js";
import { headOf } from "../location/storage-note.js";
import { checkNoReplacer } from "../updater/admission.js";
import { Engine } from "../updater/engine.js";
import { whoIsPresent } from "../updater/presence.js";
import { type Answerer, updatersAsParticipants } from "./answering.js";
import { CopyReader } from "./copy-reader.js";
import { DroppedWatch } from "./dropped-watch.js";
import { prepare } from "./prepare.js";
import { scrub } from "./scrub.js";

export const KIND = "store";
/** A turn on disk takes milliseconds, so whoever keeps one for this long is stopped. */
const REQUEST_TIMEOUT_MS = 3000;
/** A write-back needs room for its changes, and for the pages of LMDB that lead to them. */
const WRITE_BACK_MARGIN_BYTES = 256 * 1024;

/** A store as something to back up, whether or not anyone has it open. `own` is a handle in this process. */
export function sourceAt(places: Places, moved?: boolean, own?: Answerer): Source {
  return {
    location: places.data.location,
    async openSession(purpose) {
      const role = purpose === "backup" ? "backup" : "reader";
      const turnTimeoutMs = places.logs.driver.remote ? undefined : REQUEST_TIMEOUT_MS;
      const engine = await Engine.open(places, {
        role,
        background: true,
        create: false,
        moved,
        turnTimeoutMs,
      });
      return new StoreSession(engine, purpose, own);
    },
  };
}

class StoreSession implements SourceSession {
  readonly kind = KIND;
  readonly timeline: string;
  readonly ancestry: Ancestry;
  readonly logsAt: string | undefined;
  readonly notes: Notes;
  readonly coordinator: Coordinator;
  readonly scrub?: (signal: AbortSignal | undefined) => Promise<void>;
  readonly #engine: Engine;
  readonly #purpose: SessionPurpose;
  readonly #own: Answerer | undefined;
  readonly #reader: CopyReader;

  constructor(engine: Engine, purpose: SessionPurpose, own: Answerer | undefined) {
    this.#own = own;
    this.#engine = engine;
    this.#purpose = purpose;
    this.#reader = new CopyReader(engine.storage);
    this.timeline = engine.timeline;
    this.ancestry = engine.ancestry;
    const { data, logs } = engine.places;
    this.logsAt = logs === data ? undefined : logs.location;
    this.notes = engine.ledger.notes;
    this.coordinator = engine.parts.coordinator;
    // Storage that is built on objects cannot lose a record unseen.
    if (data.driver.openStorage) this.scrub = (signal) => scrub(engine, signal);
  }

  async start(backup: string, mode: BackupMode, prepared?: State): Promise<CaptureStart> {
    const start = await (mode === "sharp"
      ? this.#startSharp()
      : this.#startOpen(backup, mode, prepared));
    this.#reader.settled = start.state.point.position;
    if (mode === "snapshot")
      this.#reader.dropped = new DroppedWatch(start.state, (each) => this.#engine.noteOf(each));
    return start;
  }

  prepare(): Promise<Prepared> {
    return prepare(this.#engine);
  }

  read(range: KeyRange): Promise<ShortRead> {
    return this.#reader.read(range).catch(this.#engine.damage.met);
  }

  head(): Promise<number> {
    return this.#engine.head();
  }

  async settledState(): Promise<State> {
    const state = await this.#engine.state();
    // Only a load changes storage without the log, and what it loaded can be read once it is written back.
    if (this.#engine.replica.lastLoad > this.#reader.settled) {
      await this.#engine.writeBack.through(state.point.position);
      this.#reader.settled = state.point.position;
    }
    return state;
  }

  /** In a numbered log, an absent batch is the end, unless the backlog was given up. */
  async mayBePast(position: number): Promise<boolean> {
    const { parts, retirement } = this.#engine;
    if (parts.sink.kind === "appending") return (await this.head()) > position;
    return (await parts.sink.read(position + 1)) !== undefined || retirement.wasGivenUp(position);
  }

  log(after: Point, through: number): AsyncIterable<Batch> {
    return this.#engine.readLog(after, through);
  }

  /** In this order, since a replacement shows by each of these before it lets go of the one above. */
  async checkNotReplaced(): Promise<void> {
    const { places, parts } = this.#engine;
    await checkNoReplacer(this.coordinator, places.data.location);
    await checkNotSwapping(places.data);
    if (parts.sink.kind === "numbered") await parts.sink.floor();
  }

  async updaters(): Promise<string[]> {
    return (await whoIsPresent(this.coordinator)).flatMap(({ role, name }) =>
      role === "updater" ? [name] : [],
    );
  }

  async dataSets(): Promise<readonly DataSetState[]> {
    return (await this.#engine.state()).dataSets;
  }

  async retire(): Promise<void> {
    await this.#engine.retirement.run(this.#engine.replica.watermark);
  }

  async keptLog(): Promise<KeptLog> {
    const { meter, ledger } = this.#engine;
    const attachments = meter.hasVolume ? await ledger.attachments() : [];
    return meter.measure(
      attachments.flatMap(({ stamp, ...point }) => (stamp ? [{ ...point, stamp }] : [])),
    );
  }

  fingerprint(): Promise<string> {
    return fingerprintOfStore(this.#engine.places.data);
  }

  async problems(): Promise<string[]> {
    const damage = await this.#engine.damage.read();
    return damage ? [`${damage} Restore the store from a backup.`] : [];
  }

  async close(): Promise<void> {
    const engine = this.#engine;
    try {
      if (this.#purpose !== "backup") return;
      await engine.presence?.leave();
      if (engine.noteOf(await headOf(engine.storage)).garbage?.length)
        await engine.writeBack.once();
      await this.retire();
      // A store that only ever gets backups has no other scrub to find it mended.
      if (await engine.damage.read()) await this.scrub?.(undefined);
    } catch {
      // The next write-back frees the same space, and the note of damage stays.
    } finally {
      await engine.close(false);
    }
  }

  async #startOpen(
    backup: string,
    mode: BackupMode,
    prepared: State | undefined,
  ): Promise<CaptureStart> {
    const engine = this.#engine;
    const present = await whoIsPresent(this.coordinator);
    // Under a hold nobody can write back, so a request would get no answer until that ends.
    const needsNoFlush = present.some(
      ({ role, exclusive }) => role === "hold" || (role === "updater" && exclusive),
    );
    if (mode === "fuzzy" && (needsNoFlush || !(await this.#hasRoomToWriteBack()))) {
      // The oldest buffered change is the one after the watermark.
      return { state: await this.#stateInStorage(), basis: "oldest-buffered", participants: [] };
    }
    // The request only has updaters renew their tie-ups, which a reader of the log can do without.
    const requested = await engine
      .change(() => [{ type: "request", backup }])
      .catch((error) => {
        if (!isStillOpenError(error, "LOCKED", "CONFLICT", "DISK_FULL")) throw error;
      });
    const state = requested ?? (await engine.state());
    const participants = await updatersAsParticipants(engine, state.point.position, this.#own);
    return { state: prepared ?? state, basis: requested ? "request" : "head", participants };
  }

  async #hasRoomToWriteBack(): Promise<boolean> {
    const { meter, replica } = this.#engine;
    return (await meter.freeBytes()) > replica.buffer.bytes + WRITE_BACK_MARGIN_BYTES;
  }

  async #startSharp(): Promise<CaptureStart> {
    const engine = this.#engine;
    const updater = await engine.presence?.findRival(true);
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
    return this.#engine.noteOf(await headOf(this.#engine.storage)).state;
  }
}
