import { randomBytes } from "node:crypto";
import {
  type BigIntStats,
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  readdirSync,
  readlinkSync,
} from "node:fs";
import { StillOpenError, termOf } from "@stillopen/core/internal";
import { hasCode, isReservedName } from "@stillopen/source-kit/files";
import { lengthInFile, openToRead, readBlock } from "../blocks.js";
import { databaseOf, isSqlite, isVolumesOwn, useOfDatabase, whatIsFolder } from "../others.js";
import { childOf, type Locate, type Path, parentOf, TOP } from "../paths.js";
import {
  attributesOf,
  BLOCK_BYTES,
  blockAddress,
  digestOf,
  type Entry,
  encodeEntry,
  hashOf,
  signatureOf,
  typeOf,
} from "../records.js";
import type { IsExcluded } from "./exclusion.js";
import {
  type BlockSummary,
  blockCountOf,
  type Inventory,
  packed,
  summariesOf,
} from "./inventory.js";
import { Omissions } from "./omissions.js";
import type { Watcher } from "./watcher.js";
import { TICK_MS, WriteBack } from "./write-back.js";

/** A file stands still once it has not changed for this long. A shorter pause may be a writer between two writes. */
const QUIET_MS = 250;
/** The same, on a file system that keeps its times in whole seconds, or in two. */
const COARSE_QUIET_MS = 2000;
/** Marks a signature that was taken before its file was written back. No other process goes by it. */
const PROVISIONAL = ` ${randomBytes(4).toString("hex")}`;
/** A larger file that is still being written is not read until it rests. */
const SMALL_BYTES = 4n * 2n ** 20n;
const EXACT = { bigint: true } as const;

/** A block to store, or with no `bytes` one to delete. The bytes' memory is used again at the next step. */
export interface Found {
  readonly address: Buffer;
  readonly bytes: Buffer | undefined;
}

/** Steps with nothing found let the caller give the event loop a turn. */
export type Steps = Generator<Found | undefined, void>;

export interface Pass {
  /** The position that changes are given. */
  readonly position: number;
  /**
   * For a backup that reads straight from the files: it also wants the blocks that changed after this
   * position, with deletions, all in order. -1 asks for every block and no deletions.
   */
  readonly since?: number;
  /** With it, what is gone stays in the inventory, and this is told of it. */
  readonly keeper?: Keeper | undefined;
}

export interface Keeper {
  gone(path: Path): void;
  /** A folder has changed, or is new, and no watch tells how. */
  unwatchedChange(): void;
}

/** A file that has yet to be seen to stand still. */
export interface Unsettled {
  /** When it may be checked, by the monotonic clock. */
  readonly dueAt: number;
  readonly version: string;
  readonly bornAt: number;
  /** Whether the inventory has it as it was at one moment. */
  readonly isRead: boolean;
  readonly error?: unknown;
}

/** "all" looks at everything below a folder. "changed" lists it only if it has changed, and "self" only if it is new. */
export type Depth = "all" | "changed" | "self";

/** Brings the inventory up to date with the files, and gives the blocks that are new. */
export class Walker {
  readonly omissions = new Omissions();
  readonly unsettled = new Map<Path, Unsettled>();
  watcher: Watcher | undefined;
  readonly #locate: Locate;
  readonly #inventory: Inventory;
  readonly #isExcluded: IsExcluded;
  readonly #writeBack: WriteBack;
  /** Each folder as it was when it was last listed. `signature` is undefined if a change might not show in it. */
  readonly #listed = new Map<
    Path,
    { readonly identity: string; readonly signature: string | undefined }
  >();

  constructor(locate: Locate, inventory: Inventory, isExcluded: IsExcluded) {
    this.#locate = locate;
    this.#inventory = inventory;
    this.#isExcluded = isExcluded;
    this.#writeBack = new WriteBack(locate(TOP).toString());
  }

  get folders(): Path[] {
    return [...this.#listed.keys()];
  }

  /** Whether the folder that a path lies in is known, so that the path can be visited by itself. */
  canReach(path: Path): boolean {
    return path === TOP || typeOf(this.#inventory.get(parentOf(path))?.value) === "folder";
  }

  *visit(path: Path, pass: Pass, depth: Depth): Steps {
    yield;
    this.omissions.clear(path);
    try {
      const file = this.#locate(path);
      const stats = lstatSync(file, EXACT);
      const type = Number(stats.mode) & constants.S_IFMT;
      if (this.#isExcluded(path, type === constants.S_IFDIR) || isVolumesOwn(this.#locate, path))
        return yield* this.remove(path, pass);
      if (isReservedName(path)) {
        this.omissions.owned(path, "kept by a restore");
        return yield* this.remove(path, pass);
      }
      if (type === constants.S_IFDIR) return yield* this.#folder(path, stats, pass, depth);
      if (type === constants.S_IFREG) {
        if (!this.#isUnchanged(path, stats, pass)) yield* this.#file(path, file, stats, pass);
      } else if (type === constants.S_IFLNK) {
        const target = readlinkSync(file, "buffer");
        yield* this.#record(path, { type: "link", ...attributesOf(stats), target }, pass);
      } else {
        this.omissions.special(path);
        return yield* this.remove(path, pass);
      }
      if (this.#listed.has(path) || this.#inventory.hasChildren(path))
        yield* this.#removeBelow(path, pass);
    } catch (error) {
      if (path === TOP) throw error;
      if (isUnreadable(error)) this.omissions.unreadable(path, error);
      else if (!isGone(error)) throw error;
      else if (pass.keeper)
        return this.#isExcluded(path, false) ? undefined : pass.keeper.gone(path);
      yield* this.remove(path, pass);
    }
  }

  /** Takes a path out of the inventory, with all below it. */
  *remove(path: Path, pass: Pass): Steps {
    this.unsettled.delete(path);
    yield* this.#record(path, undefined, pass);
    yield* this.#removeBelow(path, pass);
  }

  /** Settles a file if it is as it was read, and otherwise reads it again. */
  *check(path: Path, pass: Pass): Steps {
    const { isRead, version } = this.unsettled.get(path) ?? {};
    try {
      if (isRead) yield* this.#confirm(path, version as string);
    } catch (error) {
      if (!isGone(error) && !isUnreadable(error)) throw error;
    }
    if (this.unsettled.has(path)) yield* this.visit(path, pass, "self");
  }

  *#folder(path: Path, stats: BigIntStats, pass: Pass, depth: Depth): Steps {
    const [last, identity] = [
      this.#listed.get(path),
      `${stats.ino} ${stats.birthtimeNs} ${stats.mode}`,
    ];
    const isNew =
      last?.identity !== identity || typeOf(this.#inventory.get(path)?.value) !== "folder";
    const entry: Entry = { type: "folder", ...attributesOf(stats) };
    if (
      !isNew &&
      (depth === "self" || (depth === "changed" && last.signature === signatureOf(stats)))
    )
      return yield* this.#record(path, entry, pass);

    if (isNew || !this.watcher?.has(path)) this.watcher?.add(path, stats.dev);
    if (isNew || !this.watcher?.isComplete) pass.keeper?.unwatchedChange();
    // Two changes within one tick of the kernel's clock give a folder the same times.
    const isRacy = ageOf(stats) < (isCoarse(stats) ? COARSE_QUIET_MS : TICK_MS);
    const names = readdirSync(this.#locate(path), "latin1");
    const owned = whatIsFolder(this.#locate, path, names);
    if (owned && path === TOP) throw notPlainFiles(this.#locate(TOP).toString(), owned);
    if (owned) {
      this.omissions.owned(path, owned);
      return yield* this.remove(path, pass);
    }
    this.unsettled.delete(path);
    yield* this.#record(path, entry, pass);
    this.#listed.set(path, { identity, signature: isRacy ? undefined : signatureOf(stats) });
    const present = new Set(names.map((name) => childOf(path, name)));
    const isDeep = isNew || depth === "all";
    for (const child of [...new Set([...present, ...this.#inventory.childrenOf(path)])].sort()) {
      const isKnown = this.#inventory.get(child)?.value !== undefined;
      if (present.has(child)) {
        if (isDeep || !isKnown) yield* this.visit(child, pass, "all");
      } else if (!pass.keeper) yield* this.remove(child, pass);
      else if (isKnown) pass.keeper.gone(child);
    }
  }

  #isUnchanged(path: Path, seen: BigIntStats, { since = Infinity }: Pass): boolean {
    const known = this.#inventory.get(path);
    if (!known || known.changedAt > since) return false;
    const signature = signatureOf(seen);
    return (
      known.signature === signature ||
      (known.signature === signature + PROVISIONAL && !this.#writeBack.isDone(seen))
    );
  }

  *#file(path: Path, file: Buffer, seen: BigIntStats, pass: Pass): Steps {
    const database = databaseOf(this.#locate, path);
    if (database !== undefined) return yield* this.#leaveDatabase(path, database, pass);
    const dueAt = dueAtOf(seen);
    const hasRested = dueAt === 0 || this.unsettled.get(path)?.version === versionOf(seen);
    if (pass.since === undefined && seen.size > SMALL_BYTES && !hasRested) {
      if (typeOf(this.#inventory.get(path)?.value) === "folder") yield* this.remove(path, pass);
      return void this.unsettled.set(path, unsettledOf(seen, dueAt, false));
    }
    const fd = openToRead(file);
    try {
      yield* this.#read(path, fd, seen, dueAt, pass);
    } finally {
      closeSync(fd);
    }
  }

  /** Blocks are given as they are read, so the inventory gets them even if the file turns out to have changed. */
  *#read(path: Path, fd: number, seen: BigIntStats, dueAt: number, pass: Pass): Steps {
    const { position, since = Infinity } = pass;
    const [old, summaries] = [summariesOf(this.#inventory.get(path)), [] as BlockSummary[]];
    const seenSize = Number(seen.size);
    // Judged before the reading, which can take long.
    const timesTell = dueAt === 0 && this.#writeBack.isDone(seen);
    if (!timesTell) this.#writeBack.hasten(seen);
    let [size, error]: [number, unknown] = [0, undefined];
    try {
      for (let number = 0; size === number * BLOCK_BYTES; number++) {
        const bytes = readBlock(fd, number, seenSize);
        if (!bytes) break;
        if (number === 0 && isSqlite(bytes) && useOfDatabase(this.#locate, path))
          return yield* this.#leaveDatabase(path, path, pass);
        const [address, hash, before] = [blockAddress(path, number), hashOf(bytes), old[number]];
        const summary =
          before?.hash === hash
            ? before
            : { hash, term: termOf(address, bytes), changedAt: position };
        summaries.push(summary);
        size += lengthInFile(bytes.length);
        yield summary !== before || summary.changedAt > since ? { address, bytes } : undefined;
      }
    } catch (failure) {
      error = failure;
    }
    const digest = digestOf(summaries.map(({ hash }) => hash));
    const after = fstatSync(fd, EXACT);
    const isRead = !error && isSameVersion(after, seen) && size === seenSize;
    const isSettled = isRead && after.ctimeNs === seen.ctimeNs && timesTell;
    const { mode, uid, gid, modifiedAt } = attributesOf(seen);
    const entry: Entry = { type: "file", mode, uid, gid, modifiedAt, size, digest };
    yield* this.#record(path, entry, pass, packed(summaries), isSettled ? signatureOf(seen) : "");
    if (isSettled) return void this.unsettled.delete(path);
    const waiting = { ...unsettledOf(seen, dueAt, isRead), error };
    this.unsettled.set(path, waiting);
    if (isRead && dueAt <= performance.now()) yield* this.#compare(path, fd, waiting.version);
  }

  *#confirm(path: Path, version: string): Steps {
    const fd = openToRead(this.#locate(path));
    try {
      yield* this.#compare(path, fd, version);
    } finally {
      closeSync(fd);
    }
  }

  /** Two readings that agree show what the file held between them, whatever its times say. */
  *#compare(path: Path, fd: number, version: string): Steps {
    const [item, stats] = [this.#inventory.get(path), fstatSync(fd, { bigint: true })];
    if (item?.value === undefined || versionOf(stats) !== version) return;
    const signature = signatureOf(stats) + (this.#writeBack.isDone(stats) ? "" : PROVISIONAL);
    for (const [number, { term }] of summariesOf(item).entries()) {
      const bytes = readBlock(fd, number, Number(stats.size));
      if (!bytes || termOf(blockAddress(path, number), bytes) !== term) return;
      if (number === 0 && isSqlite(bytes) && useOfDatabase(this.#locate, path)) return;
      yield;
    }
    this.#inventory.set(path, { ...item, signature });
    this.unsettled.delete(path);
  }

  *#leaveDatabase(path: Path, database: Path, pass: Pass): Steps {
    this.omissions.database(path, database, useOfDatabase(this.#locate, database) ?? "live");
    yield* this.remove(path, pass);
  }

  *#removeBelow(path: Path, pass: Pass): Steps {
    this.#listed.delete(path);
    this.watcher?.remove(path);
    for (const child of [...this.#inventory.childrenOf(path)].sort()) {
      if (this.#inventory.get(child)?.value !== undefined) pass.keeper?.unwatchedChange();
      yield* this.remove(child, pass);
    }
  }

  /** Puts an entry in the inventory, or with none a removal, and gives the deletions of the blocks past its end. */
  *#record(
    path: Path,
    entry: Entry | undefined,
    { position, since }: Pass,
    blocks = "",
    signature = "",
  ): Steps {
    const [old, value] = [this.#inventory.get(path), entry && encodeEntry(entry)];
    if (!old && !entry) return;
    if (entry?.type === "link") this.unsettled.delete(path);
    const changedAt =
      old && old.value === value && old.blocks === blocks ? old.changedAt : position;
    const count = blockCountOf({ blocks });
    const mostBlocks = Math.max(old?.mostBlocks ?? 0, count);
    if (changedAt === position || old?.signature !== signature)
      this.#inventory.set(path, { value, signature, blocks, mostBlocks, changedAt });
    if (since === undefined || since < 0 || changedAt <= since) return;
    for (let number = count; number < mostBlocks; number++)
      yield { address: blockAddress(path, number), bytes: undefined };
  }
}

/** As those of a signature, but a rename or a new link leaves them the same. */
const VERSION_FIELDS = ["ino", "size", "mtimeNs", "mode", "uid", "gid"] as const;

function versionOf(stats: BigIntStats): string {
  return VERSION_FIELDS.map((field) => stats[field]).join();
}

function isSameVersion(one: BigIntStats, other: BigIntStats): boolean {
  return VERSION_FIELDS.every((field) => one[field] === other[field]);
}

function ageOf({ ctimeMs }: BigIntStats): number {
  return Date.now() - Number(ctimeMs);
}

function isCoarse({ ctimeNs }: BigIntStats): boolean {
  return ctimeNs % 1_000_000_000n === 0n;
}

/** When it will have stood still, by the monotonic clock, or 0 if it has. Its times may come from a clock that is ahead of ours. */
function dueAtOf(stats: BigIntStats): number {
  const ageMs = Math.max(ageOf(stats), 0);
  if (ageMs >= COARSE_QUIET_MS) return 0;
  const waitMs = (isCoarse(stats) ? COARSE_QUIET_MS : QUIET_MS) - ageMs;
  return waitMs <= 0 ? 0 : performance.now() + waitMs;
}

function unsettledOf(stats: BigIntStats, dueAt: number, isRead: boolean): Unsettled {
  return { dueAt, version: versionOf(stats), bornAt: Number(stats.birthtimeMs), isRead };
}

/** Or something of another type has taken its place, which is as new as any file that comes during a walk. */
export function isGone(error: unknown): boolean {
  return (["ENOENT", "ENOTDIR", "ELOOP", "EINVAL", "ESTALE", "ENXIO"] as const).some((code) =>
    hasCode(error, code),
  );
}

export function isUnreadable(error: unknown): boolean {
  return (["EACCES", "EPERM", "ENAMETOOLONG", "EIO"] as const).some((code) => hasCode(error, code));
}

function notPlainFiles(folder: string, what: string): StillOpenError {
  return new StillOpenError(
    "INVALID_ARGUMENT",
    `${folder} is ${what}, and not a folder of plain files.`,
    {
      hint: 'To back up a store, give its path without "folder:".',
    },
  );
}
