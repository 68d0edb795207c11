import { rm } from "node:fs/promises";
import { join } from "node:path";
import {
  type Batch,
  type Capture,
  type CaptureOptions,
  type Coordinator,
  isStillOpenError,
  type KeptPoint,
  type Point,
  type Prepared,
  type SourceHealth,
  type SourceIdentity,
  type SourceLog,
  type SourceSession,
  type SourceState,
  type State,
} from "@stillopen/core";
import { notesOf } from "@stillopen/source-kit";
import { fingerprintAt, noRoom } from "@stillopen/source-kit/files";
import { guarded } from "../failure.js";
import type { Copy } from "../follower/local-copy.js";
import type { Captured } from "../follower/service.js";
import { COPY_PREFIX, type Layout } from "../layout.js";
import { KIND } from "../pages.js";
import { Backlog } from "../state/backlog.js";
import { isShortOfRoom, releaseReserve } from "../state/reserve.js";
import { enterSnapshot } from "../state/sharing.js";
import { SpoolReader } from "../state/spool-reader.js";
import type { Identity } from "../state/state-file.js";
import { endingBeforeImages, pagesOfCopy, pagesOfFollower } from "./page-reader.js";
import { Supervisor } from "./supervisor.js";

export interface SessionParts {
  readonly layout: Layout;
  readonly identity: Identity;
  readonly coordinator: Coordinator;
  readonly follower: Supervisor;
  /** Gives the follower back. It may be called twice. */
  readonly leave: () => Promise<void>;
  /** The lease by which a backup keeps the spool. */
  readonly lease: string | undefined;
  /** For a session that only reports, on a database that cannot be followed: why, and its last known position. */
  readonly unfollowed?: { readonly problem: string; readonly position: number } | undefined;
}

/** A backup's or a guard's view of a database. It reads the spool, and asks the follower the rest. */
export class Session implements SourceSession {
  readonly identity: SourceIdentity;
  readonly state: SourceState;
  readonly log: SourceLog;
  readonly health: SourceHealth;
  readonly #parts: SessionParts;
  readonly #spool: SpoolReader;
  readonly #backlog: Backlog;
  readonly #copyPath: string;
  #follower: Supervisor;
  #copy: Copy | undefined;
  /** The Recovery Time of a backup that had no room for its copy. */
  #uncopiedFrom = Number.POSITIVE_INFINITY;

  #beforeImages: ReturnType<typeof enterSnapshot> | undefined;

  constructor(parts: SessionParts) {
    const { layout, identity, coordinator, unfollowed } = parts;
    const { timeline, ancestry } = identity;
    this.#parts = parts;
    this.identity = { kind: KIND, timeline, ancestry };
    this.state = {
      location: layout.folder,
      notes: notesOf(layout, timeline),
      coordinator,
      // The state folder's, since restores and other tools replace the database file.
      fingerprint: () => guarded(layout.database, () => fingerprintAt(layout.folder)),
    };
    this.log = {
      head: () => this.#head(),
      read: (after, through) => this.#readLog(after, through),
      kept: () => guarded(layout.database, () => this.#backlog.measure()),
      retire: () => this.#retire(),
    };
    this.health = { problems: async () => (unfollowed ? [unfollowed.problem] : []) };
    this.#follower = parts.follower;
    this.#spool = new SpoolReader(layout, identity.timeline);
    this.#backlog = new Backlog(layout, identity.timeline);
    this.#copyPath = join(layout.folder, COPY_PREFIX + parts.lease);
  }

  /** Reads take in the WAL, so SQLite has nothing to write back, and nobody has to answer. */
  async capture(options: CaptureOptions): Promise<Capture> {
    const state = await this.#start(options);
    const pages = this.#copy
      ? pagesOfCopy(this.#parts.layout, this.#copyPath, this.#copy)
      : pagesOfFollower(this.#follower);
    const basis = options.mode === "sharp" ? "closed" : "request";
    if (!options.rewindsOnlyChanges) return { state, basis, ...pages };
    const stop = (): Promise<void> => this.#stopBeforeImages();
    return { state, basis, ...endingBeforeImages(pages, stop) };
  }

  async prepare(): Promise<Prepared> {
    await this.#askForBeforeImages();
    const child = await this.#follower.current();
    const held = await child.call("hold", this.#copyPath, this.#copy);
    return {
      state: this.#take(held),
      confirm: () => child.call("isAt", held.state.point.position),
      release: () => child.call("release", held.hold),
    };
  }

  async keepPoint(): Promise<KeptPoint | undefined> {
    // Outside WAL mode, no log leads from one state of the file to the next.
    if (!(await this.#follower.call("identify")).isWal) return undefined;
    await this.#askForBeforeImages();
    const release = (): Promise<void> => this.#stopBeforeImages();
    try {
      return { state: await this.#follower.call("head"), release };
    } catch (error) {
      await release();
      throw error;
    }
  }

  async close(): Promise<void> {
    const { leave, follower, lease } = this.#parts;
    await Promise.all([leave(), this.#follower === follower || this.#follower.stop()]);
    // Tidying that fails here is done by the next backup.
    if (lease) await rm(this.#copyPath, { force: true }).catch(() => {});
    await this.#parts.coordinator.close();
    if (lease) await this.#retire().catch(() => {});
  }

  async #start({ backup, mode, prepared }: CaptureOptions): Promise<State> {
    if (mode === "sharp") return this.#lock();
    if (prepared) {
      await this.#head();
      return prepared;
    }
    if (mode === "snapshot") await this.#askForBeforeImages();
    const request = { type: "request", backup } as const;
    return this.#take(await this.#follower.call("capture", request, this.#copyPath));
  }

  /** No log leads on from a local copy, so for this backup the history ends there. */
  async #head(): Promise<number> {
    const fixed = this.#copy ?? this.#parts.unfollowed;
    return (fixed ?? (await this.#follower.call("head")).point).position;
  }

  async *#readLog(after: Point, through: number): AsyncIterable<Batch> {
    try {
      yield* this.#spool.read(after, through);
    } catch (error) {
      if (after.position < this.#uncopiedFrom || !isStillOpenError(error, "RETIRED")) throw error;
      throw noRoom(
        `a copy of ${this.#parts.layout.database}, and it was written to while it was read without one`,
        "Free as much space as the database takes, or switch it to WAL mode with enableWal (--enable-wal).",
      );
    }
  }

  #retire(): Promise<void> {
    const { layout, coordinator } = this.#parts;
    return guarded(layout.database, async () => {
      if (isShortOfRoom(layout)) releaseReserve(layout);
      if (this.#backlog.mayRetire) await this.#backlog.retire(coordinator);
    });
  }

  #take({ state, copy }: Captured): State {
    this.#copy = copy === "no-room" ? undefined : copy;
    this.#uncopiedFrom = copy === "no-room" ? state.point.position : Number.POSITIVE_INFINITY;
    return state;
  }

  #askForBeforeImages(): Promise<unknown> {
    this.#beforeImages ??= enterSnapshot(this.#parts.coordinator);
    return this.#beforeImages;
  }

  async #stopBeforeImages(): Promise<void> {
    const entered = this.#beforeImages;
    this.#beforeImages = undefined;
    await (await entered)?.release();
  }

  /** Our own connections would count as having it open, so a follower without any takes over. */
  async #lock(): Promise<State> {
    const { leave, layout, identity } = this.#parts;
    await leave();
    const { database: path, folder } = layout;
    this.#follower = new Supervisor({ path, folder, how: "lock" }, identity);
    await this.#follower.identify();
    return this.#follower.call("head");
  }
}
