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
  /^archive\/[0-9a-f]{16}\/\d{15}-\d+-\d+-[0-9a-f]{16}-(?:for-|t\d{1,15}-)?[0-9a-f]{16}$/;
const ID_LENGTH = 16;
const FIRST_AT = ARCHIVE.length + ID_LENGTH + 1;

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

/** It goes by the characters, since the groups of a match would be most of what a long listing costs. */
export function parseLogName(name: string, size = 0): LogObject | undefined {
  if (!NAME.test(name)) return undefined;
  if (!lastTimeline || !name.startsWith(lastTimeline, ARCHIVE.length))
    lastTimeline = name.slice(ARCHIVE.length, FIRST_AT - 1);
  const lastAt = name.indexOf("-", FIRST_AT) + 1;
  const timeAt = name.indexOf("-", lastAt) + 1;
  const stampAt = name.indexOf("-", timeAt) + 1;
  const tagAt = stampAt + ID_LENGTH + 1;
  const owner = name.length - tagAt > ID_LENGTH ? name[tagAt] : undefined;
  return {
    name,
    timeline: lastTimeline,
    first: numberAt(name, FIRST_AT),
    end: {
      position: numberAt(name, lastAt),
      time: numberAt(name, timeAt),
      stamp: name.slice(stampAt, tagAt - 1),
    },
    size,
    backup: owner === "f" ? name.slice(-ID_LENGTH) : undefined,
    term: owner === "t" ? numberAt(name, tagAt + 1) : undefined,
  };
}

/** The digits from an index up to the next hyphen. */
function numberAt(name: string, start: number): number {
  let number = 0;
  for (let at = start; name[at] !== "-"; at++) number = number * 10 + (name.charCodeAt(at) - 48);
  return number;
}

/** Orders log objects by name. */
export function compareLog(a: LogObject, b: LogObject): number {
  return (a.timeline === b.timeline && a.first - b.first) || (a.name < b.name ? -1 : 1);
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
