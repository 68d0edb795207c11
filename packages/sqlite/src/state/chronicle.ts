import { closeSync, fdatasyncSync, ftruncateSync, openSync, renameSync, rmSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import {
  type Batch,
  type Commit,
  commitTime,
  decodeFrame,
  decodePiece,
  encodeFrame,
  encodePiece,
  endOf,
  follows,
  type PiecesName,
  type Point,
  type State,
  TieUps,
  Tokens,
} from "@stillopen/core/internal";
import { freeMemory, randomId } from "@stillopen/objects/internal";
import {
  createFolder,
  ifPresent,
  isSameEntry,
  openOrCreate,
  sizeAt,
  syncData,
  syncFolderSync,
  withFile,
  writeAt,
} from "@stillopen/source-kit/files";
import { isDiskFull } from "../failure.js";
import type { Layout } from "../layout.js";
import { PAGES, pageAt } from "../pages.js";
import { PageChanges } from "./page-changes.js";
import { PageTerms } from "./page-terms.js";
import { endOfSpool, GAP, piecesAt, readFrame, skipPieces } from "./segments.js";
import { lost } from "./spool-reader.js";
import {
  type Identity,
  readState,
  readStateUnlessDamaged,
  revisionOf,
  type SavedState,
  stateFrom,
  writeState,
} from "./state-file.js";

const SEGMENT_BYTES = { usual: 4 * 2 ** 20, least: 64 * 2 ** 10 };
const GAPS_KEPT = 32;

export type Entry = Omit<Commit, "position" | "pieces">;

/**
 * What is known of a database: the state file, moved forward by the spool's last segment. Followers
 * share it through the disk, and use it only within a turn.
 */
export class Chronicle {
  identity: Identity;
  point: Point;
  /** Where in the WAL `point` is. It is stored as each batch's updater. */
  cursor: string;
  terms: PageTerms;
  changes: PageChanges;
  /** Where the last segment starts. */
  segment: number;
  readonly #layout: Layout;
  #revision: string | undefined;
  #gaps: readonly number[];
  #isFormat1: boolean;
  #segmentBytes = 0;
  /** What has been appended of the next commit. */
  #pieces: PiecesName | undefined;
  #wantedSegmentBytes = Number.POSITIVE_INFINITY;

  constructor(
    layout: Layout,
    { identity, point, cursor, terms, changes, gaps, isFormat1 }: SavedState,
  ) {
    this.#layout = layout;
    this.identity = identity;
    this.point = point;
    this.cursor = cursor;
    this.terms = terms;
    this.changes = changes;
    this.#gaps = gaps;
    this.#isFormat1 = isFormat1 === true;
    this.segment = point.position;
  }

  /** Takes in what other followers have added. Undefined for a database that has no state yet. */
  static read(layout: Layout, earlier: Chronicle | undefined): Chronicle | undefined {
    const revision = revisionOf(layout.state);
    let chronicle = earlier;
    if (!chronicle || chronicle.#revision !== revision) {
      const saved = readState(layout.state);
      if (!saved) return undefined;
      chronicle = new Chronicle(layout, saved);
      chronicle.#revision = revision;
      chronicle.#createSegment();
      chronicle.#copyIdentity();
    }
    chronicle.#replay();
    return chronicle;
  }

  /**
   * In place of a state file that is lost or damaged: the same timeline, after a gap, with nothing
   * known of its pages. Undefined unless the database is the file that the identity was made for.
   */
  static mend(layout: Layout, file: string): Chronicle | undefined {
    const copy = readStateUnlessDamaged(layout.identity);
    if (!copy || isSameEntry(copy.identity.file, file) === "no") return undefined;
    const chronicle = new Chronicle(layout, copy);
    const end = endOfSpool(layout, copy.identity.timeline);
    chronicle.skipLost(Math.max(end, copy.point.position));
    return chronicle;
  }

  /** Ends a restore whose file is in place. Whoever comes first does it, in a turn. */
  static adoptRestored(layout: Layout, file: string): void {
    const next = readStateUnlessDamaged(layout.nextState);
    if (!next || isSameEntry(next.identity.file, file) === "no") return;
    renameSync(layout.nextState, layout.state);
    syncFolderSync(layout.folder);
  }

  get state(): State {
    const { count, digest } = this.terms.tally;
    return { point: this.point, dataSets: [{ ...PAGES, count, digest }] };
  }

  /** Saving the state should cost only a fraction of what was spooled, and must not cost more. */
  get segmentLimit(): number {
    const stateBytes = this.terms.bytes.length + this.changes.bytes.length;
    const usual = Math.max(SEGMENT_BYTES.usual, 4 * stateBytes);
    return Math.max(Math.min(usual, this.#wantedSegmentBytes), stateBytes, SEGMENT_BYTES.least);
  }

  get segmentBytes(): number {
    return this.#segmentBytes;
  }

  get isSegmentFull(): boolean {
    return this.#segmentBytes >= this.segmentLimit;
  }

  limitSegments(bytes: number): void {
    this.#wantedSegmentBytes = bytes;
  }

  get #path(): string {
    return this.#layout.segment(this.identity.timeline, this.segment);
  }

  /** Comes before any patch is spooled, so that a release which knows none refuses the state by name. */
  upgrade(): void {
    if (this.#isFormat1) this.save();
  }

  /** Moves the terms on by a part of the next commit. That has to be appended next, and before the turn ends. */
  appendPiece(changes: Commit["changes"]): void {
    const position = this.point.position + 1;
    const { id, count } = this.#pieces ?? { id: randomId(), count: 0 };
    const frame = encodePiece({ position, id }, changes, { notes: true });
    this.#write(frame);
    this.#segmentBytes += frame.length;
    freeMemory(frame);
    this.#takeIn(changes, position);
    this.#pieces = { id, count: count + 1 };
  }

  /** Moves the terms on. The entry has to be appended before the turn ends. */
  entryOf(changes: Commit["changes"]): Entry {
    this.terms.apply(changes);
    return { events: [], changes, tallies: [this.terms.tally] };
  }

  append(entries: readonly Entry[], cursor: string): void {
    const { position, time, stamp } = this.point;
    const pieces = this.#pieces;
    const batch: Batch<PiecesName> = {
      updater: cursor,
      stamp: randomId(),
      previous: stamp,
      durable: this.segment,
      time: commitTime(Date.now(), time),
      commits: entries.map(({ events, changes, tallies }, index) => ({
        events,
        changes,
        tallies,
        position: position + 1 + index,
        pieces: index === 0 ? pieces : undefined,
      })),
    };
    const frame = encodeFrame(batch, new Tokens(), { notes: true });
    this.#write(frame);
    this.#pieces = undefined;
    this.#advance(batch, frame.length);
    if (this.isSegmentFull) this.save();
  }

  /** Makes a gap: leaves a position out, so that no log leads across. It has to be saved. */
  skip(past: number = this.point.position): void {
    const time = commitTime(Date.now(), this.point.time);
    this.point = { position: past + 2, time, stamp: randomId() };
    this.cursor = GAP;
    this.#gaps = [...this.#gaps, past].slice(-GAPS_KEPT);
  }

  /** Saves a gap after commits that are lost. A backup may have pages of theirs, and nothing tells which. */
  skipLost(past: number): void {
    this.skip(past);
    this.forgetChanges();
    this.save();
  }

  forgetChanges(): void {
    this.changes = new PageChanges(this.point.position);
  }

  /** After `skip`: takes in a transaction as part of the gap. */
  passOver(changes: Commit["changes"]): void {
    this.#takeIn(changes, this.point.position);
  }

  /** Frees the last segment's room. If `save` does not follow, the witness makes a gap of its commits. */
  dropSegment(): void {
    rmSync(this.#path);
    this.#segmentBytes = 0;
  }

  async sync(): Promise<void> {
    if (this.#segmentBytes === 0) return;
    const fd = openSync(this.#path, "r+");
    await syncData(fd).finally(() => closeSync(fd));
  }

  /** Writes the state file, and starts a segment there. */
  save(): void {
    const { identity, point, cursor, terms, changes } = this;
    if (this.#segmentBytes > 0) withFile(this.#path, "r+", fdatasyncSync);
    const saved = { identity, point, cursor, terms, changes, gaps: this.#gaps };
    this.#revision = writeState(this.#layout.state, saved);
    this.#isFormat1 = false;
    this.segment = point.position;
    this.#segmentBytes = 0;
    this.#createSegment();
    this.#copyIdentity();
  }

  #copyIdentity(): void {
    const { identity, point } = this;
    const path = this.#layout.identity;
    if (isDeepStrictEqual(readStateUnlessDamaged(path)?.identity, identity)) return;
    const terms = new PageTerms(this.terms.pageSize, this.terms.seed);
    try {
      writeState(path, stateFrom({ identity, point, cursor: GAP, terms }));
    } catch (error) {
      // The next save tries again.
      if (!isDiskFull(error)) throw error;
    }
  }

  #createSegment(): void {
    const spool = this.#layout.spool(this.identity.timeline);
    createFolder(spool);
    closeSync(openOrCreate(this.#path));
    syncFolderSync(spool);
  }

  #write(frame: Buffer): void {
    withFile(this.#path, "r+", (fd) => writeAt(fd, this.#segmentBytes, frame));
  }

  /**
   * A torn tail is cut off, and with it any pieces whose commit does not follow them. The follower's
   * witness tells whether it was more than that.
   */
  #replay(): void {
    const replay = (fd: number): void => {
      for (;;) {
        const start = this.#segmentBytes;
        const offset = skipPieces(fd, start);
        const frame = readFrame(fd, offset);
        if (frame === "end" && offset === start) return;
        if (typeof frame === "string" || frame.isPiece) break;
        const batch = decodeFrame(frame, new TieUps(), (_, named) => named);
        if (!follows(batch, this.point) || !this.#replayPieces(fd, batch)) break;
        for (const { changes } of batch.commits) this.terms.apply(changes);
        this.#advance(batch, offset - start + frame.bytes.length);
      }
      ftruncateSync(fd, this.#segmentBytes);
    };
    if (sizeAt(this.#path) > this.#segmentBytes)
      ifPresent(() => withFile(this.#path, "r+", replay));
  }

  /** False unless they are all whole. They are read twice, since terms that have moved cannot go back. */
  #replayPieces(fd: number, { commits: [commit] }: Batch<PiecesName>): boolean {
    if (!commit?.pieces) return true;
    const owner = { position: commit.position, id: commit.pieces.id };
    let whole = 0;
    for (const _ of piecesAt(fd, this.#segmentBytes, owner)) whole++;
    if (whole !== commit.pieces.count) return false;
    for (const frame of piecesAt(fd, this.#segmentBytes, owner)) {
      this.#takeIn(decodePiece(frame), commit.position);
      whole--;
    }
    if (whole === 0) return true;
    throw lost(`${this.#path} changed while it was read.`);
  }

  #takeIn(changes: Commit["changes"], position: number): void {
    this.terms.apply(changes);
    for (const { key } of changes) this.changes.note(pageAt(key), position);
  }

  #advance(batch: Batch<PiecesName>, bytes: number): void {
    for (const { position, changes } of batch.commits)
      for (const { key } of changes) this.changes.note(pageAt(key), position);
    this.#segmentBytes += bytes;
    this.point = endOf(batch);
    this.cursor = batch.updater;
  }
}
