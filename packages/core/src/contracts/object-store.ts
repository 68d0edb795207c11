export interface RequestOptions {
  /** Aborts on a deadline as well as on cancellation: stop the request, body included, or do not start it. */
  readonly signal?: AbortSignal | undefined;
  /** Call it when bytes move, if you can tell. Each call extends the deadline. */
  readonly onProgress?: (() => void) | undefined;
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

/**
 * Named, write-once byte strings: all that a driver has to provide.
 *
 * Names are checked before they reach a driver. They are parts of `[a-z0-9._-]`, each starting with a
 * letter or digit, joined by `/`. No name is a folder of another. Objects are small enough to hold in memory.
 *
 * Make each request once; retries and deadlines are added above. Throw a StillOpenError with the
 * code `UNAVAILABLE`, or any error with `retryable: true`, where another try may help.
 */
export interface ObjectStore {
  /**
   * Optional. True promises that it no longer uses the bytes of a `create` that has resolved, and that
   * `read` gives memory that nothing else uses. Large objects' memory is then freed at once.
   */
  readonly keepsNoBytes?: boolean | undefined;

  /**
   * Stores the object whole or not at all, durably, unless the name is taken. Of several racing
   * calls exactly one gets "created". From then on every read, stat and list sees it.
   */
  create(name: string, bytes: Uint8Array, options: RequestOptions): Promise<"created" | "exists">;

  /**
   * The bytes in the range. A range that passes the object's end is cut there, and may be empty.
   * Undefined means that the object certainly does not exist; any doubt is an error.
   */
  read(name: string, options: ReadOptions): Promise<Uint8Array | undefined>;

  /** Undefined means that the object certainly does not exist. */
  stat(name: string, options: RequestOptions): Promise<{ readonly size: number } | undefined>;

  /** Every object whose name starts with the prefix, once each, in any order. */
  list(prefix: string, options: ListOptions): AsyncIterable<ObjectInfo>;

  /** Deletes any number of objects. A missing one is fine; one that stays is an error. */
  delete(names: readonly string[], options: RequestOptions): Promise<void>;
}
