import { createHash } from "node:crypto";
import {
  type Ancestry,
  type Batch,
  type DataSetStorage,
  isStillOpenError,
  Ledger,
  messageOf,
  type Point,
  type State,
  StillOpenError,
  type StorageSnapshot,
  throwIfAborted,
} from "@stillopen/core/internal";
import { notesIn, wait } from "@stillopen/objects/internal";
import { adoptIfCopy } from "../hold/adopt.js";
import { StoreFormat } from "../location/format.js";
import {
  checkHomesAreCurrent,
  checkNotSwapping,
  checkServers,
  type IdentifyOptions,
  type Identity,
  identify,
} from "../location/identity.js";
import { type LogParts, openLogParts, openStorage, TURN_TIMEOUT_MS } from "../location/parts.js";
import type { Places } from "../location/place.js";
import { headOf, readNote, type StorageHead, type StorageNote } from "../location/storage-note.js";
import { type CommitLog, commitUnknown, notedDurable } from "../log/commit-log.js";
import { LogMeter } from "../log/log-meter.js";
import { openCommitLog, readFramedLog, readLog } from "../log/open-log.js";
import { Witness } from "../log/witness.js";
import { admit } from "./admission.js";
import { Committer } from "./committer.js";
import { DamageNote } from "./damage-note.js";
import { checkLogMeetsData } from "./log-check.js";
import { Pace } from "./pace.js";
import { newHandleName, type Presence, type Present, type Role, whoIsPresent } from "./presence.js";
import type { CatalogChange, Decision } from "./proposal.js";
import { RefreshWatch } from "./refresh-watch.js";

import { Replica, type ViewOptions } from "./replica.js";
import { Retirement } from "./retirement.js";
import type { View } from "./view.js";
import { WriteBack } from "./write-back.js";

export interface EngineOptions extends IdentifyOptions {
  readonly role: Role;
  /** For work beside the app. It keeps no snapshot between reads, so it can be stopped harmlessly. */
  readonly background?: boolean | undefined;
  readonly exclusive?: boolean | undefined;
  readonly logGroup?: string | false | undefined;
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
  readonly watch: RefreshWatch;
}

/** With one log, a look at the store and a sync cost the same however many updaters there are. */
const COMMON_LOG = "common";

const BRIEF = { ms: 4000, batches: 5, bytes: 256 * 1024 };

/** Where each batch is an object to fetch, opening gets slow long before the buffer is large. */
const DUE_BATCHES = { numbered: 128, appending: Number.POSITIVE_INFINITY };

/** One open handle's working parts, for an updater, a reader or a backup. */
export class Engine {
  readonly places: Places;
  readonly name: string;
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
  readonly meter: LogMeter;
  readonly retirement: Retirement = new Retirement(this);
  readonly damage: DamageNote;
  readonly format: StoreFormat;
  readonly commitListeners = new Set<() => void>();
  readonly #identity: Identity;
  readonly #role: Role;
  readonly #pace: Pace;
  readonly #witness: Witness;
  readonly #openedAt = performance.now();
  #batchesMade = 0;
  /** Why the handle can no longer be used. */
  #stopped: StillOpenError | undefined;

  static async open(places: Places, options: EngineOptions): Promise<Engine> {
    const { role, exclusive = false } = options;
    if (!options.moved) await adoptIfCopy(places);
    const identity = await identify(places, { ...options, probes: role !== "reader" });
    if (role !== "reader") await checkServers(places);
    const name = newHandleName();
    const ledger = new Ledger(notesIn(await places.logs.vault(), "log/notes/"));
    const parts = await openLogParts(places.logs);
    let storage: DataSetStorage | undefined;
    let engine: Engine | undefined;
    try {
      const presence = await admit(
        parts.coordinator,
        { role, name, exclusive },
        places.data.location,
      );
      // A replacement may have begun since the first look.
      await checkNotSwapping(places.data);
      storage = await openStorage(places.data);
      const watch = new RefreshWatch(storage, parts.coordinator, places.data.location);
      const opened = { places, identity, name, storage, parts, ledger, presence, watch };
      engine = new Engine(opened, await headOf(watch), options);
      // Restart recovery: read the log from the watermark, and make sure of what the dead left.
      const { position } = (await engine.#durableView({ toEnd: false })).head;
      // Where one home has both data and logs, any commit that was found shows that it was not empty.
      if (position === 0 || places.logs !== places.data) await checkHomesAreCurrent(places);
      // A backup may still save data that is whole.
      if (role !== "backup") await checkLogMeetsData(engine);
      if (role !== "updater") return engine;
      await engine.#pace.measure();
      engine.writeBack.schedule(position);
      return engine;
    } catch (error) {
      // Recovery may have spilled to a file.
      await engine?.replica.close();
      await Promise.allSettled([storage?.close(), parts.close()]);
      throw error;
    }
  }

  private constructor(opened: Opened, head: StorageHead, options: EngineOptions) {
    const { storage, parts, presence, places } = opened;
    this.places = places;
    this.name = opened.name;
    this.#identity = opened.identity;
    this.#role = options.role;
    this.timeline = opened.identity.timeline;
    this.storage = storage;
    this.parts = parts;
    this.ledger = opened.ledger;
    this.presence = presence;
    this.format = new StoreFormat(places, parts.coordinator);
    const { state, ancestry } = this.noteOf(head);
    this.ancestry = ancestry;

    const { logGroup } = options;
    const logName = logGroup === false ? presence?.slot : logNameOf(logGroup);
    this.meter = new LogMeter(places, parts);
    const pace = new Pace(this.meter, this.ledger);
    this.#pace = pace;
    this.#witness = new Witness(parts);
    // Storage that is built on objects checks all that it reads, and cannot lose a record unseen.
    this.damage = new DamageNote(places.data.driver.openStorage && parts.coordinator);
    const log = openCommitLog(parts, state.point, logName, pace);
    const replica = new Replica(storage, log, state, {
      stateOf: (each) => this.noteOf(each).state,
      failed: this.damage.met,
      pieces: parts.pieces,
      refreshes:
        options.role === "reader" && ancestry.ancestors.length > 0
          ? { watch: opened.watch, timeline: this.timeline }
          : undefined,
      // In a bucket a fresh snapshot costs requests, and an old one keeps nothing alive.
      reusesSnapshots: !options.background || !places.data.driver.openStorage,
      keepsViews: !options.background && "readOn" in parts.sink,
    });
    this.log = log;
    this.replica = replica;
    this.committer = new Committer(replica, log, parts.coordinator, {
      updater: opened.name,
      acknowledge: (position) => this.#acknowledge(position),
      makeRoom: () => this.#makeRoom(),
      turnTimeoutMs: options.turnTimeoutMs ?? TURN_TIMEOUT_MS,
    });
    this.writeBack = new WriteBack({
      storage,
      log,
      replica,
      coordinator: parts.coordinator,
      pace,
      dueBatches: DUE_BATCHES[parts.sink.kind],
      noteOf: (each) => this.noteOf(each),
      whoMayBePresent: () => this.whoMayBePresent(),
      readLog: (after, through) => readFramedLog(parts, after, through),
      pieces: parts.pieces,
      holdIsOverLimit: (watermark) => this.retirement.holdIsOverLimit(watermark),
      makeRoom: () => this.#makeRoom(),
      failed: this.damage.met,
      afterwards: (watermark) => this.#afterWriteBack(watermark),
    });
  }

  noteOf(snapshot: Pick<StorageSnapshot, "note" | "watermark">): StorageNote {
    return readNote(snapshot, this.#identity, this.places.data.location);
  }

  /** For whoever is about to act on somebody's absence. */
  whoMayBePresent(): Promise<Present[]> {
    return whoIsPresent(this.parts.coordinator, true);
  }

  readLog(after: Point, through: number): AsyncIterable<Batch> {
    return readLog(this.parts, after, through);
  }

  /** Changes to the catalog wait for a hold to end. */
  async waitOutHold(signal?: AbortSignal): Promise<void> {
    for (;;) {
      this.check();
      throwIfAborted(signal);
      const { hold } = this.noteOf(await headOf(this.storage));
      if (!hold || !(await this.whoMayBePresent()).some(({ name }) => name === hold.holder)) return;
      await wait(200, signal);
    }
  }

  check(): void {
    if (this.#stopped) throw this.#stopped;
  }

  view(options?: ViewOptions): Promise<View> {
    return this.#stopped ? Promise.reject(this.#stopped) : this.replica.view(options);
  }

  /** A view that is durable, if one can be had without waiting. */
  viewNow(): View | undefined {
    const view = this.#stopped ? undefined : this.replica.viewNow();
    if (!view || this.log.isDurable(view.head.position)) return view;
    view.release();
    return undefined;
  }

  /** The last commit's position, once that is durable. */
  async head(): Promise<number> {
    return (await this.#durableView()).head.position;
  }

  /** The catalog at the head, once that is durable. */
  async state(): Promise<State> {
    return (await this.#durableView({ withState: true })).state as State;
  }

  /** It is released already, so no record can be read from it. */
  async #durableView(options?: ViewOptions): Promise<Pick<View, "head" | "state">> {
    const view = await this.view(options);
    view.release();
    await this.harden(view.head.position);
    return view;
  }

  /**
   * A failure here stops a handle that commits. A reader, such as a guard's, has nobody to open it
   * again, and its next try writes the doubtful batches anew.
   */
  async harden(position: number): Promise<void> {
    this.check();
    try {
      await this.log.harden(position);
    } catch (error) {
      if (this.#role === "reader") throw error;
      const message = `This handle has stopped, because its log could not be synced: ${messageOf(error)}`;
      const code = isStillOpenError(error) ? error.code : "STORAGE_FAILED";
      const hint =
        "Close the store, mend the disk, and open it again. No acknowledged commit is lost.";
      this.#stopped ??= new StillOpenError(code, message, { cause: error, hint });
      throw this.#stopped;
    }
  }

  /** Waits until this handle's commit is durable. */
  async #acknowledge(position: number): Promise<void> {
    try {
      await this.harden(position);
    } catch (error) {
      throw commitUnknown(error);
    }
    this.#batchesMade++;
    this.#witness.noteSoon(position);
    this.#pace.keepUp();
    this.writeBack.schedule(position);
    for (const listener of this.commitListeners) listener();
  }

  /** Commits a change that touches no record. Returns the point after it, and the catalog before. */
  change(decide: CatalogChange): Promise<State> {
    return this.commit(({ head }, catalog) => {
      const events = decide(catalog, head.position + 1);
      return events.length > 0 ? { events, changes: [], tallies: [] } : undefined;
    });
  }

  /** The same, for any commit that is a batch by itself. */
  async commit(decide: Decision): Promise<State> {
    this.check();
    const state = await this.committer.change(decide);
    await this.#acknowledge(state.point.position);
    return state;
  }

  /** With `flush`, this handle's commits are written back first, and a failure of that is thrown. */
  async close(flush: boolean): Promise<void> {
    try {
      await this.committer.idle();
      if (flush && !this.#stopped && !(await this.#leavesWriteBack())) await this.writeBack.flush();
    } catch (error) {
      // Whoever took the store away took its log too, and that has everything.
      if (!isStillOpenError(error, "STORE_NOT_FOUND")) throw error;
    } finally {
      this.#stopped = new StillOpenError(
        "CLOSED",
        `The store at ${this.places.data.location} is closed.`,
      );
      await this.writeBack.stop();
      await this.#witness.close();
      await this.replica.close();
      await this.damage.settle();
      await this.storage.close().finally(() => this.parts.close());
    }
  }

  /**
   * In a bucket a write-back takes twenty requests, which would be most of what a process costs that opens
   * the store for one commit. Such a handle leaves only a witness of the log, until a few batches have gathered.
   */
  async #leavesWriteBack(): Promise<boolean> {
    if (this.parts.sink.kind !== "numbered" || !this.places.data.driver.remote) return false;
    if (this.#batchesMade > 1 || performance.now() - this.#openedAt > BRIEF.ms) return false;
    // It takes in the handle's own batch.
    (await this.view({ toEnd: false })).release();
    const { buffer, head, watermark } = this.replica;
    const isSmall =
      buffer.batches < BRIEF.batches &&
      buffer.bytes < BRIEF.bytes &&
      buffer.changes.unlisted.length === 0;
    if (!isSmall || head.position === watermark) return false;
    if (this.#batchesMade === 0)
      return head.position <= (await notedDurable(this.parts.coordinator));
    await this.#witness.note(head.position);
    return true;
  }

  async #afterWriteBack(watermark: number): Promise<void> {
    // The log location needs a witness of its own, for the day that the data is lost.
    await this.#witness.note(watermark).catch(async (error) => {
      if (!isStillOpenError(error, "DISK_FULL") || !(await this.#makeRoom())) throw error;
      await this.#witness.note(watermark);
    });
    await this.retirement.run(watermark);
    await this.#pace.measure();
  }

  /** Once the disk is full, as when something else has filled it. Returns whether it freed any log. */
  async #makeRoom(): Promise<boolean> {
    // The caller has the failure that matters.
    return headOf(this.storage)
      .then(({ watermark }) => this.retirement.run(watermark))
      .catch(() => false);
  }
}

/** Any text may name a group; this is its form in a file name. */
function logNameOf(group: string | undefined): string {
  if (group === undefined) return COMMON_LOG;
  const readable = group
    .toLowerCase()
    .replaceAll(/[^a-z0-9]+/g, "-")
    .slice(0, 32);
  return `group-${readable}-${createHash("sha256").update(group).digest("hex").slice(0, 8)}`;
}
