import type { Tally } from "@stillopen/core";

type Awaitable<T> = T | Promise<T>;
type Some<T> = Iterable<T> | AsyncIterable<T>;

export type KeyAndValue = readonly [key: Uint8Array, value: Uint8Array];
/** A deletion has no value. */
export type KeyAndChange = readonly [key: Uint8Array, value: Uint8Array | undefined];

/** A database as it was at one instant, whatever is written after that. */
export interface Snapshot {
  /** Every record, in ascending order of the keys' bytes. It may be called again. */
  records(): Some<KeyAndValue>;
  /** For an engine that knows what has changed. Without it, an increment reads and compares every record. */
  readonly changes?: {
    /** Of all the records, kept with `countChange`. */
    readonly tally: Tally;
    /** What changed after the snapshot with this position, in order of key. Undefined if it cannot tell. */
    since(position: number): Awaitable<Some<KeyAndChange> | undefined>;
  };
  close?(): Awaitable<void>;
}

export interface SnapshotContext {
  /** This snapshot's position, which is higher than that of any before it. */
  readonly position: number;
  /** A folder for what the engine wants to remember of this database. It is beside the data, and never backed up. */
  readonly folder: string;
}

/** A storage engine that keeps a database in a folder. `Db` is its handle on an open one. */
export interface Engine<Db> {
  /** Names the records' meaning, for good. It is also the scheme of locations, as in `level:PATH`. */
  readonly kind: string;
  /** Whether a folder has such a database. It must not open one. */
  holds(path: string): Awaitable<boolean>;
  /** With `create`, the folder exists and is empty. Without, it must not create a database. */
  open(path: string, how: { readonly create: boolean }): Awaitable<Db>;
  close(db: Db): Awaitable<void>;
  snapshot(db: Db, context: SnapshotContext): Awaitable<Snapshot>;
  /** Adds records to a database that was just created. They come in order of key, and need not be synced. */
  write(db: Db, records: readonly KeyAndValue[]): Awaitable<void>;

  /** The engine's own check of a restore or a drill. Returns what is wrong, if anything is. */
  check?(db: Db): Awaitable<string | undefined>;
  /**
   * The file in the folder on which the engine holds a POSIX lock (fcntl) while it is open, and which it never
   * replaces. False if the folder may be replaced under whoever uses it. Without either, `replace` is refused.
   */
  readonly lockFile?: string | false;
  /** True if the engine itself sets the owners of what it writes, syncs it, and reads it back. */
  readonly managesFiles?: boolean;
}
