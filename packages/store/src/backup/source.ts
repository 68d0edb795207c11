import {
  type BackupMode,
  type Capture,
  type CaptureOptions,
  isStillOpenError,
  type KeptPoint,
  type Prepared,
  type SessionPurpose,
  type Source,
  type SourceHealth,
  type SourceIdentity,
  type SourceLog,
  type SourceSession,
  type SourceState,
  type State,
  StillOpenError,
} from "@stillopen/core";
import { fingerprintOfStore } from "../location/identity.js";
import type { Places } from "../location/place.js";
import { headOf } from "../location/storage-note.js";
import { Engine } from "../updater/engine.js";
import { whoIsPresent } from "../updater/presence.js";
import { type Answerer, updatersAsParticipants } from "./answering.js";
import { CopyReader } from "./copy-reader.js";
import { DroppedWatch } from "./dropped-watch.js";
import { prepare } from "./prepare.js";
import { healthOf, logOf } from "./session-parts.js";
import { settledStorage } from "./settled-storage.js";

export const KIND = "store";
/** A turn on disk takes milliseconds, so whoever keeps one for this long is stopped. */
const REQUEST_TIMEOUT_MS = 3000;
/** A write-back needs room for its changes, and for the pages of LMDB that lead to them. */
const WRITE_BACK_MARGIN_BYTES = 256 * 1024;

type Start = Pick<Required<Capture>, "basis" | "participants"> & { readonly state: State };

/** A store as something to back up, whether or not anyone has it open. `own` is a handle in this process. */
export function sourceAt(given: Places, moved?: boolean, own?: Answerer): Source {
  let places = given;
  return {
    location: places.data.location,
    encrypted: places.hasPassphrase,
    async openSession(purpose) {
      if (!own) places = await places.current();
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
  readonly identity: SourceIdentity;
  readonly state: SourceState;
  readonly log: SourceLog;
  readonly health: SourceHealth;
  readonly #engine: Engine;
  readonly #purpose: SessionPurpose;
  readonly #own: Answerer | undefined;

  constructor(engine: Engine, purpose: SessionPurpose, own: Answerer | undefined) {
    this.#own = own;
    this.#engine = engine;
    this.#purpose = purpose;
    this.identity = { kind: KIND, timeline: engine.timeline, ancestry: engine.ancestry };
    this.state = {
      notes: engine.ledger.notes,
      coordinator: engine.parts.coordinator,
      fingerprint: () => fingerprintOfStore(engine.places.data),
    };
    this.log = logOf(engine);
    this.health = healthOf(engine);
  }

  async capture({ backup, mode, prepared }: CaptureOptions): Promise<Capture> {
    const engine = this.#engine;
    const start = await (mode === "sharp"
      ? this.#startSharp()
      : this.#startOpen(backup, mode, prepared));
    const reader = new CopyReader(settledStorage(engine));
    reader.settled = start.state.point.position;
    if (mode === "snapshot")
      reader.dropped = new DroppedWatch(start.state, (each) => engine.noteOf(each));
    return {
      ...start,
      async *blocks(range) {
        try {
          yield* reader.blocks(range);
        } catch (error) {
          engine.damage.met(error);
        }
      },
      async settledState() {
        const state = await engine.state();
        // Only a load changes storage without the log, and what it loaded can be read once it is written back.
        if (engine.replica.lastLoad > reader.settled) {
          await engine.writeBack.through(state.point.position);
          reader.settled = state.point.position;
        }
        return state;
      },
    };
  }

  prepare(): Promise<Prepared> {
    return prepare(this.#engine);
  }

  /** A store's log always has whole before images. */
  async keepPoint(): Promise<KeptPoint> {
    return { state: await this.#engine.state(), release: async () => {} };
  }

  async close(): Promise<void> {
    const engine = this.#engine;
    try {
      if (this.#purpose !== "backup") return;
      await engine.presence?.leave();
      if (engine.noteOf(await headOf(engine.storage)).garbage?.length)
        await engine.writeBack.once();
      await this.log.retire?.();
      // A store that only ever gets backups has no other scrub to find it mended.
      if (await engine.damage.read()) await this.health.scrub?.(undefined);
    } catch {
      // The next write-back frees the same space, and the note of damage stays.
    } finally {
      await engine.close(false);
    }
  }

  async #startOpen(backup: string, mode: BackupMode, prepared: State | undefined): Promise<Start> {
    const engine = this.#engine;
    const present = await whoIsPresent(engine.parts.coordinator);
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

  async #startSharp(): Promise<Start> {
    const engine = this.#engine;
    const updater = await engine.presence?.findRival(true);
    if (updater) {
      const message = `A sharp backup needs a closed store, and ${updater.name} has ${engine.places.data.location} open.`;
      throw new StillOpenError("STORE_OPEN", message, {
        hint: "Close it, or take a fuzzy backup.",
      });
    }
    // A killed store is not a closed one.
    await engine.writeBack.through(await engine.head());
    return { state: await this.#stateInStorage(), basis: "closed", participants: [] };
  }

  async #stateInStorage(): Promise<State> {
    return this.#engine.noteOf(await headOf(this.#engine.storage)).state;
  }
}
