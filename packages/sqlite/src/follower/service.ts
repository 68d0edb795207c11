import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { CommitEvent, State, StillOpenError } from "@stillopen/core/internal";
import { openCoordinator } from "@stillopen/source-kit";
import { hasRoom, isSameEntry, isWritable, noRoom, roomAt } from "@stillopen/source-kit/files";
import { inUse, notFound, readOnly, replaced } from "../failure.js";
import { Layout } from "../layout.js";
import type { PageRange } from "../pages.js";
import type { Chronicle } from "../state/chronicle.js";
import { lost } from "../state/spool-reader.js";
import { type Identity, readStateUnlessDamaged } from "../state/state-file.js";
import { PageBlocks, type ReadPages, type Stretch } from "../stretch.js";
import { Connections } from "./connections.js";
import { DatabaseFile } from "./database-file.js";
import { Follower } from "./follower.js";
import { Housekeeper } from "./housekeeper.js";
import { type Copy, describeCopy, makeCopy } from "./local-copy.js";
import { checkLinks, checkOtherPaths } from "./second-path.js";
import { checkNobodyHasOpen, isSelfContained, lockAgainstAll } from "./sole-use.js";

/** The least size of a -shm file. */
const INDEX_BYTES = 2 ** 15;
/** How long open transactions are given to end. */
const HOLD_WAIT_MS = 50;
/** A caller that stalls must not keep the writers waiting. */
const HOLD_MS = 1000;
/** What is still running by then is cut short. */
const LEAVE_MS = 5000;

/** Each block is copied before the next is made, so all databases share these. */
const blocks = new PageBlocks();

export interface Opening {
  readonly path: string;
  /** The state folder, if it is not the usual one. */
  readonly folder?: string | undefined;
  /** "lock" keeps everyone else out, and opens no connection. */
  readonly how: "follow" | "enable-wal" | "lock";
  /** What an earlier follower found, which must still be so. */
  readonly identity?: Identity | undefined;
}

export interface Captured {
  readonly state: State;
  /** Without room for one, pages come from the database, and any commit fails the backup. */
  readonly copy: Copy | "no-room" | undefined;
}

export interface PagesRead extends Stretch {
  readonly watermark: number;
}

export interface Identified {
  readonly identity: Identity;
  readonly isWal: boolean;
  readonly isReadOnly: boolean;
}

/** What the parent can ask of the follower of one database. */
export class Service {
  readonly #quit: () => void;
  readonly #tellOfNews: () => void;
  /** The parent is told once, until it has asked for the head again. */
  #hasTold = false;
  #file: DatabaseFile | undefined;
  #opened: Promise<unknown> = Promise.resolve();
  #closed: Promise<void> | undefined;
  #follower!: Follower;
  /** Set where the database is read as a plain file: what to throw unless it is closed. */
  #notClosed: StillOpenError | undefined;
  #holds = 0;
  #holdTimer: NodeJS.Timeout | undefined;

  constructor(quit: () => void, tellOfNews: () => void) {
    this.#quit = quit;
    this.#tellOfNews = tellOfNews;
  }

  open(opening: Opening): Promise<void> {
    const opened = this.#open(opening);
    this.#opened = opened.catch(() => {});
    return opened;
  }

  async #open({ path, folder, how, identity }: Opening): Promise<void> {
    const layout = new Layout(path, folder);
    const file = DatabaseFile.ifPresent(path);
    // Whether this follower or the last one finds a known database gone, the answer is the same.
    if (!file) throw identity ? replaced(path) : notFound(path);
    this.#file = file;
    if (identity) checkStillKnown(layout, file, identity);
    checkLinks(file, layout);
    await checkOtherPaths(file);
    if (how === "lock") lockAgainstAll(file);
    else file.readHeader();
    this.#notClosed =
      how === "lock"
        ? inUse(path, "a process that has just left it unfinished")
        : obstacleToWal(file, layout);
    const connections = this.#notClosed ? undefined : new Connections(file);
    const coordinator = await openCoordinator(layout);
    const timeline = identity?.timeline;
    this.#follower = new Follower(
      {
        layout,
        file,
        connections,
        coordinator,
        housekeeper: new Housekeeper(layout, coordinator),
        timeline,
        quit: this.#quit,
      },
      () => this.#onNews(),
    );
    // If this fails, the first request says why.
    await this.#follower.freeRoom().catch(() => {});
    if (how === "enable-wal") await connections?.enableWal();
    // After a restart nobody asks, and the WAL must not go unwatched.
    if (identity && connections) await this.#follower.inTurn(() => {});
    // Held open, the WAL's index would be taken for that of the next database at this path.
    if (connections) this.#follower.watch().then(this.#quit, this.#quit);
  }

  /** `mayMend` lets a damaged state file be given up. */
  identify(mayMend = false): Promise<Identified> {
    const { parts, tracker } = this.#follower;
    this.#checkClosed();
    tracker.mayMend ||= mayMend;
    return this.#follower.inTurn(() => ({
      identity: tracker.chronicle.identity,
      isWal: parts.file.wal !== undefined,
      isReadOnly: !parts.connections || !isWritable(parts.file.path),
    }));
  }

  /** The last commit, durably. An event becomes a commit of its own first. */
  async head(event?: CommitEvent): Promise<State> {
    this.#hasTold = false;
    const known = event ? undefined : await this.#follower.headIfUnchanged();
    const state = known ?? (await this.#published(() => this.#add(event)));
    if (event) await this.#follower.tellOthers();
    return state;
  }

  capture(event: CommitEvent, copyPath: string): Promise<Captured> {
    const { tracker } = this.#follower;
    return this.#published(async () => {
      const outcome = await makeCopy(this.#follower, copyPath);
      if (tracker.stallsWriters) tracker.unpin();
      const state = this.#add(event);
      // A backup's log starts a segment, so that no damage to the spool before it is in its way.
      tracker.chronicle.save();
      return { state, copy: describeCopy(outcome, tracker.chronicle) };
    });
  }

  read(range: PageRange): Promise<PagesRead> {
    return this.#readPages(({ terms }, read) => blocks.ofRange(range, terms, read));
  }

  /** The position after which every page's changes are known. */
  changesSince(): Promise<number> {
    return this.#follower.inTurn(() => this.#follower.tracker.chronicle.changes.since);
  }

  /** The next pages, from `first` on, that have changed after a position. */
  readChanged(position: number, first: number): Promise<PagesRead> {
    return this.#readPages(({ changes, terms }, read) => {
      if (changes.since > position)
        throw lost(
          `What changed in ${this.#follower.parts.file.path} after position ${position} is no longer known.`,
        );
      return blocks.ofChanges(changes, { position, first }, terms, read);
    });
  }

  /** The last commit. Until `release` transactions wait, if they can be made to; `isAt` is the proof. */
  hold(copyPath: string, earlier?: Copy): Promise<Captured & { hold: number }> {
    return this.#follower.inTurn(async () => {
      const { parts, tracker } = this.#follower;
      this.release(this.#holds);
      const { connections } = parts;
      if (connections?.holdWriters(HOLD_WAIT_MS) || connections?.holdNewWriters(HOLD_WAIT_MS))
        await tracker.catchUp(false);
      const { chronicle } = this.#follower.tracker;
      const { state } = chronicle;
      const isCurrent = earlier?.position === state.point.position;
      const copy = isCurrent
        ? earlier
        : describeCopy(await makeCopy(this.#follower, copyPath), chronicle);
      const hold = ++this.#holds;
      this.#holdTimer = setTimeout(() => this.release(hold), HOLD_MS);
      return { state, copy, hold };
    });
  }

  /** Whether this is still the last commit. */
  isAt(position: number): Promise<boolean> {
    return this.#follower.inTurn(() => {
      this.#checkClosed();
      return this.#follower.tracker.chronicle.point.position === position;
    });
  }

  release(hold: number): void {
    if (hold !== this.#holds || !this.#holdTimer) return;
    clearTimeout(this.#holdTimer);
    this.#holdTimer = undefined;
    this.#follower.parts.connections?.releaseWriters();
  }

  checkAlone(): void {
    checkNobodyHasOpen(this.#follower.parts.file.path);
  }

  /** It never fails, and leaves no lock or descriptor behind. */
  close(): Promise<void> {
    this.#closed ??= this.#close().catch(() => {});
    return this.#closed;
  }

  async #close(): Promise<void> {
    const patience = setTimeout(() => {
      this.#file?.abandon();
      void this.#follower?.refuseMore();
    }, LEAVE_MS);
    await this.#opened;
    try {
      if (!this.#follower) return;
      const { parts, tracker } = this.#follower;
      this.release(this.#holds);
      await this.#follower.leave().catch(() => {});
      await this.#follower.refuseMore();
      clearTimeout(patience);
      await parts.connections?.close(!tracker.foundStaleWal).catch(() => {});
      await parts.coordinator.close();
    } finally {
      clearTimeout(patience);
      this.#file?.close();
    }
  }

  #onNews(): void {
    if (!this.#hasTold) this.#tellOfNews();
    this.#hasTold = true;
  }

  #published<T>(work: () => T | Promise<T>): Promise<T> {
    return this.#follower.inTurn(async () => {
      const result = await work();
      this.#checkClosed();
      await this.#follower.tracker.publish();
      return result;
    });
  }

  #checkClosed(): void {
    if (this.#notClosed && !isSelfContained(this.#follower.parts.file.path)) throw this.#notClosed;
  }

  #add(event: CommitEvent | undefined): State {
    const { chronicle } = this.#follower.tracker;
    if (event) chronicle.append([{ events: [event], changes: [], tallies: [] }], chronicle.cursor);
    return chronicle.state;
  }

  #readPages(stretchOf: (chronicle: Chronicle, read: ReadPages) => Stretch): Promise<PagesRead> {
    const { tracker } = this.#follower;
    return this.#published(() =>
      tracker.reading(() => {
        const { bytes, next } = stretchOf(tracker.chronicle, (first, images) =>
          tracker.readPages(first, images),
        );
        // Another request may be served before this reply is sent.
        return { bytes: Buffer.from(bytes), next, watermark: tracker.chronicle.point.position };
      }),
    );
  }
}

/** For a follower that takes over from another. */
function checkStillKnown(layout: Layout, file: DatabaseFile, { timeline }: Identity): void {
  const known = (readStateUnlessDamaged(layout.state) ?? readStateUnlessDamaged(layout.identity))
    ?.identity;
  if (known?.timeline !== timeline || isSameEntry(known.file, file.fingerprint) === "no")
    throw replaced(file.path);
}

/** Even to read a database in WAL mode, SQLite has to write beside it. */
function obstacleToWal(
  { path, isWalMode }: DatabaseFile,
  layout: Layout,
): StillOpenError | undefined {
  if (!isWalMode) return undefined;
  const hasIndex = existsSync(`${path}-shm`);
  if (!isWritable(path) || !(hasIndex || isWritable(dirname(path))))
    return readOnly(path, "and it is in use or was not closed cleanly: its -wal has commits");
  const isFull = layout.isStandIn && !hasIndex && !hasRoom(roomAt(path), INDEX_BYTES);
  return isFull ? noRoom(`SQLite to read the -wal of ${path}`) : undefined;
}
