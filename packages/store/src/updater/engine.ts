import { createHash } from "node:crypto";
import {
  type Ancestry,
  type DataSetStorage,
  isStillOpenError,
  messageOf,
  type State,
  StillOpenError,
  type StorageSnapshot,
} from "@stillopen/core";
import {
  checkServers,
  type IdentifyOptions,
  type Identity,
  identify,
} from "../location/identity.js";
import { Ledger } from "../location/ledger.js";
import { type LogParts, openLogParts, openStorage, TURN_TIMEOUT_MS } from "../location/parts.js";
import type { Places } from "../location/place.js";
import { readNote, type StorageNote } from "../location/storage-note.js";
import { type CommitLog, commitUnknown, DURABLE, notedDurable } from "../log/commit-log.js";
import { openCommitLog } from "../log/open-log.js";
import { Committer } from "./committer.js";
import { newHandleName, Presence, type Role } from "./presence.js";
import type { CatalogChange } from "./proposal.js";
import { Replica, type ViewOptions } from "./replica.js";
import { retireLog } from "./retirement.js";
import type { View } from "./view.js";
import { WriteBack } from "./write-back.js";

export interface EngineOptions extends IdentifyOptions {
  readonly role: Role | "reader";
  readonly exclusive?: boolean | undefined;
  readonly logGroup?: string | undefined;
  readonly turnTimeoutMs?: number | undefined;
}

interface Opened {
  readonly places: Places;
  readonly identity: Identity;
  readonly name: string;
  readonly storage: DataSetStorage;
  readonly parts: LogParts;
  readonly ledger: Ledger;
  readonly presence: Presence | undefined;
}

/** Where each batch is an object to fetch, opening gets slow long before the buffer is large. */
const DUE_BATCHES = { numbered: 128, appending: Number.POSITIVE_INFINITY };

/** One open handle's working parts, for an updater, a reader or a backup. */
export class Engine {
  readonly places: Places;
  readonly timeline: string;
  readonly ancestry: Ancestry;
  readonly storage: DataSetStorage;
  readonly parts: LogParts;
  readonly ledger: Ledger;
  readonly presence: Presence | undefined;
  readonly log: CommitLog;
  readonly replica: Replica;
  readonly committer: Committer;
  readonly writeBack: WriteBack;
  readonly #identity: Identity;
  /** Why the handle can no longer be used. */
  #stopped: StillOpenError | undefined;

  static async open(places: Places, options: EngineOptions): Promise<Engine> {
    const { role, exclusive = false } = options;
    const identity = await identify(places, options);
    if (role !== "reader") await checkServers(places);
    const name = newHandleName();
    const ledger = new Ledger(await places.logs.vault());
    const parts = await openLogParts(places.logs);
    let storage: DataSetStorage | undefined;
    try {
      let presence: Presence | undefined;
      if (role === "backup") presence = await Presence.enter(parts.coordinator, role, name);
      if (role === "updater") {
        presence = await Presence.enterAsUpdater(
          parts.coordinator,
          name,
          exclusive,
          places.data.location,
        );
      }
      storage = await openStorage(places.data);
      const snapshot = await storage.snapshot();
      const opened = { places, identity, name, storage, parts, ledger, presence };
      const engine = new Engine(opened, snapshot, options);
      // Restart recovery: read the log from the watermark, and make sure of what the dead left.
      const { position } = await engine.state().then(({ point }) => point);
      if (role === "updater") engine.writeBack.schedule(position);
      return engine;
    } catch (error) {
      await Promise.allSettled([storage?.close(), parts.close()]);
      throw error;
    }
  }

  private constructor(opened: Opened, snapshot: StorageSnapshot, options: EngineOptions) {
    const { storage, parts, presence, places } = opened;
    this.places = places;
    this.#identity = opened.identity;
    this.timeline = opened.identity.timeline;
    this.storage = storage;
    this.parts = parts;
    this.ledger = opened.ledger;
    this.presence = presence;
    const { state, ancestry } = this.noteOf(snapshot);
    snapshot.release();
    this.ancestry = ancestry;

    const logName = options.logGroup ? logNameOf(options.logGroup) : (presence?.slot ?? "reader");
    const log = openCommitLog(parts, places.logs.location, logName, state.point);
    const replica = new Replica(storage, log, state, (each) => this.noteOf(each).state);
    this.log = log;
    this.replica = replica;
    this.committer = new Committer(replica, log, parts.coordinator, {
      updater: opened.name,
      turnTimeoutMs: options.turnTimeoutMs ?? TURN_TIMEOUT_MS,
    });
    this.writeBack = new WriteBack({
      storage,
      log,
      replica,
      dueBatches: DUE_BATCHES[parts.sink.kind],
      noteOf: (each) => this.noteOf(each),
      afterwards: (watermark) => this.#afterWriteBack(watermark),
    });
  }

  noteOf(snapshot: StorageSnapshot): StorageNote {
    return readNote(snapshot, this.#identity, this.places.data.location);
  }

  check(): void {
    if (this.#stopped) throw this.#stopped;
  }

  async view(options?: ViewOptions): Promise<View> {
    this.check();
    return this.replica.view(options);
  }

  /** The catalog at the head, once that is durable. */
  async state(): Promise<State> {
    const view = await this.view({ withState: true });
    view.release();
    await this.harden(view.head.position);
    return view.state as State;
  }

  /** A failure here stops the handle: it can no longer tell what is on disk. */
  async harden(position: number): Promise<void> {
    this.check();
    try {
      await this.log.harden(position);
    } catch (error) {
      const message = `This handle has stopped, because its log could not be synced: ${messageOf(error)}`;
      const code = isStillOpenError(error) ? error.code : "STORAGE_FAILED";
      const hint =
        "Close the store, mend the disk, and open it again. No acknowledged commit is lost.";
      this.#stopped ??= new StillOpenError(code, message, { cause: error, hint });
      throw this.#stopped;
    }
  }

  /** Waits until this handle's commit is durable. */
  async acknowledge(position: number): Promise<void> {
    try {
      await this.harden(position);
    } catch (error) {
      throw commitUnknown(error);
    }
    this.writeBack.schedule(position);
  }

  /** Commits a change that touches no record. Returns the point after it, and the catalog before. */
  async change(decide: CatalogChange): Promise<State> {
    this.check();
    const state = await this.committer.change(decide);
    await this.acknowledge(state.point.position);
    return state;
  }

  /** With `flush`, this handle's commits are written back first, and a failure of that is thrown. */
  async close(flush: boolean): Promise<void> {
    try {
      await this.committer.idle();
      if (flush && !this.#stopped) await this.writeBack.flush();
    } finally {
      this.#stopped = new StillOpenError(
        "CLOSED",
        `The store at ${this.places.data.location} is closed.`,
      );
      await this.writeBack.stop();
      await this.replica.idle();
      await this.storage.close().finally(() => this.parts.close());
    }
  }

  async #afterWriteBack(watermark: number): Promise<void> {
    const { coordinator } = this.parts;
    // The log location needs a witness of its own, for the day that the data is lost.
    const durable = Math.max(watermark, await notedDurable(coordinator));
    await coordinator.post(DURABLE, String(durable), { durable: true });
    await retireLog(this, watermark);
  }
}

/** Any text may name a group; this is its form in a file name. */
function logNameOf(group: string): string {
  const readable = group
    .toLowerCase()
    .replaceAll(/[^a-z0-9]+/g, "-")
    .slice(0, 32);
  return `group-${readable}-${createHash("sha256").update(group).digest("hex").slice(0, 8)}`;
}
