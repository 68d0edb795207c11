import { type PieceOwner, type Point, padded } from "@stillopen/core/internal";
import { randomId } from "@stillopen/objects";

export const ARCHIVE = "archive/";

/** A stretch of a timeline's merged log. Its name says all this, so a listing maps the archive. */
export interface LogObject {
  readonly name: string;
  readonly timeline: string;
  readonly first: number;
  readonly end: Point;
  /** As stored. NaN where only names were listed. */
  readonly size: number;
  /** Set where it does not join the archive: then it counts only once this backup is published. */
  readonly backup: string | undefined;
  /** Set where a leading `protect` shipped it: then a later term can take it back (invariant 7). */
  readonly term: number | undefined;
}

/** Whom a log object is written for. With neither, it simply counts. */
export interface LogOwner {
  readonly backup?: string | undefined;
  readonly term?: number | undefined;
}

const NAME =
  /^archive\/([0-9a-f]{16})\/(\d{15})-(\d+)-(\d+)-([0-9a-f]{16})-(?:(for)-|t(\d{1,15})-)?([0-9a-f]{16})$/;

export function logFolderOf(timeline: string): string {
  return `${ARCHIVE}${timeline}/`;
}

/** What the names of all objects that start at a position begin with. */
export function logPrefixOf(timeline: string, first: number): string {
  return `${logFolderOf(timeline)}${padded(first)}-`;
}

export function newLogName(
  timeline: string,
  first: number,
  end: Point,
  { backup, term }: LogOwner,
): string {
  const tag = backup ? `for-${backup}` : term ? `t${term}-${randomId()}` : randomId();
  return `${logPrefixOf(timeline, first)}${end.position}-${end.time}-${end.stamp}-${tag}`;
}

/** Shared by the objects that are parsed in a row, since a listing can have very many. */
let lastTimeline = "";

export function parseLogName(name: string, size = 0): LogObject | undefined {
  const match = NAME.exec(name);
  if (!match) return undefined;
  if (match[1] !== lastTimeline) lastTimeline = match[1] as string;
  return {
    name,
    timeline: lastTimeline,
    first: Number(match[2]),
    end: { position: Number(match[3]), time: Number(match[4]), stamp: match[5] as string },
    size,
    backup: match[6] && match[8],
    term: match[7] ? Number(match[7]) : undefined,
  };
}

export const PIECES = "pieces/";
const PIECE_NAME = /^pieces\/([0-9a-f]{16})\/(\d{15})-[0-9a-f]{16}-\d+$/;

export function parsePieceName(name: string): { timeline: string; position: number } | undefined {
  const [, timeline, position] = PIECE_NAME.exec(name) ?? [];
  return timeline ? { timeline, position: Number(position) } : undefined;
}

export function pieceName(timeline: string, { position, id }: PieceOwner, index: number): string {
  return `${PIECES}${timeline}/${padded(position)}-${id}-${index}`;
}
