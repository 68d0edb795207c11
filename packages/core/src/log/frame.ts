import { dataSetOf, ID_BYTES } from "../address.js";
import { ByteReader, ByteWriter, NO_BYTES } from "../bytes.js";
import {
  type Batch,
  type Change,
  type Commit,
  firstPositionOf,
  type PiecesName,
} from "../commit.js";
import { type AfterImage, isPatch } from "../patch.js";
import { MAX_POSITION } from "../schema.js";
import { encodeJson } from "../stored.js";
import { checksumAfter } from "../tally.js";
import type { TieUp, TieUps, Tokens } from "./tie-ups.js";

// A frame is one batch as a log stores it. docs/internals/formats.md has the layout.
const AT = {
  checksum: 0,
  length: 4,
  first: 8,
  flags: 14,
  count: 15,
  durable: 18,
  time: 24,
  stamp: 30,
  previous: 38,
};
export const FRAME_HEADER_BYTES = 46;
const COUNT_BYTES = 3;
/** A store's frames have neither. */
const FLAG = { extended: 1, piece: 2 };
export const PIECES_ID_BYTES = 8;

/** A frame whose checksum holds. Its body is decoded only if it is wanted. */
export interface Frame {
  readonly first: number;
  readonly last: number;
  readonly stamp: string;
  readonly previous: string;
  readonly durable: number;
  readonly time: number;
  /** Whether its commits can have patches and pieces. */
  readonly isExtended: boolean;
  /** Whether it is a piece of a commit, and no batch. */
  readonly isPiece: boolean;
  readonly bytes: Buffer;
}

/** How a before image starts. A whole one adds its length. */
export const IMAGE = { absent: 0, termOnly: 1, whole: 2 } as const;

/** How an after image starts in an extended frame. A whole one adds its length. */
export const AFTER = { absent: 0, patch: 1, whole: 2 } as const;

export interface EncodeOptions {
  /** Keeps the notes of patches. */
  readonly notes?: boolean | undefined;
  readonly piece?: boolean;
}

/** About what a change adds to a frame, and no less. */
export function encodedBytesOf({ key, before, after }: Change): number {
  const afterBytes = isPatch(after)
    ? 16 + after.runs.length + (after.note?.length ?? 0)
    : (after?.length ?? 0);
  return 16 + key.length + afterBytes + (typeof before === "object" ? before.length : 0);
}

/** Encodes a batch, preceded by whichever tie-ups its tokens still need. */
export function encodeFrame(
  batch: Batch<PiecesName>,
  tokens: Tokens,
  options: EncodeOptions = {},
): Buffer {
  const owed: TieUp[] = [];
  let size = FRAME_HEADER_BYTES + 128;
  let isExtended = false;
  for (const { tallies, changes, pieces } of batch.commits) {
    if (pieces) isExtended = true;
    for (const { dataSet } of tallies) tokens.use(dataSet, owed);
    for (const change of changes) {
      // A piece has no tallies.
      if (options.piece) tokens.use(dataSetOf(change.key), owed);
      size += encodedBytesOf(change);
      if (isPatch(change.after)) isExtended = true;
    }
  }

  const out = new ByteWriter(size + 16 * batch.commits.length);
  out.length = FRAME_HEADER_BYTES;
  out.text(batch.updater);
  out.varint(owed.length);
  for (const { token, dataSet } of owed) {
    out.varint(token);
    out.varint(dataSet);
  }
  const tokenOf = (id: number): number => tokens.use(id, owed);
  for (const commit of batch.commits)
    writeCommit(out, commit, tokenOf, isExtended ? options : undefined);

  const frame = out.finish();
  frame.writeUInt32BE(frame.length, AT.length);
  frame.writeUIntBE(firstPositionOf(batch), AT.first, 6);
  frame[AT.flags] = (isExtended ? FLAG.extended : 0) | (options.piece ? FLAG.piece : 0);
  frame.writeUIntBE(batch.commits.length, AT.count, COUNT_BYTES);
  frame.writeUIntBE(batch.durable, AT.durable, 6);
  frame.writeUIntBE(batch.time, AT.time, 6);
  frame.write(batch.stamp, AT.stamp, 8, "hex");
  frame.write(batch.previous, AT.previous, 8, "hex");
  frame.writeUInt32BE(checksumAfter(0, frame.subarray(AT.length)), AT.checksum);
  return frame;
}

function writeCommit(
  out: ByteWriter,
  commit: Commit<PiecesName>,
  tokenOf: (id: number) => number,
  extended: EncodeOptions | undefined,
): void {
  out.bytes(commit.events.length > 0 ? encodeJson(commit.events) : NO_BYTES);
  if (extended) out.varint(commit.pieces?.count ?? 0);
  if (commit.pieces) out.raw(Buffer.from(commit.pieces.id, "hex"));
  out.varint(commit.tallies.length);
  for (const { dataSet, count, digest } of commit.tallies) {
    out.varint(tokenOf(dataSet));
    out.varint(count);
    out.uint32(digest);
  }
  out.varint(commit.changes.length);
  for (const { key, before, after } of commit.changes) {
    out.varint(tokenOf(dataSetOf(key)));
    out.tail(key, ID_BYTES);
    if (before === undefined) {
      out.varint(IMAGE.absent);
    } else if (typeof before === "number") {
      out.varint(IMAGE.termOnly);
      out.uint32(before);
    } else {
      out.varint(IMAGE.whole + before.length);
      out.raw(before);
    }
    if (extended) writeAfter(out, after, extended);
    else out.optionalBytes(after as Uint8Array | undefined);
  }
}

function writeAfter(out: ByteWriter, after: AfterImage, { notes }: EncodeOptions): void {
  if (after === undefined) {
    out.varint(AFTER.absent);
  } else if (isPatch(after)) {
    out.varint(AFTER.patch);
    out.uint32(after.term);
    out.varint(after.length);
    out.bytes((notes && after.note) || NO_BYTES);
    out.bytes(after.runs);
  } else {
    out.varint(AFTER.whole + after.length);
    out.raw(after);
  }
}

/** What the header at the start of these bytes claims. Nothing vouches for it before the whole frame is read. */
export function claimsOf(header: Buffer): Pick<Frame, "first" | "isPiece"> {
  const isPiece = (header.readUInt8(AT.flags) & FLAG.piece) !== 0;
  return { first: header.readUIntBE(AT.first, 6), isPiece };
}

/** The length that the frame at `offset` claims, if its header is there. */
export function frameLengthAt(bytes: Buffer, offset: number): number | undefined {
  if (offset + FRAME_HEADER_BYTES > bytes.length) return undefined;
  return bytes.readUInt32BE(offset + AT.length);
}

/** The frame at `offset`, or undefined if it is cut short or its checksum fails. */
export function frameAt(source: Buffer, offset: number): Frame | undefined {
  const length = frameLengthAt(source, offset) ?? 0;
  if (length < FRAME_HEADER_BYTES || offset + length > source.length) return undefined;
  const bytes = source.subarray(offset, offset + length);
  if (checksumAfter(0, bytes.subarray(AT.length)) !== bytes.readUInt32BE(AT.checksum))
    return undefined;
  const { first, isPiece } = claimsOf(bytes);
  const flags = bytes.readUInt8(AT.flags);
  const count = bytes.readUIntBE(AT.count, COUNT_BYTES);
  const durable = bytes.readUIntBE(AT.durable, 6);
  if (count === 0 || Math.max(first, durable) > MAX_POSITION) return undefined;
  return {
    first,
    last: first + count - 1,
    stamp: bytes.toString("hex", AT.stamp, AT.previous),
    previous: bytes.toString("hex", AT.previous, FRAME_HEADER_BYTES),
    durable,
    time: bytes.readUIntBE(AT.time, 6),
    isExtended: (flags & FLAG.extended) !== 0,
    isPiece,
    bytes,
  };
}

/** Takes in a frame's tie-ups. Returns who wrote it, and a reader that stands at its commits. */
export function readTieUps(frame: Frame, tieUps: TieUps): { updater: string; body: ByteReader } {
  const what = `The batch at position ${frame.first}`;
  const body = new ByteReader(frame.bytes, what);
  if (frame.bytes.readUInt8(AT.flags) > (FLAG.extended | FLAG.piece)) throw body.malformed();
  body.skip(FRAME_HEADER_BYTES);
  const updater = body.text();
  for (let left = body.varint(); left > 0; left--) {
    const tieUp = { token: body.varint(), dataSet: body.varint() };
    if (tieUp.dataSet > MAX_POSITION) throw body.malformed();
    tieUps.of(updater).learn(tieUp);
  }
  return { updater, body };
}
