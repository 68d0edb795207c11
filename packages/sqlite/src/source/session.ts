import { rm } from "node:fs/promises";
import { join } from "node:path";
import {
  type Ancestry,
  type BackupMode,
  type Batch,
  type CaptureStart,
  type ChangedRead,
  type Coordinator,
  isStillOpenError,
  type KeptLog,
  type KeyRange,
  type Notes,
  type Point,
  type Prepared,
  type ShortRead,
  type SourceSession,
  type State,
  StillOpenError,
} from "@stillopen/core";
import type { Result } from "../child.js";
import { readInto, withFile } from "../disk.js";
import { guarded } from "../failure.js";
import { fingerprintAt } from "../fingerprint.js";
import type { Copy } from "../follower/local-copy.js";
import type { Captured } from "../follower/service.js";
import { COPY_PREFIX, type Layout } from "../layout.js";
import { KIND, type PageRange, pagesIn } from "../pages.js";
import { noRoom } from "../room.js";
import { Backlog } from "../state/backlog.js";
import { PageChanges } from "../state/page-changes.js";
import { isShortOfRoom, releaseReserve } from "../state/reserve.js";
import { enter, notesOf } from "../state/sharing.js";
import { SpoolReader } from "../state/spool-reader.js";
import type { Identity } from "../state/state-file.js";
import { recordsOf, selectionOf, stretchOf, writesOf } from "../stretch.js";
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
  readonly kind = KIND;
  readonly timeline: string;
  readonly ancestry: Ancestry;
  readonly stateAt: string;
  readonly notes: Notes;
  readonly coordinator: Coordinator;
  readonly #parts: SessionParts;
  readonly #spool: SpoolReader;
  readonly #backlog: Backlog;
  readonly #copyPath: string;
  #follower: Supervisor;
  #copy: Copy | undefined;
  /** The Recovery Time of a backup that had no room for its copy. */
  #uncopiedFrom = Number.POSITIVE_INFINITY;
  #ahead: (PageRange & { read: Result<"read"> }) | undefined;
  #beforeImages: Promise<unknown> | undefined;

  constructor(parts: SessionParts) {
    const { layout, identity } = parts;
    this.#parts = parts;
    this.timeline = identity.timeline;
    this.ancestry = identity.ancestry;
    this.stateAt = layout.folder;
    this.notes = notesOf(layout, identity.timeline);
    this.coordinator = parts.coordinator;
    this.#follower = parts.follower;
    this.#spool = new SpoolReader(layout, identity.timeline);
    this.#backlog = new Backlog(layout, identity.timeline);
    this.#copyPath = join(layout.folder, COPY_PREFIX + parts.lease);
  }

  /** Reads take in the WAL, so SQLite has nothing to write back, and nobody has to answer. */
  async start(backup: string, mode: BackupMode, prepared?: State): Promise<CaptureStart> {
    this.#ahead = undefined;
    if (mode === "sharp") return { state: await this.#lock(), basis: "closed", participants: [] };
    if (prepared) {
      await this.head();
      return { state: prepared, basis: "request", participants: [] };
    }
    if (mode === "snapshot") await this.#askForBeforeImages();
    const request = { type: "request", backup } as const;
    const state = this.#take(await this.#follower.call("capture", request, this.#copyPath));
    return { state, basis: "request", participants: [] };
  }

  async read(range: KeyRange): Promise<ShortRead> {
    const [copy, pages] = [this.#copy, pagesIn(range)];
    if (!copy) {
      const { stretch, watermark } = await this.#readAhead(pages);
      return { ...recordsOf(stretch), watermark };
    }
    const stretch = await this.#fromCopy(copy, (fill) =>
      stretchOf(pages, copy, (images) => fill(pages.first, images)),
    );
    return { ...recordsOf(stretch), watermark: copy.position };
  }

  async changedSince(position: number): Promise<AsyncIterable<ChangedRead> | undefined> {
    const since = this.#copy?.changes.since ?? (await this.#follower.call("changesSince"));
    return position < since ? undefined : this.#changedAfter(position);
  }

  /** No log leads on from a local copy, so for this backup the history ends there. */
  async head(): Promise<number> {
    const fixed = this.#copy ?? this.#parts.unfollowed;
    return (fixed ?? (await this.#follower.call("head")).point).position;
  }

  async *log(after: Point, through: number): AsyncIterable<Batch> {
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

  keptLog(): Promise<KeptLog> {
    return guarded(this.#parts.layout.database, () => this.#backlog.measure());
  }

  /** The state folder's, since restores and other tools replace the database file. */
  fingerprint(): Promise<string> {
    const { layout } = this.#parts;
    return guarded(layout.database, () => fingerprintAt(layout.folder));
  }

  async problems(): Promise<readonly string[]> {
    const { unfollowed } = this.#parts;
    return unfollowed ? [unfollowed.problem] : [];
  }

  async prepare(): Promise<Prepared> {
    await this.#askForBeforeImages();
    const child = await this.#follower.current();
    const held = await child.call("hold", this.#copyPath, this.#copy);
    if (!held) {
      throw new StillOpenError("LOCKED", `A writer keeps ${this.#parts.layout.database} locked.`, {
        hint: "Try again when its transaction has ended.",
      });
    }
    return {
      state: this.#take(held),
      confirm: () => child.call("isHolding", held.hold),
      release: () => child.call("release", held.hold),
    };
  }

  retire(): Promise<void> {
    const { layout } = this.#parts;
    return guarded(layout.database, async () => {
      if (isShortOfRoom(layout)) releaseReserve(layout);
      await this.#backlog.retire(this.coordinator);
    });
  }

  async close(): Promise<void> {
    const { leave, follower, lease } = this.#parts;
    await Promise.all([leave(), this.#follower === follower || this.#follower.stop()]);
    // Tidying that fails here is done by the next backup.
    if (lease) await rm(this.#copyPath, { force: true }).catch(() => {});
    await this.coordinator.close();
    if (lease) await this.retire().catch(() => {});
  }

  #take({ state, copy }: Captured): State {
    this.#copy = copy === "no-room" ? undefined : copy;
    this.#uncopiedFrom = copy === "no-room" ? state.point.position : Number.POSITIVE_INFINITY;
    return state;
  }

  #fromCopy<T>(
    { pageSize }: Copy,
    read: (fill: (first: number, images: Buffer) => void) => T,
  ): Promise<T> {
    return guarded(this.#parts.layout.database, () =>
      withFile(this.#copyPath, "r", (fd) =>
        read((first, images) => images.fill(0, readInto(fd, (first - 1) * pageSize, images))),
      ),
    );
  }

  async *#changedAfter(position: number): AsyncGenerator<ChangedRead> {
    for (let first = 1; ; ) {
      const { selection, watermark } = await this.#readChanged(position, first);
      const last = selection.pages.at(-1);
      if (last === undefined) return;
      yield { writes: writesOf(selection), watermark };
      first = last + 1;
    }
  }

  async #readChanged(position: number, first: number): Result<"readChanged"> {
    const copy = this.#copy;
    if (!copy) return this.#follower.call("readChanged", position, first);
    const changes = new PageChanges(copy.changes.since, copy.changes.bytes);
    const selection = await this.#fromCopy(copy, (fill) =>
      selectionOf(changes, { position, first }, copy, fill),
    );
    return { selection, watermark: copy.position };
  }

  /** The follower reads the next pages while these are being stored. */
  #readAhead(range: PageRange): Result<"read"> {
    const ahead = this.#ahead;
    this.#ahead = undefined;
    const isAhead = ahead?.first === range.first && ahead.last === range.last;
    return (isAhead ? ahead.read : this.#follower.call("read", range)).then((result) => {
      const { first, bytes, pageSize, more } = result.stretch;
      if (!more) return result;
      const next = { first: first + bytes.length / pageSize, last: range.last };
      this.#ahead = { ...next, read: this.#follower.call("read", next) };
      this.#ahead.read.catch(() => {});
      return result;
    });
  }

  #askForBeforeImages(): Promise<unknown> {
    this.#beforeImages ??= enter(this.coordinator, "snapshot");
    return this.#beforeImages;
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
