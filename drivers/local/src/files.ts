import {
  constants,
  fdatasync,
  mkdirSync,
  openSync,
  readdirSync,
  statSync,
  writeSync,
} from "node:fs";
import { mkdir, open } from "node:fs/promises";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { ignoreAbsence } from "./disk-error.js";

export const OWNER_FILE = 0o600;
const OWNER_FOLDER = 0o700;

export const syncData: (fd: number) => Promise<void> = promisify(fdatasync);

export async function syncFolder(path: string): Promise<void> {
  const folder = await open(path, "r");
  try {
    await folder.sync();
  } finally {
    await folder.close();
  }
}

/** A new folder is durable only once its parent is synced. */
export async function makeFolder(path: string): Promise<void> {
  const highest = await mkdir(path, { recursive: true, mode: OWNER_FOLDER });
  for (let made = path; highest && made.length >= highest.length; made = dirname(made)) {
    await syncFolder(dirname(made));
  }
}

/** For reading and writing, created if need be. Its name may not outlive a power cut. */
export function openOrCreate(path: string): number {
  mkdirSync(dirname(path), { recursive: true, mode: OWNER_FOLDER });
  return openSync(path, constants.O_RDWR | constants.O_CREAT, OWNER_FILE);
}

export function openIfPresent(path: string, flags: "r" | "r+"): number | undefined {
  try {
    // An error is costly to make, and some files are looked for at every commit.
    return statSync(path, { throwIfNoEntry: false }) && openSync(path, flags);
  } catch (error) {
    return ignoreAbsence(error);
  }
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    return ignoreAbsence(error) ?? [];
  }
}

/** A write that fills the disk is cut short; only the next one fails. */
export function writeAll(fd: number, bytes: Uint8Array, position: number): void {
  for (let done = 0; done < bytes.length; ) {
    done += writeSync(fd, bytes, done, bytes.length - done, position + done);
  }
}
