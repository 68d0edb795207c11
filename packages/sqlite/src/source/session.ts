import { rm } from "node:fs/promises";
import { join } from "node:path";
import {
  type Ancestry,
  type BackupMode,
  type Batch,
  type CaptureStart,
  type Coordinator,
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
import type { Copy } from "../follower/service.js";
import type { Layout } from "../layout.js";
import { KIND, type PageRange, pagesIn } from "../pages.js";
import { enter, notesOf, retire } from "../state/sharing.js";
import { SpoolReader } from "../state/spool-reader.js";
import type { Identity } from "../state/state-file.js";
import { recordsOf, stretchOf } from "../stretch.js";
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
  readonly #copyPath: string;
  #follower: Supervisor;
  #copy: Copy | undefined;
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
    this.#copyPath = join(layout.folder, `copy-of-${parts.lease}`);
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
    const { state, copy } = await this.#follower.call("capture", request, this.#copyPath);
    this.#copy = copy;
    return { state, basis: "request", participants: [] };
  }

  async read(range: KeyRange): Promise<ShortRead> {
    const [copy, pages] = [this.#copy, pagesIn(range)];
    if (!copy) {
      const { stretch, watermark } = await this.#readAhead(pages);
      return { ...recordsOf(stretch), watermark };
    }
    const offset = (pages.first - 1) * copy.pageSize;
    const stretch = await guarded(this.#parts.layout.database, () =>
      withFile(this.#copyPath, "r", (fd) =>
        stretchOf(pages, copy, (images) => images.fill(0, readInto(fd, offset, images))),
      ),
    );
    return { ...recordsOf(stretch), watermark: copy.position };
  }

  /** No log leads on from a local copy, so for this backup the history ends there. */
  async head(): Promise<number> {
    return this.#copy?.position ?? (await this.#follower.call("head")).point.position;
  }

  log(after: Point, through: number): AsyncIterable<Batch> {
    return this.#spool.read(after, through);
  }

  changes(after: Point, through: number): AsyncIterable<Batch> {
    return this.#spool.read(after, through, true);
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
    this.#copy = held.copy;
    return {
      state: held.state,
      confirm: () => child.call("isHolding", held.hold),
      release: () => child.call("release", held.hold),
    };
  }

  retire(): Promise<void> {
    const { layout } = this.#parts;
    return guarded(layout.database, () => retire(layout, this.timeline, this.coordinator));
  }

  async close(): Promise<void> {
    const { leave, follower, lease } = this.#parts;
    await Promise.all([leave(), this.#follower === follower || this.#follower.stop()]);
    // Tidying that fails here is done by the next backup.
    if (lease) await rm(this.#copyPath, { force: true }).catch(() => {});
    await this.coordinator.close();
    if (lease) await this.retire().catch(() => {});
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
    this.#follower = new Supervisor({ path: layout.database, how: "lock" }, identity);
    await this.#follower.identify();
    return this.#follower.call("head");
  }
}
