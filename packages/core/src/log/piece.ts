import type { Change, PiecesName } from "../commit.js";
import { damaged } from "../errors.js";
import { type EncodeOptions, encodeFrame, type Frame } from "./frame.js";
import { decodeFrame } from "./framed-batch.js";
import { TieUps, Tokens } from "./tie-ups.js";

/** Which commit a piece is of. */
export interface PieceOwner extends Pick<PiecesName, "id"> {
  readonly position: number;
}

/** A frame with some of a large commit's changes. It counts only through the commit that names it. */
export function encodePiece(
  { position, id }: PieceOwner,
  changes: readonly Change[],
  { notes }: Pick<EncodeOptions, "notes"> = {},
): Buffer {
  const commits = [{ position, events: [], tallies: [], changes }];
  const batch = { updater: "", stamp: id, previous: id, durable: 0, time: 0, commits };
  return encodeFrame(batch, new Tokens(), { notes, piece: true });
}

export function isPieceOf(frame: Frame, { position, id }: PieceOwner): boolean {
  return frame.isPiece && frame.stamp === id && frame.first === position && frame.last === position;
}

/** The changes in a frame that has passed `isPieceOf`. They share its memory. */
export function decodePiece(frame: Frame): readonly Change[] {
  const { commits } = decodeFrame({ ...frame, isPiece: false }, new TieUps(), () => {
    throw damaged(`A piece of commit ${frame.first} is malformed.`);
  });
  return commits[0]?.changes ?? [];
}
