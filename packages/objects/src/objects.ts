import { setMaxListeners } from "node:events";
import {
  asBuffer,
  type CreateOptions,
  type Driver,
  isStillOpenError,
  type ListOptions,
  type Locking,
  type ObjectInfo,
  type ObjectStats,
  type ObjectVersion,
  StillOpenError,
  type Versioning,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { freeMemory } from "./free-memory.js";
import { locationWithin } from "./location-settings.js";
import { type Request, type RetryOptions, withRetries } from "./retry.js";
import { type ListingPlan, SharedListing } from "./shared-listing.js";
import { sortedInSlices } from "./slices.js";

// No dots alone, backslashes or capitals: some servers and file systems would change the name.
const NAME = /^[a-z0-9][a-z0-9._-]*(\/[a-z0-9][a-z0-9._-]*)*$/;
/** So that a deadline covers a bounded amount of work. */
const NAMES_PER_DELETE = 250;
/** A download this small may still lie in the memory that the socket read it into. */
const SOCKET_READ_BYTES = 64 * 1024;

/** As in `desktop.ini` or `<ours>.bak`. Only a driver's native parts give such names to their files. */
const EXTENSION = /\.(?!\d+$)[^/]*$/;
const DESKTOP_LITTER = /(^|\/)(desktop\.ini|thumbs\.db)$/;

/** The drivers for which some request has succeeded. */
const admitted = new WeakSet<Driver>();
const stillInUse = new WeakSet<ArrayBufferLike>();

export const objectNameSchema = v.pipe(v.string(), v.regex(NAME));

export interface ByteRange {
  readonly offset: number;
  readonly length: number;
}

export interface ListHints extends Pick<ListOptions, "after" | "namesOnly"> {
  /** For a caller that has a quicker way to sort a long listing. */
  readonly unsorted?: boolean;
}

type Writing = Pick<CreateOptions, "uncontested" | "lockUntil">;

export interface RaceResult {
  readonly won: boolean;
  readonly stored?: Buffer | undefined;
}

/** A driver's objects, with checked names, retries, deadlines and sorted listings. */
export class Objects {
  readonly driver: Driver;
  readonly #retry: RetryOptions;
  readonly #signal: AbortSignal | undefined;
  /** What the driver's names have before ours. */
  readonly #prefix: string;
  readonly #writing: Writing;
  #shared: SharedListing | undefined;

  constructor(
    driver: Driver,
    retry: RetryOptions = {},
    signal?: AbortSignal,
    prefix = "",
    writing: Writing = {},
  ) {
    this.#writing = writing;
    this.#prefix = prefix;
    this.driver = driver;
    this.#retry = retry;
    this.#signal = signal;
    // Each request listens while it runs, and past ten Node would warn of a leak.
    if (signal) setMaxListeners(Number.POSITIVE_INFINITY, signal);
  }

  /** The same objects, for one call that can be cancelled. */
  withSignal(signal: AbortSignal | undefined): Objects {
    return new Objects(this.driver, this.#retry, signal, this.#prefix, this.#writing);
  }

  /** The objects of one folder, by their names within it. */
  within(folder: string): Objects {
    return new Objects(
      this.driver,
      this.#retry,
      this.#signal,
      this.#prefix + folder,
      this.#writing,
    );
  }

  /** The same objects, with these options for every write. */
  writingWith(writing: Writing): Objects {
    return new Objects(this.driver, this.#retry, this.#signal, this.#prefix, {
      ...this.#writing,
      ...writing,
    });
  }

  /**
   * During `work`, which has to be all that uses this instance, one listing stands in for several. A write,
   * or a read that finds an object gone, makes the next of them a new one.
   */
  async sharingListings<T>(plan: ListingPlan, work: () => Promise<T>): Promise<T> {
    this.#shared = new SharedListing(plan, (limit) => this.list("", limit));
    return work().finally(() => {
      this.#shared = undefined;
    });
  }

  /** The object's full name, for messages. */
  describe(name: string): string {
    return locationWithin(this.driver.location, this.#prefix + name);
  }

  /**
   * A write whose reply was lost conflicts with itself when it is retried, so "exists" is believed
   * only if the stored bytes differ. Callers put something random in every body.
   */
  async create(name: string, bytes: Uint8Array): Promise<"created" | "exists"> {
    return (await this.race(name, bytes)).won ? "created" : "exists";
  }

  /** As `create`. A loser gets the winner's bytes, unless they have been deleted since. */
  async race(name: string, bytes: Uint8Array): Promise<RaceResult> {
    if ((await this.createUnlessTaken(name, bytes)) === "created") return { won: true };
    const stored = await this.read(name);
    return stored?.equals(bytes) ? { won: true } : { won: false, stored };
  }

  /** As `create`, for a caller that does not mind whose object exists. */
  async createUnlessTaken(name: string, bytes: Uint8Array): Promise<"created" | "exists"> {
    let tries = 0;
    return this.#request("Writing", name, bytes.length, (options) => {
      // A try that was given up may still be sending them.
      if (++tries > 1) stillInUse.add(bytes.buffer);
      return this.driver.objects.create(this.#prefix + name, bytes, {
        ...options,
        ...this.#writing,
      });
    }).finally(() => this.#shared?.forget());
  }

  async read(name: string, range?: ByteRange): Promise<Buffer | undefined> {
    const bytes = await this.#request("Reading", name, 0, (options) =>
      this.driver.objects.read(this.#prefix + name, { ...options, ...range }),
    );
    if (!bytes) this.#shared?.forget();
    return bytes && asBuffer(bytes);
  }

  /** For bytes in memory of their own, which have been written or were read, and are no longer needed. */
  discard(bytes: Uint8Array): void {
    const isWorthIt = bytes.length > SOCKET_READ_BYTES && !stillInUse.has(bytes.buffer);
    if (isWorthIt && this.driver.objects.keepsNoBytes) freeMemory(bytes);
  }

  async sizeOf(name: string): Promise<number | undefined> {
    return (await this.stat(name))?.size;
  }

  stat(name: string): Promise<ObjectStats | undefined> {
    return this.#request("Looking for", name, 0, (options) =>
      this.driver.objects.stat(this.#prefix + name, options),
    );
  }

  /** Sorted by name. With `limit`, any that many. */
  list(prefix: string, limit = Number.POSITIVE_INFINITY): Promise<ObjectInfo[]> {
    return this.#list(prefix, limit, () => true);
  }

  /** As `list`, for a folder that may be very long. `after` holds whether or not the driver heeds it. */
  listPart(prefix: string, hints: ListHints): Promise<ObjectInfo[]> {
    const bound = prefix + (hints.after ?? "");
    return this.#list(prefix, Number.POSITIVE_INFINITY, (name) => name > bound, hints);
  }

  /** The names under a prefix, sorted, without those that StillOpen cannot have given. */
  async ownNames(prefix: string, limit = Number.POSITIVE_INFINITY): Promise<string[]> {
    const { openStorage, openLogSink, openCoordinator } = this.driver;
    const stray = openStorage || openLogSink || openCoordinator ? DESKTOP_LITTER : EXTENSION;
    const own = await this.#list(prefix, limit, (name) => NAME.test(name) && !stray.test(name), {
      namesOnly: true,
    });
    return own.map(({ name }) => name);
  }

  async #list(
    prefix: string,
    limit: number,
    isWanted: (name: string) => boolean,
    { unsorted, ...hints }: ListHints = {},
  ): Promise<ObjectInfo[]> {
    const shared = this.#shared && (await this.#shared.take(prefix));
    if (shared) return shared.filter(({ name }) => isWanted(name)).slice(0, limit);
    const run: Request<ObjectInfo[]>["run"] = async (options) => {
      const found: ObjectInfo[] = [];
      const skip = this.#prefix.length;
      for await (const listed of this.driver.objects.list(this.#prefix + prefix, {
        ...options,
        ...hints,
      })) {
        const info = skip > 0 ? { ...listed, name: listed.name.slice(skip) } : listed;
        options.onProgress();
        if (isWanted(info.name) && found.push(info) >= limit) break;
      }
      return found;
    };
    const what = `Listing ${this.describe(prefix)}`;
    const found = await this.#send({ what, run });
    return unsorted ? found : sortedInSlices(found, (a, b) => (a.name < b.name ? -1 : 1));
  }

  /** Whether a folder has anything of ours. */
  holds(folder: string): Promise<boolean> {
    return this.#isFilled(folder, this.ownNames(folder, 1));
  }

  /** As `holds`, counting other people's objects too. */
  holdsAnything(folder: string): Promise<boolean> {
    return this.#isFilled(folder, this.list(folder, 1));
  }

  /** A location is first tried by such a listing, so a failure names the location and not the folder. */
  async #isFilled(folder: string, listing: Promise<readonly unknown[]>): Promise<boolean> {
    try {
      return (await listing).length > 0;
    } catch (error) {
      if (!isStillOpenError(error)) throw error;
      const { code, message, hint, details, cause } = error;
      // Only where a path ends with it: the location may have a folder of that name too.
      const ending = new RegExp(`/${folder}(?=[:' ]|$)`, "g");
      throw new StillOpenError(code, message.replace(ending, ""), { hint, details, cause });
    }
  }

  async delete(names: readonly string[]): Promise<void> {
    names.forEach(checkName);
    for (let start = 0; start < names.length; start += NAMES_PER_DELETE) {
      const part = names.slice(start, start + NAMES_PER_DELETE);
      await this.#request("Deleting", part[0] as string, 0, (options) =>
        this.driver.objects.delete(
          part.map((name) => this.#prefix + name),
          options,
        ),
      );
    }
  }

  /** Deletes what one listing of the prefix shows, and leaves stray objects. */
  async deleteAll(prefix: string): Promise<void> {
    await this.delete(await this.ownNames(prefix));
  }

  // These are only for a driver that has the optional methods.

  /** Up to about `limit` entries, in the driver's order. */
  listVersions(prefix: string, limit: number): Promise<ObjectVersion[]> {
    const run: Request<ObjectVersion[]>["run"] = async (options) => {
      const found: ObjectVersion[] = [];
      for await (const each of this.#optional.listVersions(this.#prefix + prefix, options)) {
        options.onProgress();
        const name = each.name.slice(this.#prefix.length);
        if (found.length >= limit && name !== found.at(-1)?.name) break;
        found.push({ ...each, name });
      }
      return found;
    };
    return this.#send({ what: `Listing the versions of ${this.describe(prefix)}`, run });
  }

  /** Resolves to the server's time. */
  async checkLocks(): Promise<number> {
    const what = `Asking whether ${this.driver.location} can lock`;
    return (await this.#send({ what, run: (options) => this.#optional.checkLocks(options) })).now;
  }

  lock(name: string, until: number): Promise<void> {
    return this.#request("Locking", name, 0, (options) =>
      this.#optional.lock(this.#prefix + name, until, options),
    );
  }

  lockedUntil(name: string): Promise<number | undefined> {
    return this.#request("Reading the lock of", name, 0, (options) =>
      this.#optional.lockedUntil(this.#prefix + name, options),
    );
  }

  get #optional(): Versioning & Locking {
    return this.driver.objects as Versioning & Locking;
  }

  #request<T>(verb: string, name: string, uploadBytes: number, run: Request<T>["run"]): Promise<T> {
    checkName(name);
    const what = `${verb} ${this.describe(name)}`;
    return this.#send({ what, uploadBytes, run });
  }

  async #send<T>(request: Omit<Request<T>, "signal">): Promise<T> {
    const wasAdmitted = admitted.has(this.driver);
    const result = await withRetries(
      { ...request, signal: this.#signal, wasAdmitted },
      this.#retry,
    );
    admitted.add(this.driver);
    return result;
  }
}

function checkName(name: string): void {
  if (!NAME.test(name)) {
    throw new StillOpenError("INVALID_ARGUMENT", `${JSON.stringify(name)} is not an object name.`);
  }
}
