import { type Coordinator, damaged, Ledger, NO_ANCESTRY } from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import { fingerprintAt } from "../disk.js";
import { replaced } from "../failure.js";
import type { Layout } from "../layout.js";
import { Chronicle } from "../state/chronicle.js";
import { GAP } from "../state/segments.js";
import { hasRole, notesOf } from "../state/sharing.js";
import type { Connections } from "./connections.js";
import { copyCommits, type Sighting } from "./copy-commits.js";
import type { DatabaseFile } from "./database-file.js";
import { Survey } from "./survey.js";
import { isWrittenBack, type Wal, type WalIndex } from "./wal.js";

/** Hints: the last position that was handed out, and the empty WAL that a cursor was found to lead to. */
const WITNESS = "witness";
const SIGHTED = "sighted";
/** A hint that a page was found to differ from its term, which every follower has to hear. */
const DOUBTED = "doubted";

export interface TrackerParts {
  readonly layout: Layout;
  readonly file: DatabaseFile;
  /** Undefined where the file is locked against everyone, and there is no WAL. */
  readonly connections: Connections | undefined;
  readonly coordinator: Coordinator;
  /** Ends this process. Its parent repeats what it had asked in a new one. */
  readonly quit: () => void;
  /** The timeline that the database must still have, if it was followed before. */
  readonly timeline: string | undefined;
}

/** Brings the chronicle up to the database, by proof or across a gap. Every call is within a turn. */
export class Tracker {
  /** As of the last `catchUp`. */
  index: WalIndex | undefined;
  /** The WAL belongs to another file, so closing the database would write wrong pages into it. */
  foundStaleWal = false;
  readonly #parts: TrackerParts;
  #timeline: string | undefined;
  #chronicle: Chronicle | undefined;
  /** The file's pages have been compared with the terms since it was opened. */
  #verified = false;
  /** Ever since the last `catchUp` a reader of ours has kept uncopied frames from being lost. */
  #pinned = false;
  #dataVersion: unknown;
  /** When the file was last written, while our reader keeps every checkpoint from writing it. */
  #frozenAt: bigint | undefined;

  constructor(parts: TrackerParts) {
    this.#parts = parts;
    this.#timeline = parts.timeline;
  }

  get chronicle(): Chronicle {
    return this.#chronicle as Chronicle;
  }

  /**
   * Leaves a read transaction open, in which the chronicle's pages can be read. False if the WAL was
   * reset, and only another follower, whose reader was open then, can tell that nothing was lost.
   */
  async catchUp(anotherPins: boolean): Promise<boolean> {
    const { file, connections, coordinator } = this.#parts;
    const beforeImages = (await coordinator.holders()).some(hasRole("snapshot"));
    const doubted = (await coordinator.peek(DOUBTED)) === "yes";
    const known = await this.#readChronicle();
    const overwritten = this.#isOverwritten;
    if (overwritten) await Survey.untilStill(file);
    if (known && overwritten && file.lastPage > known.terms.lastPage) this.#startAfresh();
    if (connections) connections.beginRead();
    else file.readHeader();
    const index = file.wal && connections?.index();
    const sighting = { file, connections, index, beforeImages };
    const frozenAt = index && isWrittenBack(index) ? file.modifiedAt : undefined;
    this.index = index;
    if (this.#isOverwritten && !overwritten) return this.catchUp(anotherPins);

    const vouched = anotherPins && known?.identity.file === file.fingerprint;
    let outcome: boolean | "wait" = false;
    if (overwritten) file.readHeader();
    const trusted = (this.#verified || vouched) && !overwritten && !doubted;
    if (known && known.cursor !== GAP && trusted) {
      outcome = file.wal
        ? await this.#followWal(known, sighting, file.wal, vouched)
        : this.#dataVersion === connections?.dataVersion();
    }
    if (outcome === "wait") return false;
    if (!outcome) await this.#survey(known, sighting);

    this.#verified = true;
    this.#pinned = index !== undefined;
    this.#frozenAt = frozenAt;
    this.#timeline = this.chronicle.identity.timeline;
    if (!index) this.#dataVersion = connections?.dataVersion();
    else if (index.frames === 0) await coordinator.post(SIGHTED, this.#sighted(index));
    if (doubted) await coordinator.post(DOUBTED, "no");
    connections?.dropOlder();
    return true;
  }

  /** Makes the chronicle durable, as it must be before a position is handed out. */
  async publish(): Promise<void> {
    const { file, coordinator } = this.#parts;
    const { identity, point } = this.chronicle;
    const witness = `${identity.timeline} ${point.position}`;
    if ((await coordinator.peek(WITNESS)) === witness) return;
    file.syncWal();
    this.chronicle.sync();
    await coordinator.post(WITNESS, witness);
  }

  /** Consecutive pages at the chronicle's point. One that changed unseen has the file read afresh. */
  readPages(first: number, images: Buffer): void {
    const { file, coordinator } = this.#parts;
    file.readPages(first, images, this.index);
    const page = this.chronicle.terms.firstOther(first, images);
    if (page === undefined) return;
    // If the hint is lost, the next backup fails here too.
    coordinator.post(DOUBTED, "yes").catch(() => {});
    throw damaged(`Page ${page} of ${file.path} (data set "pages") is not what SQLite committed.`, {
      hint: "Something else wrote to the file, or the disk is failing. The next backup takes the file as it is, after a gap.",
    });
  }

  unpin(): void {
    this.#pinned = false;
    this.#frozenAt = undefined;
    this.#parts.connections?.endReads();
  }

  /** After a failure, memory may be ahead of the disk. */
  forget(): void {
    this.#chronicle = undefined;
    this.#dataVersion = Number.NaN;
    this.unpin();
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
    throw replaced(file.path);
  }

  async #readChronicle(): Promise<Chronicle | undefined> {
    const { layout, file, coordinator } = this.#parts;
    if (!this.#chronicle) Chronicle.adoptRestored(layout, file.fingerprint);
    const known = Chronicle.read(layout, this.#chronicle);
    this.#chronicle = known;
    if (this.#timeline !== undefined && known?.identity.timeline !== this.#timeline)
      throw replaced(file.path);
    const [timeline, position] = (await coordinator.peek(WITNESS))?.split(" ") ?? [];
    if (known && known.identity.timeline === timeline && known.point.position < Number(position)) {
      // The spool has lost commits that may have been shipped. Their positions are never used again.
      known.skip(Number(position));
      known.save();
    }
    return known;
  }

  async #followWal(
    known: Chronicle,
    sighting: Sighting,
    wal: Wal,
    vouched: boolean,
  ): Promise<boolean | "wait"> {
    const index = sighting.index as WalIndex;
    const cursor = wal.find(known.cursor, index);
    if (cursor) return copyCommits(known, sighting, cursor);
    const isSameWal = known.cursor.startsWith(index.salt);
    // Its file may have just been reset, but only if it was wholly written back.
    if (isSameWal && !isWrittenBack(index)) return false;
    if (this.#pinned) {
      // Under our reader, only a WAL whose every frame we have can be reset.
      return isSameWal || index.frames === 0 || copyCommits(known, sighting, wal.cursorAt(0));
    }
    if (!vouched) return false;
    return (await this.#parts.coordinator.peek(SIGHTED)) === this.#sighted(index) || "wait";
  }

  #sighted({ header }: WalIndex): string {
    return `${header} ${this.chronicle.cursor}`;
  }

  async #survey(known: Chronicle | undefined, sighting: Sighting): Promise<void> {
    const { layout, file } = this.#parts;
    const survey = await Survey.of(sighting);
    const from = known && survey.continuationOf(known);
    const proved = known && (from !== undefined || survey.isUnchangedFrom(known.terms));
    const place = { file: file.fingerprint, folder: fingerprintAt(layout.folder) };
    const isOtherFile = known?.identity.file !== place.file;
    const isOtherFolder = known?.identity.folder !== place.folder;
    // The old WAL can hide every page of the new file. A database that was moved took its folder along.
    if (isOtherFile && !(proved && isOtherFolder)) this.#checkNotStale(known, sighting);
    if (!known || (!proved && isOtherFile)) {
      const timeline = randomId();
      this.#chronicle = new Chronicle(layout, {
        identity: { timeline, ancestry: NO_ANCESTRY, ...place },
        point: { position: 1, time: Date.now(), stamp: timeline },
        cursor: survey.cursor,
        terms: survey.terms,
      });
      return this.#chronicle.save();
    }
    if (from ? !copyCommits(known, sighting, from) : !proved) {
      const pins = await new Ledger(notesOf(layout, known.identity.timeline)).pins();
      survey.crossGap(known, pins.size > 0);
    }
    if (known.cursor === survey.cursor && !isOtherFile && !isOtherFolder) return;
    known.cursor = survey.cursor;
    known.identity = { ...known.identity, ...place };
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
