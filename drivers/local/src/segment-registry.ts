import { randomBytes } from "node:crypto";
import { closeSync, readSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { compareKeys, padded, type Segment } from "@stillopen/core/internal";
import {
  createFile,
  makeFolder,
  namesIn,
  openIfPresent,
  openOrCreate,
  syncFolder,
  writeAt,
} from "./files.js";

const NAME = /^(\d{15})-([a-z0-9-]+)-[0-9a-f]{8}\.log$/;

// The `changes` file lets a listing be reused. Each of its two fields is new after a change.
const FIELD_BYTES = 8;
const CREATIONS_AT = 0;
const RETIREMENTS_AT = FIELD_BYTES;
/** In the first field while a segment is being made, and for good if its maker dies. */
const UNDER_WAY = Buffer.alloc(FIELD_BYTES);

/** Which segments exist. Each has an empty twin in `registry`, so that its loss shows. */
export class SegmentRegistry {
  readonly #files: string;
  readonly #twins: string;
  readonly #changesPath: string;
  readonly #changes = Buffer.alloc(2 * FIELD_BYTES);
  #changesFd: number | undefined;
  #cached: { changes: Buffer; segments: readonly Segment[] } | undefined;

  constructor(folder: string) {
    this.#files = join(folder, "segments");
    this.#twins = join(folder, "registry");
    this.#changesPath = join(folder, "changes");
  }

  pathOf(segment: Segment): string {
    return join(this.#files, segment.name);
  }

  list(): readonly Segment[] {
    this.#changesFd ??= openIfPresent(this.#changesPath, "r");
    const changes = this.#changes;
    if (this.#changesFd !== undefined) readSync(this.#changesFd, changes, 0, changes.length, 0);
    if (this.#cached && compareKeys(this.#cached.changes, changes) === 0)
      return this.#cached.segments;

    const names = new Set([...namesIn(this.#twins), ...namesIn(this.#files)]);
    const segments = [...names].flatMap((name) => {
      const [, base, log] = NAME.exec(name) ?? [];
      return log ? [{ name, base: Number(base), log }] : [];
    });
    const settled = !changes.subarray(0, FIELD_BYTES).equals(UNDER_WAY);
    this.#cached = settled ? { changes: Buffer.from(changes), segments } : undefined;
    return segments;
  }

  async create(base: number, log: string): Promise<Segment> {
    const name = `${padded(base)}-${log}-${randomBytes(4).toString("hex")}.log`;
    this.#mark(CREATIONS_AT, UNDER_WAY);
    // The file first: a twin without its file means a lost log.
    for (const folder of [this.#files, this.#twins]) {
      await makeFolder(folder);
      closeSync(createFile(join(folder, name)));
      await syncFolder(folder);
    }
    this.#mark(CREATIONS_AT, randomBytes(FIELD_BYTES));
    return { name, base, log };
  }

  async retire(base: number): Promise<void> {
    const names = this.list().flatMap((segment) => (segment.base < base ? [segment.name] : []));
    if (names.length === 0) return;
    // Oldest first, so that what a kill leaves is still a run up to the head.
    for (const name of names.sort()) {
      await rm(join(this.#twins, name), { force: true });
      await rm(join(this.#files, name), { force: true });
    }
    this.#mark(RETIREMENTS_AT, randomBytes(FIELD_BYTES));
  }

  close(): void {
    if (this.#changesFd !== undefined) closeSync(this.#changesFd);
    this.#changesFd = undefined;
  }

  #mark(offset: number, field: Buffer): void {
    const fd = openOrCreate(this.#changesPath);
    try {
      writeAt(fd, offset, field);
    } finally {
      closeSync(fd);
    }
  }
}
