import { existsSync } from "node:fs";
import {
  type Coordinator,
  damaged,
  isStillOpenError,
  NO_ANCESTRY,
  type State,
} from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import { fingerprintAt, isSameEntry } from "@stillopen/source-kit/files";
import { replaced, stopped } from "../failure.js";
import type { Layout } from "../layout.js";
import { startAfterStandby } from "../standby/record.js";
import { Chronicle } from "../state/chronicle.js";
import { GAP } from "../state/segments.js";
import { snapshotCheckOf, WITNESS, witnessOf } from "../state/sharing.js";
import { stateFrom } from "../state/state-file.js";
import type { Connections } from "./connections.js";
import { copyCommits, type Sighting } from "./copy-commits.js";
import type { DatabaseFile } from "./database-file.js";
import type { Housekeeper } from "./housekeeper.js";
import { allEnded } from "./retry.js";
import { Survey } from "./survey.js";
import { type Cursor, isBlank, isWrittenBack, type Wal, type WalIndex } from "./wal.js";

/** A hint: the empty WAL that a cursor was found to lead to. */
const SIGHTED = "sighted";
/** A hint that a page was found to differ from its term, which every follower has to hear. */
const DOUBTED = "doubted";

export interface TrackerParts {
  readonly layout: Layout;
  readonly file: DatabaseFile;
  /** Undefined where the database is closed, and is read as a plain file. */
  readonly connections: Connections | undefined;
  readonly coordinator: Coordinator;
  readonly housekeeper: Housekeeper;
  /** Ends this follower. The parent repeats what it had asked with a new one. */
  readonly quit: () => void;
  /** The timeline that the database must still have, if it was followed before. */
  readonly timeline: string | undefined;
}

/** A page in the file may be from a later commit than the last that was copied. */
class Overtaken extends Error {}

/** Brings the chronicle up to the database, by proof or across a gap. Every call is within a turn. */
export class Tracker {
  /** As of the last `catchUp`. */
  index: WalIndex | undefined;
  /** The WAL belongs to another file, so closing the database would write wrong pages into it. */
  foundStaleWal = false;
  /** Whether a damaged state file may be given up, which makes a gap. */
  mayMend: boolean;
  /**
   * Until then, checkpoints stop where they are. A quick writer could not reset the WAL after its own, and
   * would run another after each commit, with its syncs.
   */
  racesUntil = 0;
  readonly #parts: TrackerParts;
  readonly #isSnapshotRunning: () => Promise<boolean>;
  #timeline: string | undefined;
  #chronicle: Chronicle | undefined;
  /** The file's pages have been compared with the terms since it was opened. */
  #verified = false;
  /** Ever since the last `catchUp` a lock of ours has kept uncopied frames from being lost. */
  #pinned = false;
  /** No checkpoint can pass `index`. */
  #holdsBack = false;
  #needsBeforeImages = false;
  /** Our read mark has been left behind `index`, for a quick writer's sake. */
  #hasKeptMark = false;
  #dataVersion: unknown;
  /** When the file was last written, while our lock keeps every checkpoint from writing it. */
  #frozenAt: bigint | undefined;

  constructor(parts: TrackerParts) {
    this.#parts = parts;
    this.#isSnapshotRunning = snapshotCheckOf(parts.coordinator);
    this.#timeline = parts.timeline;
    this.mayMend = parts.timeline !== undefined;
  }

  get chronicle(): Chronicle {
    return this.#chronicle as Chronicle;
  }

  /** Whether checkpoints are held back for a quick writer's sake, which a turn has to end once it has slowed. */
  get holdsMark(): boolean {
    const { slots } = this.#parts.connections ?? {};
    return this.#hasKeptMark || (!this.#needsBeforeImages && !!slots?.holdsBack);
  }

  get isRacing(): boolean {
    return performance.now() < this.racesUntil;
  }

  /**
   * Leaves the locks under which the chronicle's pages can be read. False if the WAL was reset, and only
   * another follower, which had it pinned then, can tell that nothing was lost. With `keepLock`, the file
   * stays as it is: checkpoints are held back, and it does not try `withoutLock` first.
   */
  async catchUp(anotherPins: boolean, keepLock = false): Promise<boolean> {
    const { file, connections, coordinator } = this.#parts;
    const beforeImages = await this.#isSnapshotRunning();
    const doubted = (await coordinator.peek(DOUBTED)) === "yes";
    const known = await this.#readChronicle();
    const overwritten = this.#isOverwritten;
    if (overwritten) await Survey.untilStill(file);
    if (known && overwritten && file.index() && file.lastPage > known.terms.lastPage)
      this.#startAfresh();
    this.#needsBeforeImages = beforeImages;
    const holdBack = keepLock || beforeImages || this.isRacing;
    if (!connections) file.readHeader();
    const index = await connections?.beginRead(holdBack);
    this.#holdsBack = holdBack || !connections?.slots;
    const sighting = { file, connections, index, beforeImages };
    const frozenAt = this.#isFileStill(index) ? file.modifiedAt : undefined;
    this.index = index;
    if (this.#isOverwritten && !overwritten) return this.catchUp(anotherPins);

    const vouched =
      anotherPins && !!known && isSameEntry(known.identity.file, file.fingerprint) !== "no";
    const version = index ? undefined : this.#version();
    let outcome: boolean | "wait" = false;
    if (overwritten) file.readHeader();
    const trusted = (this.#verified || vouched) && !overwritten && !doubted;
    if (known && known.cursor !== GAP && trusted) {
      outcome = file.wal
        ? await this.#followWal(known, sighting, file.wal, vouched)
        : this.#dataVersion === version;
    }
    if (outcome === "wait") return false;
    if (!outcome) {
      if (!this.#holdsBack) return this.catchUp(anotherPins, true);
      if (index) connections?.releaseWriters();
      if (index?.frames === 0) file.checkWhole();
      const read = (): Promise<Survey> => Survey.of(sighting, known?.terms);
      const survey = await (keepLock || !this.stallsWriters ? read() : this.withoutLock(read));
      if (!survey) return this.catchUp(anotherPins, true);
      await this.#takeIn(survey, known, sighting);
    }

    this.#verified = true;
    this.#pinned = index !== undefined;
    if (index) this.#advanceUnlessRacing(index, holdBack);
    this.#frozenAt = this.#isFileStill(index) ? frozenAt : undefined;
    this.#timeline = this.chronicle.identity.timeline;
    if (!index) this.#dataVersion = version;
    else if (index.frames === 0) await coordinator.post(SIGHTED, this.#sighted(index));
    if (doubted) await coordinator.post(DOUBTED, "no");
    return true;
  }

  /** For the end of a turn: if the file has all that was copied, lets the app reset the WAL. */
  rest(): boolean {
    const { index } = this;
    const { file, connections } = this.#parts;
    if (!index || !connections?.slots) return !!index && isWrittenBack(index);
    const { slots } = connections;
    // Slot 0 is not touched without need, since a checkpoint that meets our lock gives up.
    const now = index.isFromScan ? undefined : file.index();
    const isDue = index.isFromScan || (now?.header === index.header && isWrittenBack(now));
    const rests = isDue && slots.rest(index);
    if (rests) this.#hasKeptMark = false;
    else this.#advanceUnlessRacing(index, this.#needsBeforeImages || this.isRacing);
    this.#frozenAt = slots.isFileStill ? (this.#frozenAt ?? file.modifiedAt) : undefined;
    return rests;
  }

  /** Lets a checkpoint go as far as has been copied. False unless it was held back for a quick writer's sake. */
  admitCheckpoint(): boolean {
    const { connections } = this.#parts;
    if (!this.index || !this.#hasKeptMark) return false;
    connections?.advance(this.index, true);
    if (!connections?.slots?.isFileStill) this.#frozenAt = undefined;
    return true;
  }

  #advanceUnlessRacing(index: WalIndex, holdBack: boolean): void {
    const { connections } = this.#parts;
    this.#hasKeptMark = this.isRacing && !!connections?.slots && !connections.holdsWriters;
    if (!this.#hasKeptMark) connections?.advance(index, holdBack);
  }

  /** Reads pages beside the app's checkpoints, and holds those back only if one got ahead of us. */
  async reading<T>(read: () => T): Promise<T> {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Overtaken)) throw error;
      await this.catchUp(false, true);
      return read();
    }
  }

  /** Outside WAL mode, our read transaction keeps every writer from committing. */
  get stallsWriters(): boolean {
    const { file, connections } = this.#parts;
    return !file.wal && connections !== undefined && !connections.holdsWriters;
  }

  /**
   * Where `stallsWriters`: does a long read with no lock, and then takes that again. Undefined if anyone
   * wrote meanwhile, after which `catchUp` is needed.
   */
  async withoutLock<T>(read: () => T | Promise<T>): Promise<T | undefined> {
    const { file } = this.#parts;
    const connections = this.#parts.connections as Connections;
    // A transaction that is rolled back can write to the file too, and leaves the version as it was.
    const versionNow = (): string => `${file.changeCounter} ${file.modifiedAt}`;
    const before = versionNow();
    connections.endReads();
    const result = await read();
    await connections.beginRead(true);
    return !file.wal && versionNow() === before ? result : undefined;
  }

  /** Makes the chronicle durable, as it must be before a position is handed out. */
  async publish(): Promise<void> {
    const { file, coordinator } = this.#parts;
    const witness = this.#witness;
    if ((await coordinator.peek(WITNESS)) === witness) return;
    // Other databases are served meanwhile. Both have to end before a descriptor can be closed.
    await allEnded([file.syncWal(), this.chronicle.sync()]);
    await coordinator.post(WITNESS, witness);
  }

  /** What `catchUp` and `publish` would come to, if a few reads show that they have nothing to do. */
  async publishedIfUnchanged(): Promise<State | undefined> {
    const { file, coordinator, layout } = this.#parts;
    const chronicle = this.#chronicle;
    if (!chronicle || !this.#pinned || !this.index) return undefined;
    if (!file.isInPlace || this.#isOverwritten || !existsSync(layout.state)) return undefined;
    const isSame = this.index.isFromScan
      ? isBlank(file.indexFd as number)
      : this.#hasOnlyWhatWasSeen(this.index);
    const isPublished = (await coordinator.peek(WITNESS)) === this.#witness;
    const isSound = (await coordinator.peek(DOUBTED)) !== "yes";
    return isSame && isPublished && isSound ? chronicle.state : undefined;
  }

  /** Once a checkpoint has ended, a turn has to let the app reset the WAL. */
  #hasOnlyWhatWasSeen({ header }: WalIndex): boolean {
    const now = this.#parts.file.index();
    return now?.header === header && (this.#frozenAt !== undefined || !isWrittenBack(now));
  }

  get #witness(): string {
    const { identity, point } = this.chronicle;
    return `${identity.timeline} ${point.position}`;
  }

  /** Consecutive pages at the chronicle's point. One that changed unseen has the file read afresh. */
  readPages(first: number, images: Buffer): void {
    const { file, coordinator } = this.#parts;
    file.readPages(first, images, this.index);
    const page = this.chronicle.terms.firstOther(first, images);
    if (page === undefined) return;
    if (!this.#holdsBack) throw new Overtaken();
    // If the hint is lost, the next backup fails here too.
    coordinator.post(DOUBTED, "yes").catch(() => {});
    throw damaged(`Page ${page} of ${file.path} (data set "pages") is not what SQLite committed.`, {
      hint: "Something else wrote to the file, or the disk is failing. The next backup takes the file as it is, after a gap.",
    });
  }

  unpin(): void {
    this.#pinned = this.#hasKeptMark = false;
    this.#frozenAt = undefined;
    this.#parts.connections?.endReads();
  }

  /** After a failure, memory may be ahead of the disk. */
  forget(): void {
    this.#chronicle = undefined;
    this.#dataVersion = Number.NaN;
    this.unpin();
  }

  /** Outside WAL mode: differs once anyone has committed. */
  #version(): unknown {
    const { connections, file } = this.#parts;
    return connections ? file.changeCounter : file.modifiedAt;
  }

  #isFileStill(index: WalIndex | undefined): boolean {
    return this.#parts.connections?.slots?.isFileStill ?? (!!index && isWrittenBack(index));
  }

  /** Then it was not SQLite that wrote it: another database may have been copied over this one. */
  get #isOverwritten(): boolean {
    return this.#frozenAt !== undefined && this.#frozenAt !== this.#parts.file.modifiedAt;
  }

  /** The WAL's index has the old size, so SQLite calls a larger file malformed while we keep that index alive. */
  #startAfresh(): never {
    const { file, quit } = this.#parts;
    const index = file.index();
    this.foundStaleWal = !index || !isWrittenBack(index);
    quit();
    throw stopped(file.path);
  }

  async #readChronicle(): Promise<Chronicle | undefined> {
    const { layout, file, coordinator } = this.#parts;
    if (!this.#chronicle) Chronicle.adoptRestored(layout, file.fingerprint);
    const known = this.#readOrMend();
    this.#chronicle = known;
    if (this.#timeline !== undefined && known?.identity.timeline !== this.#timeline)
      throw replaced(file.path);
    const handedOut = known ? await witnessOf(coordinator, known.identity.timeline) : 0;
    // The spool has lost commits that may have been shipped. Their positions are never used again.
    if (known && known.point.position < handedOut) known.skipLost(handedOut);
    return known;
  }

  #readOrMend(): Chronicle | undefined {
    const { layout, file } = this.#parts;
    try {
      return Chronicle.read(layout, this.#chronicle) ?? Chronicle.mend(layout, file.fingerprint);
    } catch (error) {
      const mayMend = this.mayMend && isStillOpenError(error, "DAMAGED");
      const mended = mayMend && Chronicle.mend(layout, file.fingerprint);
      if (!mended) throw error;
      return mended;
    }
  }

  #copy(known: Chronicle, sighting: Sighting, from: Cursor): Promise<boolean> {
    return copyCommits(known, sighting, from, this.#parts.housekeeper);
  }

  async #followWal(
    known: Chronicle,
    sighting: Sighting,
    wal: Wal,
    vouched: boolean,
  ): Promise<boolean | "wait"> {
    const index = sighting.index as WalIndex;
    const cursor = wal.find(known.cursor, index);
    if (cursor) return this.#copy(known, sighting, cursor);
    const isSameWal = known.cursor.startsWith(index.salt);
    // Its file may have just been reset, but only if it was wholly written back.
    if (isSameWal && !isWrittenBack(index)) return false;
    if (this.#pinned) {
      // Under our lock, only a WAL whose every frame we have can be reset.
      return isSameWal || index.frames === 0 || this.#copy(known, sighting, wal.cursorAt(0));
    }
    if (!vouched) return false;
    return (await this.#parts.coordinator.peek(SIGHTED)) === this.#sighted(index) || "wait";
  }

  #sighted({ header }: WalIndex): string {
    return `${header} ${this.chronicle.cursor}`;
  }

  async #takeIn(survey: Survey, known: Chronicle | undefined, sighting: Sighting): Promise<void> {
    const { layout, file } = this.#parts;
    const from = known && survey.continuationOf(known);
    const bookkeeping = known && !from ? survey.bookkeepingSince(known.terms) : undefined;
    const proved = !!known && (!!from || !!bookkeeping || survey.isUnchangedFrom(known.terms));
    const place = { file: file.fingerprint, folder: fingerprintAt(layout.folder) };
    const sameFile = known ? isSameEntry(known.identity.file, place.file) : "no";
    // A database that was moved took its folder along. One that was put in its place did not.
    const isMoved = !!known && isSameEntry(known.identity.folder, place.folder) === "no";
    // The old WAL can hide every page of the new file.
    if (sameFile === "no" && !(proved && isMoved)) this.#checkNotStale(known, sighting);
    const mayBeKnown = sameFile === "perhaps" || isMoved;
    const isKnown =
      proved ||
      sameFile === "yes" ||
      (!!known && mayBeKnown && survey.mayComeFrom(known.terms, sameFile === "no"));
    if (!known || !isKnown) {
      const timeline = randomId();
      const asNew = { ancestry: NO_ANCESTRY, position: 1, time: Date.now() };
      const { ancestry, ...point } =
        (known ? undefined : startAfterStandby(layout, place.file, survey.terms)) ?? asNew;
      const start = {
        identity: { timeline, ancestry, ...place },
        point: { ...point, stamp: timeline },
        cursor: survey.cursor,
        terms: survey.terms,
      };
      this.#chronicle = new Chronicle(layout, stateFrom(start));
      return this.#chronicle.save();
    }
    if (bookkeeping) known.append([known.entryOf([bookkeeping])], survey.cursor);
    else if (from ? !(await this.#copy(known, sighting, from)) : !proved) survey.crossGap(known);
    const { identity, cursor, terms } = known;
    const isInPlace = identity.file === place.file && identity.folder === place.folder;
    if (cursor === survey.cursor && isInPlace && terms.firstPage) return;
    terms.firstPage = survey.terms.firstPage;
    known.cursor = survey.cursor;
    known.identity = { ...identity, ...place };
    known.save();
  }

  #checkNotStale(known: Chronicle | undefined, { file, index }: Sighting): void {
    if (!index?.frames || !known?.cursor.startsWith(index.salt)) return;
    this.foundStaleWal = true;
    throw damaged(`${file.path} was replaced, and the -wal beside it is the old file's.`, {
      hint: "Move the -wal and the -shm away before anything opens the database, or they will corrupt it. If you put back a copy together with its own -wal, open and close it once with SQLite.",
    });
  }
}
