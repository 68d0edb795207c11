export interface RequestOptions {
  /** Aborts on a deadline as well as on cancellation: stop the request, body included, or do not start it. */
  readonly signal?: AbortSignal | undefined;
  /** Call it when bytes move, if you can tell. Each call extends the deadline. */
  readonly onProgress?: (() => void) | undefined;
}

export interface CreateOptions extends RequestOptions {
  /**
   * Nobody else writes other bytes under this name, as in a repository. Only then may a driver whose
   * server refuses conditional writes store the object without the condition.
   */
  readonly uncontested?: boolean | undefined;
  /** Only for a driver with `lock`: the object is locked until then by the write itself. 0 is no lock. */
  readonly lockUntil?: number | undefined;
}

export interface DeleteOptions extends RequestOptions {
  /** An object that the server refuses to delete because of a lock stays, and is no error. */
  readonly skipLocked?: boolean | undefined;
}

export interface ReadOptions extends RequestOptions {
  /** The default is 0. */
  readonly offset?: number | undefined;
  /** At least 1. The default is all the rest. */
  readonly length?: number | undefined;
}

/** Hints that save work on a long listing. A driver may ignore either. */
export interface ListOptions extends RequestOptions {
  /** Only the names that sort after `prefix + after` are wanted. */
  readonly after?: string | undefined;
  /** The sizes are not wanted, so a driver that pays for each may give NaN. */
  readonly namesOnly?: boolean | undefined;
}

export interface ObjectInfo {
  readonly name: string;
  readonly size: number;
}

export interface ObjectStats {
  readonly size: number;
  /** Optional: when it was created, by the server's clock, in milliseconds since 1970. Prune checks ours by it. */
  readonly time?: number | undefined;
}

/** A write or a delete that a versioned bucket remembers. */
export interface ObjectVersion {
  readonly name: string;
  /** What `readVersion` takes. */
  readonly version: string;
  /** When it happened, by the server's clock, in milliseconds since 1970. */
  readonly time: number;
  /** Undefined for a delete. A server that does not date its deletes lists none. */
  readonly size: number | undefined;
  /** Whether this is how the name stands now. */
  readonly isCurrent: boolean;
}

/** Optional methods of an ObjectStore, which `asOf` needs. */
export interface Versioning {
  /**
   * All that the server remembers of the names with this prefix, in any order. Of two writes with one
   * name and time, the later comes first. Throws `UNSUPPORTED` where this bucket keeps no versions.
   */
  listVersions(prefix: string, options: ListOptions): AsyncIterable<ObjectVersion>;

  /** As `read`, whatever has happened to the name since. */
  readVersion(name: string, version: string, options: ReadOptions): Promise<Uint8Array | undefined>;
}

/**
 * Optional methods of an ObjectStore, which `lockFor` needs. Nobody, with any credentials, can destroy a
 * locked object's bytes or shorten its lock. A delete may hide it, if `listVersions` still finds it.
 * Times are by the server's clock, in milliseconds since 1970.
 */
export interface Locking {
  /** Throws `UNSUPPORTED` where this bucket cannot lock. Gives the server's time, to a second or so. */
  checkLocks(options: RequestOptions): Promise<{ readonly now: number }>;

  /** Locks an object until at least then. A longer lock stays as it is, and a missing object is fine. */
  lock(name: string, until: number, options: RequestOptions): Promise<void>;

  /** 0 for an object with no lock, or with one that someone can lift. Undefined if it does not exist. */
  lockedUntil(name: string, options: RequestOptions): Promise<number | undefined>;
}

/**
 * Named, write-once byte strings: all that a driver has to provide.
 *
 * Names are checked before they reach a driver. They are parts of `[a-z0-9._-]`, each starting with a
 * letter or digit, joined by `/`. No name is a folder of another. Objects are small enough to hold in memory.
 *
 * Make each request once; retries and deadlines are added above. Throw a StillOpenError with the
 * code `UNAVAILABLE`, or any error with `retryable: true`, where another try may help.
 */
export interface ObjectStore extends Partial<Versioning>, Partial<Locking> {
  /**
   * Optional. True promises that it no longer uses the bytes of a `create` that has resolved, and that
   * `read` gives memory that nothing else uses. Large objects' memory is then freed at once.
   */
  readonly keepsNoBytes?: boolean | undefined;

  /**
   * Stores the object whole or not at all, durably, unless the name is taken. Of several racing
   * calls exactly one gets "created". From then on every read, stat and list sees it.
   */
  create(name: string, bytes: Uint8Array, options: CreateOptions): Promise<"created" | "exists">;

  /**
   * The bytes in the range. A range that passes the object's end is cut there, and may be empty.
   * Undefined means that the object certainly does not exist; any doubt is an error.
   */
  read(name: string, options: ReadOptions): Promise<Uint8Array | undefined>;

  /** Undefined means that the object certainly does not exist. */
  stat(name: string, options: RequestOptions): Promise<ObjectStats | undefined>;

  /** Every object whose name starts with the prefix, once each, in any order. */
  list(prefix: string, options: ListOptions): AsyncIterable<ObjectInfo>;

  /** Deletes any number of objects. A missing one is fine; one that stays is an error. */
  delete(names: readonly string[], options: DeleteOptions): Promise<void>;
}
