import { mkdirSync, openSync, rmdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import {
  entriesIn,
  type KeyRange,
  type RecordEditor,
  type State,
  StillOpenError,
  type StorageWrite,
  throwIfAborted,
} from "@stillopen/core/internal";
import type { Builder, Place } from "@stillopen/source-kit";
import { createFolder, giveTree, hasCode, removeTree } from "@stillopen/source-kit/files";
import { FileSystemSync } from "../file-system.js";
import { foldersAbove, type Locate, locatorOf, type Path, parentOf, TOP } from "../paths.js";
import {
  type Attributes,
  BLOCK_BYTES,
  CONTENTS,
  decodeEntry,
  ENTRIES,
  type EntryValue,
  typeOf,
  unsound,
} from "../records.js";
import { type Delivered, Receipt } from "./receipt.js";
import type { Selection } from "./selection.js";
import { Staging } from "./staging.js";
import { checkPlace, Finisher, syncAll } from "./tree.js";

const ENTRIES_PER_TURN = 500;
const SYNC_STEP_BYTES = 32 * 2 ** 20;

/** A new tree in a scratch folder, for a restore or a drill. */
export class Build implements Builder {
  readonly editor: RecordEditor;
  readonly ranges: readonly KeyRange[] | undefined;
  readonly #place: Place;
  readonly #path: string;
  readonly #locate: Locate;
  readonly #selection: Selection | undefined;
  readonly #signal: AbortSignal | undefined;
  readonly #staging: Staging;
  readonly #fileSystem: FileSystemSync;
  readonly #finisher = new Finisher();
  readonly #delivered = new Map<Path, Delivered>();
  /** Those that have been made. No link is made until all else is there, so no write can follow one. */
  readonly #folders = new Set([TOP]);
  #state: State | undefined;
  #unsyncedBytes = 0;

  constructor(
    place: Place,
    path: string,
    selection: Selection | undefined,
    signal: AbortSignal | undefined,
  ) {
    this.#place = place;
    this.#path = path;
    this.#locate = locatorOf(path);
    this.#selection = selection;
    this.#signal = signal;
    this.ranges = selection?.ranges;
    createFolder(path);
    this.#staging = new Staging(join(dirname(path), "files"), {
      inPlace: { locate: this.#locate, create: (each) => this.#create(each) },
    });
    this.#fileSystem = new FileSystemSync(path);
    this.editor = {
      write: (writes) => this.#write(writes),
      read: async (keys) => keys.map((key) => this.#staging.read(key)),
    };
  }

  get warnings(): string[] {
    return this.#finisher.warnings;
  }

  get kept(): Builder["kept"] {
    if (!this.#selection) return undefined;
    let blocks = 0;
    for (const [path, { value }] of this.#delivered) {
      const entry = decodeEntry(path, value);
      if (entry.type === "file") blocks += Math.ceil(entry.size / BLOCK_BYTES);
    }
    return [
      { name: CONTENTS.name, count: blocks },
      { name: ENTRIES.name, count: this.#delivered.size },
    ];
  }

  async load(block: Uint8Array): Promise<void> {
    await this.#write(entriesIn(block));
    this.#unsyncedBytes += block.length;
    if (
      this.#fileSystem.isBusy ||
      this.#unsyncedBytes < SYNC_STEP_BYTES ||
      this.#path === this.#place.path
    )
      return;
    // The disk works while the rest is loaded. A drill, which is built at its own path, needs no sync.
    this.#unsyncedBytes = 0;
    void this.#fileSystem.run();
  }

  async check(state: State): Promise<undefined> {
    const staging = this.#staging;
    const valueAt = (path: Path): EntryValue | undefined => staging.entries.get(path);
    const byType = { file: [] as Path[], link: [] as Path[], folder: [] as Path[] };
    const paths = this.#wantedPaths();
    checkPlace(TOP, valueAt);
    for (const path of paths) {
      checkPlace(path, valueAt);
      // One of no known type is refused as it is decoded.
      byType[typeOf(valueAt(path)) ?? "file"].push(path);
    }
    const stray = staging.files.find((path) => typeOf(valueAt(path)) !== "file");
    if (stray !== undefined) throw unsound(stray, "has contents, and is no file");
    const folders = byType.folder;
    const wanted = new Set(folders);
    for (const path of [...this.#folders].sort().reverse()) {
      if (wanted.has(path)) continue;
      rmdirSync(this.#locate(path));
      this.#folders.delete(path);
    }
    for (const path of folders) this.#makeFolder(path);
    // Links come after all that is written into folders, and the folders' own times and modes last of all.
    for (const path of byType.file.concat(byType.link, folders.reverse())) {
      const value = valueAt(path) as EntryValue;
      this.#delivered.set(path, { value, seal: this.#put(path, value) });
      if (this.#delivered.size % ENTRIES_PER_TURN === 1) await setImmediate();
      throwIfAborted(this.#signal);
    }
    staging.close();
    this.#state = state;
  }

  async sync(): Promise<void> {
    using fileSystem = this.#fileSystem;
    const paths: Path[] = [];
    for (const [path, { value }] of this.#delivered) if (typeOf(value) !== "link") paths.push(path);
    await syncAll(paths, this.#locate, fileSystem);
  }

  remember(timelineFolder: string): void {
    const receipt = new Receipt(timelineFolder, this.#delivered);
    receipt.dataSets = this.#selection ? undefined : this.#state?.dataSets;
    receipt.save([]);
    receipt.close();
  }

  installed(): void {
    const [{ path, layout }, top] = [this.#place, this.#topAttributes()];
    this.#finisher.finishTop(Buffer.from(path), top);
    // A new volume was root's when the state was made in it, and the app's own user is to go on with that.
    if (layout.isInner && process.geteuid?.() === 0) giveTree(layout.folder, top, 0);
  }

  async discard(): Promise<void> {
    this.#staging.close();
    this.#fileSystem[Symbol.dispose]();
    removeTree(dirname(this.#path));
  }

  #write(writes: readonly StorageWrite[]): Promise<void> {
    return this.#staging.write(writes, this.#selection?.has);
  }

  /** A copy that was taken while the tree changed can have a file where it also has a folder, until the log removes one. */
  #create(path: Path): number | undefined {
    try {
      this.#makeFolder(parentOf(path));
      // The usual mode saves a call later. Nobody else can enter the build's folder meanwhile.
      return openSync(this.#locate(path), "wx+", 0o644);
    } catch (error) {
      if (!hasCode(error, "EEXIST")) throw error;
      return undefined;
    }
  }

  #makeFolder(path: Path): void {
    if (this.#folders.has(path)) return;
    this.#makeFolder(parentOf(path));
    mkdirSync(this.#locate(path), 0o700);
    this.#folders.add(path);
  }

  /** In order, with the folders that lead to them. */
  #wantedPaths(): Path[] {
    const all: Path[] = [];
    for (const [path, value] of this.#staging.entries) if (value !== undefined) all.push(path);
    if (!this.#selection) return all.sort();
    const wanted = all.filter(this.#selection.has);
    if (wanted.length > 0)
      return [...new Set(wanted.flatMap((path) => [...foldersAbove(path), path]))].sort();
    const globs = this.#selection.globs.map((glob) => JSON.stringify(glob)).join(" or ");
    throw new StillOpenError("OUT_OF_RANGE", `No file of this backup matches ${globs}.`, {
      hint: 'A path starts at the top of the folder. To match a name at any depth, start with "**/".',
    });
  }

  #put(path: Path, value: EntryValue): string {
    const [entry, file] = [decodeEntry(path, value), this.#locate(path)];
    if (entry.type === "file") {
      // Tallies vouch for every byte of a whole tree. A part of one has only its files' digests.
      const staged = this.#staging.take(path, entry.size, this.#selection && entry.digest);
      if (!staged) return this.#finisher.finish(file, entry);
      // Where case does not count, another file of the backup can have this name.
      writeFileSync(file, "", { flag: "wx" });
      return this.#finisher.place(staged, file, entry);
    }
    if (entry.type === "link") symlinkSync(entry.target, file);
    if (path !== TOP) return this.#finisher.finish(file, entry);
    // Nobody but root can move a folder that they may not write to. Its owner is counted once it is installed.
    return new Finisher().finish(file, { ...entry, mode: entry.mode | 0o700 });
  }

  #topAttributes(): Attributes {
    return decodeEntry(TOP, this.#staging.entries.get(TOP) as EntryValue);
  }
}
