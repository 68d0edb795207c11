// A folder's log. Each commit is one file in the spool: the blocks that it adds, then its list of
// changes, and then where that list starts.
import { fstatSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import {
  type Batch,
  type ByteReader,
  ByteWriter,
  type Change,
  type Commit,
  eventSchema,
  ID_BYTES,
  idSchema,
  type KeptLog,
  type Point,
  padded,
  pointSchema,
  positionSchema,
  SIZES,
  StillOpenError,
  termOf,
} from "@stillopen/core/internal";
import { ifPresent, readAt, roomAt, sizeAt, withFile, writeAt } from "@stillopen/source-kit/files";
import * as v from "valibot";
import { readJson, unframed, unlessMalformed, writeFramed } from "./journal.js";
import { KIND, tallySchema } from "./records.js";

const OFFSET_BYTES = 6;

/** Where a block lies in its commit's file. */
export interface Extent {
  readonly offset: number;
  readonly length: number;
}

export interface SpooledChange extends Pick<Change, "key" | "before"> {
  readonly after: Uint8Array | (Extent & { readonly term: number }) | undefined;
}

export interface Heading
  extends Point,
    Pick<Commit, "events" | "tallies">,
    Pick<Batch, "previous"> {}

const headingSchema: v.GenericSchema<Heading> = v.object({
  ...pointSchema.entries,
  previous: idSchema,
  events: v.array(eventSchema),
  tallies: v.array(v.object({ dataSet: positionSchema, ...tallySchema.entries })),
});

export class Spool {
  readonly folder: string;

  constructor(timelineFolder: string) {
    this.folder = join(timelineFolder, "spool");
  }

  fileOf(position: number): string {
    return join(this.folder, padded(position));
  }

  /** In ascending order. The last may be of a commit that a kill has cut short. */
  positions(): number[] {
    const names = ifPresent(() => readdirSync(this.folder)) ?? [];
    return names
      .filter((name) => /^\d{15}$/.test(name))
      .sort()
      .map(Number);
  }

  kept(head: number): KeptLog {
    const files = this.positions().map((position) => ({
      position,
      bytes: sizeAt(this.fileOf(position)),
    }));
    return {
      start: (files[0]?.position ?? head + 1) - 1,
      freeBytes: ifPresent(() => roomAt(this.folder).freeBytes) ?? Number.POSITIVE_INFINITY,
      bytesAfter: (after) =>
        files.reduce((sum, { position, bytes }) => sum + (position > after ? bytes : 0), 0),
    };
  }

  retireThrough(last: number): void {
    for (const position of this.positions())
      if (position <= last) rmSync(this.fileOf(position), { force: true });
  }

  async *read(after: Point, through: number): AsyncGenerator<Batch> {
    for (let { position, stamp } = after; position < through; ) {
      const batch = this.#batchAt(++position);
      if (batch.previous !== stamp)
        throw new StillOpenError(
          "FOREIGN_HISTORY",
          `Position ${position - 1} of this folder is another.`,
        );
      stamp = batch.stamp;
      yield batch;
    }
  }

  #batchAt(position: number): Batch {
    const { heading, changes } = this.#withFile(position, (fd) => {
      const { size } = fstatSync(fd);
      if (size < OFFSET_BYTES) return undefined;
      const start = readAt(fd, size - OFFSET_BYTES, OFFSET_BYTES).readUIntBE(0, OFFSET_BYTES);
      const list = unframed(fd, start, size);
      return list && unlessMalformed(list, (reader) => readList(reader, start));
    });
    const { time, stamp, previous, events, tallies } = heading;
    const [first = [], ...more] = piecesOf(changes);
    const load = (piece: readonly SpooledChange[]): Change[] =>
      this.#withFile(position, (fd) => loaded(fd, piece));
    async function* read(): AsyncGenerator<Change[]> {
      for (const piece of more) yield load(piece);
    }
    const pieces = more.length > 0 ? { id: stamp, count: more.length, read } : undefined;
    const commits = [{ position, events, tallies, changes: load(first), pieces }];
    return { updater: KIND, stamp, previous, durable: position, time, commits };
  }

  /** A damaged commit counts as gone, so that `protect` goes on with an increment from the files themselves. */
  #withFile<T>(position: number, read: (fd: number) => T | undefined): T {
    const result = ifPresent(() => withFile(this.fileOf(position), "r", read));
    if (result) return result;
    throw new StillOpenError("RETIRED", `The folder's log does not have position ${position}.`);
  }
}

/** Completes a commit's file, whose blocks end at `offset`. */
export function writeChanges(
  fd: number,
  offset: number,
  heading: Heading,
  changes: readonly SpooledChange[],
): void {
  const list = new ByteWriter();
  list.text(JSON.stringify(heading));
  list.varint(changes.length);
  for (const { key, before, after } of changes) {
    list.bytes(key);
    list.varint(typeof before === "number" ? before + 1 : 0);
    list.optionalBytes(typeof before === "number" ? undefined : before);
    const extent = after instanceof Uint8Array ? undefined : after;
    list.varint(extent ? 3 : 0);
    for (const field of extent ? [extent.offset, extent.length, extent.term] : [])
      list.varint(field);
    list.optionalBytes(after instanceof Uint8Array ? after : undefined);
  }
  const start = Buffer.allocUnsafe(OFFSET_BYTES);
  start.writeUIntBE(offset, 0, OFFSET_BYTES);
  writeAt(fd, writeFramed(fd, offset, list.finish()), start);
}

function readList(list: ByteReader, blocksEnd: number) {
  const heading = readJson(list, headingSchema);
  return { heading, changes: list.list(() => readChange(list, blocksEnd)) };
}

function readChange(list: ByteReader, blocksEnd: number): SpooledChange {
  const [key, beforeTerm, before] = [list.bytes(), list.varint(), list.optionalBytes()];
  const [offset, length = 0, term = 0] = list.list(() => list.varint());
  const after = list.optionalBytes();
  if (key.length < ID_BYTES || (offset ?? 0) + length > blocksEnd) throw list.malformed();
  return {
    key,
    before: beforeTerm > 0 ? beforeTerm - 1 : before,
    after: offset === undefined ? after : { offset, length, term },
  };
}

function piecesOf(changes: readonly SpooledChange[]): SpooledChange[][] {
  const pieces: SpooledChange[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const change of changes) {
    if (bytes >= SIZES.pieceBytes) {
      pieces.push([]);
      bytes = 0;
    }
    pieces.at(-1)?.push(change);
    bytes += change.key.length + (change.after?.length ?? 0);
  }
  return pieces;
}

/** Undefined if a block is damaged. */
function loaded(fd: number, piece: readonly SpooledChange[]): Change[] | undefined {
  const changes: Change[] = [];
  for (const { key, before, after } of piece) {
    if (after === undefined || after instanceof Uint8Array) {
      changes.push({ key, before, after });
      continue;
    }
    const block = readAt(fd, after.offset, after.length);
    if (termOf(key, block) !== after.term) return undefined;
    changes.push({ key, before, after: block });
  }
  return changes;
}
