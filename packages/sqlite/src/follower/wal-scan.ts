import { fstatSync } from "node:fs";
import { readAt } from "@stillopen/source-kit/files";
import { INDEX_AT, rawHeaderOf, sum, textOf, type Wal, type WalIndex } from "./wal.js";

const HEADER = { magic: 0, pageSize: 8, summed: 24, bytes: 32 };
/** Its last bit gives the byte order of the checksums. */
const MAGIC = 0x377f0682;
const EMPTY = { salt: "0".repeat(16), frames: 0, pageCount: 0, bigEndian: false, end: "" };

/**
 * Finds out what SQLite's recovery would, for a WAL that has no index: nobody has opened it yet, or a
 * writer was killed. Recovery itself takes the write lock, so it is left to the app.
 */
export class WalScan {
  #last: { of: string; found: typeof EMPTY } | undefined;

  /** Undefined if the index or the WAL changed meanwhile. */
  index(wal: Wal, indexFd: number, pageSize: number): WalIndex | undefined {
    const header = (): string => rawHeaderOf(readAt(indexFd, 0, INDEX_AT.backfilled));
    const version = (): string => {
      const { size, ctimeNs } = fstatSync(wal.fd, { bigint: true });
      return `${header()}:${size} ${ctimeNs} ${textOf(wal.cursorAt(0))}`;
    };
    const before = version();
    const found = this.#last?.of === before ? this.#last.found : scan(wal, pageSize);
    const raw = header();
    if (version() !== before || !before.startsWith(`${raw}:`) || isWhole(raw)) return undefined;
    // A writer that tore the header may have added frames within one tick of the file's clock.
    this.#last = raw === "" ? { of: before, found } : undefined;
    const { end, ...rest } = found;
    return { ...rest, header: `${raw}:${end}`, backfilled: 0, attempted: 0, isFromScan: true };
  }
}

function isWhole(raw: string): boolean {
  return raw !== "" && raw.slice(0, raw.length / 2) === raw.slice(raw.length / 2);
}

function scan(wal: Wal, pageSize: number): typeof EMPTY {
  const header = readAt(wal.fd, 0, HEADER.bytes);
  if (header.length < HEADER.bytes || header.readUInt32BE(HEADER.pageSize) !== pageSize)
    return EMPTY;
  const magic = header.readUInt32BE(HEADER.magic);
  const bigEndian = magic === MAGIC + 1;
  if ((magic !== MAGIC && !bigEndian) || !hasItsChecksum(header, bigEndian)) return EMPTY;

  const start = wal.cursorAt(0);
  const { salt } = start;
  let found = EMPTY;
  const all = { salt, bigEndian, frames: Number.POSITIVE_INFINITY };
  for (const end of wal.framesAfter(start, all))
    if (end.pageCount > 0)
      found = { salt, bigEndian, pageCount: end.pageCount, frames: end.frame, end: textOf(end) };
  return found;
}

function hasItsChecksum(header: Buffer, bigEndian: boolean): boolean {
  const [first, second] = sum([0, 0], header.subarray(0, HEADER.summed), bigEndian);
  return (
    first === header.readUInt32BE(HEADER.summed) &&
    second === header.readUInt32BE(HEADER.summed + 4)
  );
}
