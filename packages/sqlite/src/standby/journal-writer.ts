// Commits pages as SQLite does outside WAL mode. After a kill, the next connection finds the journal, and
// takes the file back.
import { randomInt } from "node:crypto";
import { closeSync, fstatSync, fsyncSync, ftruncateSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import {
  copyAccess,
  createFile,
  readAt,
  syncFolderSync,
  writeAt,
} from "@stillopen/source-kit/files";
import { lockPageOf } from "../pages.js";
import type { Page } from "./wal-writer.js";

const MAGIC = Buffer.from("d9d505f920a163d7", "hex");
const SECTOR_BYTES = 512;
/** A record's checksum adds up every so many bytes of its page, from the end. */
const CHECKSUM_STRIDE = 200;

export interface Rewrite {
  /** The numbers of the pages, and the pages. */
  readonly numbers: Iterable<number>;
  readonly pages: Iterable<Page>;
  readonly oldPageSize: number;
  readonly pageSize: number;
  readonly pageCount: number;
}

/** The caller has the exclusive lock. */
export function commitWithJournal(path: string, fd: number, rewrite: Rewrite): void {
  const { pages, pageSize, pageCount } = rewrite;
  const journal = `${path}-journal`;
  rmSync(journal, { force: true });
  const journalFd = createFile(journal, path);
  try {
    copyAccess(path, journal);
    writeJournal(journalFd, fd, rewrite);
  } finally {
    closeSync(journalFd);
  }
  syncFolderSync(dirname(path));
  for (const [number, image] of pages) writeAt(fd, (number - 1) * pageSize, image);
  ftruncateSync(fd, pageCount * pageSize);
  fsyncSync(fd);
  rmSync(journal);
  syncFolderSync(dirname(path));
}

function writeJournal(journalFd: number, fd: number, rewrite: Rewrite): void {
  const { numbers, oldPageSize: size, pageSize, pageCount } = rewrite;
  const oldCount = Math.floor(fstatSync(fd).size / size);
  const nonce = randomInt(2 ** 32);
  const record = Buffer.alloc(size + 8);
  let records = 0;
  const save = (number: number): void => {
    if (number === lockPageOf(size)) return;
    const image = readAt(fd, (number - 1) * size, size);
    let checksum = nonce;
    for (let at = size - CHECKSUM_STRIDE; at > 0; at -= CHECKSUM_STRIDE)
      checksum += image[at] as number;
    record.writeUInt32BE(number, 0);
    image.copy(record, 4);
    record.writeUInt32BE(checksum >>> 0, 4 + size);
    writeAt(journalFd, SECTOR_BYTES + records++ * record.length, record);
  };
  const kept = size === pageSize ? Math.min(pageCount, oldCount) : 0;
  for (const number of numbers) if (number <= kept) save(number);
  for (let number = kept + 1; number <= oldCount; number++) save(number);
  fsyncSync(journalFd);

  // The header comes last: with it, the journal counts.
  const header = Buffer.concat([MAGIC], SECTOR_BYTES);
  for (const [index, field] of [records, nonce, oldCount, SECTOR_BYTES, size].entries())
    header.writeUInt32BE(field, MAGIC.length + 4 * index);
  writeAt(journalFd, 0, header);
  fsyncSync(journalFd);
}
