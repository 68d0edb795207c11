import * as v from "valibot";
import { addressOf, ID_BYTES } from "../address.js";
import type { ByteReader } from "../bytes.js";
import {
  type Batch,
  type Change,
  type Commit,
  type DataSetTally,
  eventSchema,
  type Pieces,
  type PiecesName,
  type Point,
} from "../commit.js";
import { type Patch, runsFit } from "../patch.js";
import { decodeJson } from "../stored.js";
import type { Image } from "../tally.js";
import { AFTER, type Frame, IMAGE, PIECES_ID_BYTES, readTieUps } from "./frame.js";
import type { TieUps } from "./tie-ups.js";

// Each change and each tally is a row of numbers. The lengths of images are as a frame codes them.
const CHANGE = { commit: 0, dataSet: 1, key: 2, keyBytes: 3, before: 4, beforeCode: 5, after: 6 };
const AFTER_CODE = 7;
const CHANGE_FIELDS = 8;
const TALLY_FIELDS = 4;

/** In place of an after image's code. The row then has the patch's index in place of an offset. */
const PATCH_CODE = -1;

/** Says how to read the pieces that a commit names. */
export type OpenPieces<P = Pieces> = (position: number, named: PiecesName) => P;

const eventsSchema = v.array(eventSchema);
const NONE: readonly never[] = [];

/**
 * A batch that is checked, but left in its frame. An updater reads every other updater's changes and
 * needs few of them, so it makes no object for one until it is asked for. Changes go by their index.
 */
export class FramedBatch<P extends PiecesName = Pieces> {
  readonly frame: Frame;
  readonly updater: string;
  readonly end: Point;
  readonly #changes: number[] = [];
  /** Commit, data set, count and digest. */
  readonly #tallies: number[] = [];
  #events: Map<number, Commit["events"]> | undefined;
  #pieces: Map<number, P> | undefined;
  #patches: Patch[] | undefined;

  /** Without `openPieces`, as for a store's log, an extended frame is malformed. */
  constructor(frame: Frame, tieUps: TieUps, openPieces?: OpenPieces<P>) {
    const { updater, body } = readTieUps(frame, tieUps);
    if (frame.isPiece || (frame.isExtended && !openPieces)) throw body.malformed();
    this.frame = frame;
    this.updater = updater;
    this.end = { position: frame.last, time: frame.time, stamp: frame.stamp };
    this.#index(body, tieUps, frame.isExtended ? openPieces : undefined);
  }

  get hasEvents(): boolean {
    return this.#events !== undefined;
  }

  get changeCount(): number {
    return this.#changes.length / CHANGE_FIELDS;
  }

  positionOf(change: number): number {
    return this.frame.first + this.#field(change, CHANGE.commit);
  }

  dataSetOf(change: number): number {
    return this.#field(change, CHANGE.dataSet);
  }

  /** Where in the frame the key lies, without its data set's id. */
  keyStartOf(change: number): number {
    return this.#field(change, CHANGE.key);
  }

  keyBytesOf(change: number): number {
    return this.#field(change, CHANGE.keyBytes);
  }

  addressOf(change: number): Buffer {
    const { bytes } = this.frame;
    const [start, length] = [this.keyStartOf(change), this.keyBytesOf(change)];
    const address = addressOf(this.dataSetOf(change), length);
    for (let at = 0; at < length; at++) address[ID_BYTES + at] = bytes[start + at] as number;
    return address;
  }

  /** Not for a patch. */
  afterImageOf(change: number): Buffer | undefined {
    const code = this.#field(change, AFTER_CODE);
    const start = this.#field(change, CHANGE.after);
    return code === IMAGE.absent ? undefined : this.frame.bytes.subarray(start, start + code - 1);
  }

  /** The length of that image, or 0. */
  afterBytesOf(change: number): number {
    return Math.max(this.#field(change, AFTER_CODE) - 1, 0);
  }

  /** Commits that move a catalog as the real ones do. */
  outline(): readonly Commit<P>[] {
    if (this.#events) return this.decode().commits;
    const tallies: DataSetTally[] = [];
    for (let at = 0; at < this.#tallies.length; at += TALLY_FIELDS) {
      const replaced = this.#tallies[at + 1] === this.#tallies[at + 1 + TALLY_FIELDS];
      if (!replaced) tallies.push(this.#tallyAt(at));
    }
    return [{ position: this.frame.last, events: NONE, changes: NONE, tallies }];
  }

  /** Its images share the frame's memory. */
  decode(): Batch<P> {
    const { first, last, stamp, previous, durable, time } = this.frame;
    const commits: Commit<P>[] = [];
    let change = 0;
    let tallyAt = 0;
    for (let commit = 0; commit <= last - first; commit++) {
      const tallies: DataSetTally[] = [];
      for (; this.#tallies[tallyAt] === commit; tallyAt += TALLY_FIELDS)
        tallies.push(this.#tallyAt(tallyAt));
      const changes: Change[] = [];
      for (; this.#changes[change * CHANGE_FIELDS] === commit; change++) {
        const [key, before] = [this.addressOf(change), this.#beforeImageOf(change)];
        changes.push({ key, before, after: this.#patchOf(change) ?? this.afterImageOf(change) });
      }
      const events = this.#events?.get(commit) ?? NONE;
      const inFrame = { position: first + commit, events, tallies, changes };
      const pieces = this.#pieces?.get(commit);
      commits.push(pieces ? { ...inFrame, pieces } : inFrame);
    }
    return { updater: this.updater, stamp, previous, durable, time, commits };
  }

  #index(body: ByteReader, tieUps: TieUps, openPieces: OpenPieces<P> | undefined): void {
    const { first, last } = this.frame;
    const tokens = tieUps.of(this.updater);
    for (let commit = 0; commit <= last - first; commit++) {
      const eventBytes = body.varint();
      if (eventBytes > 0) {
        const events = decodeJson(eventsSchema, body.raw(eventBytes), `Commit ${first + commit}`);
        this.#events = (this.#events ?? new Map()).set(commit, events);
      }
      const count = openPieces ? body.varint() : 0;
      if (openPieces && count > 0) {
        const pieces = openPieces(first + commit, {
          count,
          id: body.raw(PIECES_ID_BYTES).toString("hex"),
        });
        this.#pieces = (this.#pieces ?? new Map()).set(commit, pieces);
      }
      for (let left = body.varint(); left > 0; left--) {
        const dataSet = tokens.dataSetOf(body.varint(), first + commit);
        this.#tallies.push(commit, dataSet, body.varint(), body.uint32());
      }
      for (let left = body.varint(); left > 0; left--) {
        const dataSet = tokens.dataSetOf(body.varint(), first + commit);
        const keyBytes = body.varint();
        const key = body.skip(keyBytes);
        const beforeCode = body.varint();
        const before = body.skip(
          beforeCode === IMAGE.termOnly ? 4 : Math.max(beforeCode - IMAGE.whole, 0),
        );
        let afterCode = body.varint();
        if (openPieces && afterCode !== AFTER.absent)
          afterCode = afterCode === AFTER.patch ? PATCH_CODE : afterCode - AFTER.whole + 1;
        const after =
          afterCode === PATCH_CODE ? this.#readPatch(body) : body.skip(Math.max(afterCode - 1, 0));
        this.#changes.push(commit, dataSet, key, keyBytes, before, beforeCode, after, afterCode);
      }
    }
    if (!body.done) throw body.malformed();
  }

  /** Returns its index. */
  #readPatch(body: ByteReader): number {
    const [term, length, note, runs] = [body.uint32(), body.varint(), body.bytes(), body.bytes()];
    if (!runsFit(runs, length)) throw body.malformed();
    this.#patches ??= [];
    return this.#patches.push({ length, term, runs, note: note.length > 0 ? note : undefined }) - 1;
  }

  #patchOf(change: number): Patch | undefined {
    if (this.#field(change, AFTER_CODE) !== PATCH_CODE) return undefined;
    return this.#patches?.[this.#field(change, CHANGE.after)];
  }

  #field(change: number, field: number): number {
    return this.#changes[change * CHANGE_FIELDS + field] as number;
  }

  #beforeImageOf(change: number): Image {
    const code = this.#field(change, CHANGE.beforeCode);
    const start = this.#field(change, CHANGE.before);
    if (code === IMAGE.absent) return undefined;
    if (code === IMAGE.termOnly) return this.frame.bytes.readUInt32BE(start);
    return this.frame.bytes.subarray(start, start + code - IMAGE.whole);
  }

  #tallyAt(at: number): DataSetTally {
    const row = this.#tallies;
    return {
      dataSet: row[at + 1] as number,
      count: row[at + 2] as number,
      digest: row[at + 3] as number,
    };
  }
}

/** The batch in a frame. Its images share the frame's memory. */
export function decodeFrame<P extends PiecesName = Pieces>(
  frame: Frame,
  tieUps: TieUps,
  openPieces?: OpenPieces<P>,
): Batch<P> {
  return new FramedBatch(frame, tieUps, openPieces).decode();
}
