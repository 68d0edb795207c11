// LMDB maps its files, so a page that is missing, or has no room on disk, would end the process.
import { closeSync, existsSync, fstatSync, ftruncateSync, statSync } from "node:fs";
import { join } from "node:path";
import { damaged } from "@stillopen/core";
import { createFromDraft } from "../drafts.js";
import { openIfPresent, openOrCreate, syncFolder } from "../files.js";
import { readNote, writeNote } from "../note-file.js";
import { MAX_READERS } from "./database.js";
import { PAGE_BYTES } from "./page.js";
import { Version } from "./version.js";
import { checkTables } from "./write-check.js";

const HEADER_BYTES = 2 * PAGE_BYTES;
const LOCK_FILE_BYTES = 4096 + 64 * MAX_READERS;

/** Call it under the write lock. Left to itself, LMDB would also make its files readable by all. */
export async function prepareFiles(folder: string): Promise<void> {
  const path = join(folder, "data.mdb");
  const noted = notedSize(folder);
  const fd = openOrCreate(path);
  try {
    const { size } = fstatSync(fd);
    if (size < noted) throw damaged(`${path} has been cut from ${noted} bytes to ${size}.`);
    // A full disk cut its creation short.
    if (size > 0 && size < HEADER_BYTES) ftruncateSync(fd);
    if (size >= HEADER_BYTES) checkTables(Version.newest(fd, folder));
  } finally {
    closeSync(fd);
  }
  const lock = join(folder, "lock.mdb");
  if (!existsSync(lock)) await createFromDraft(lock, Buffer.alloc(LOCK_FILE_BYTES));
  // A size is noted only after a commit, and whoever made that had synced the folder.
  if (noted === 0) await syncFolder(folder);
}

/** After a durable commit, under the write lock. The data file never shrinks. */
export function noteSize(folder: string): void {
  try {
    const fd = openOrCreate(join(folder, "size"));
    try {
      writeNote(fd, String(statSync(join(folder, "data.mdb")).size));
    } finally {
      closeSync(fd);
    }
  } catch {
    // The commit stands, and an older note is still true.
  }
}

function notedSize(folder: string): number {
  const fd = openIfPresent(join(folder, "size"), "r");
  if (fd === undefined) return 0;
  try {
    return Number(readNote(fd) ?? 0);
  } finally {
    closeSync(fd);
  }
}
