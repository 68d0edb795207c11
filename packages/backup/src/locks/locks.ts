import {
  type CreateOptions,
  type Driver,
  type Locking,
  type ObjectStore,
  type RequestOptions,
  StillOpenError,
} from "@stillopen/core";
import { hasLocking, optionalMethodsOf } from "@stillopen/objects/internal";
import type { LockPeriod } from "./period.js";

/** No restore needs these, and they are deleted soon. */
const NEVER_LOCKED =
  /(^|\/)((heartbeats|notices|bundles|locks)\/[^/]+|removals\/proposed-[^/]+|alive-\d+)$/;
/** The server's time is known to a second. */
const DATE_STEP_MS = 1000;
/** When this machine's two clocks part by more, it has slept or been set, and the server is asked again. */
const DRIFT_MS = 60_000;

/**
 * Locks what is written to a repository, for as long as some call on its handle asks for that. It goes by
 * the server's clock, since a lock that a wrong clock has set cannot be put right.
 */
export class Locks {
  /** The same location. */
  readonly driver: Driver;
  /** Set once the repository is known to have locks, which may then keep a delete from its work. */
  mayHaveAny = false;
  readonly #asked: LockPeriod[] = [];
  #clock: { server: number; wall: number; monotonic: number } | undefined;
  #isProven = false;

  constructor(driver: Driver) {
    const { objects } = driver;
    if (!hasLocking(objects)) {
      this.driver = driver;
      return;
    }
    const locking: ObjectStore = {
      ...optionalMethodsOf(objects),
      keepsNoBytes: objects.keepsNoBytes,
      checkLocks: async (options) => ({ now: await this.#now(objects, options) }),
      create: (...given) => this.#create(objects, ...given),
      read: (...given) => objects.read(...given),
      stat: (...given) => objects.stat(...given),
      list: (...given) => objects.list(...given),
      delete: (names, options) =>
        objects.delete(names, { ...options, skipLocked: this.mayHaveAny }),
    };
    this.driver = { ...driver, objects: locking };
  }

  get isAsked(): boolean {
    return this.#asked.length > 0;
  }

  /** Locks every write until the result is disposed of. */
  ask(period: LockPeriod): Disposable {
    if (!hasLocking(this.driver.objects)) {
      throw new StillOpenError("UNSUPPORTED", `${this.driver.location} cannot lock objects.`, {
        hint: "lockFor (--lock-for) needs S3 Object Lock, or Azure's version-level immutability.",
      });
    }
    const own = { ...period };
    this.#asked.push(own);
    return {
      [Symbol.dispose]: () => {
        if (this.#asked.includes(own)) this.#asked.splice(this.#asked.indexOf(own), 1);
      },
    };
  }

  async #now(objects: Locking, options: RequestOptions): Promise<number> {
    const known = this.#clock;
    const passed = performance.now() - (known?.monotonic ?? 0);
    if (known && Math.abs(Date.now() - known.wall - passed) < DRIFT_MS)
      return Math.ceil(known.server + passed);
    const server = (await objects.checkLocks(options)).now + DATE_STEP_MS;
    this.#clock = { server, wall: Date.now(), monotonic: performance.now() };
    return server;
  }

  async #create(
    objects: ObjectStore & Locking,
    name: string,
    bytes: Uint8Array,
    options: CreateOptions,
  ): Promise<"created" | "exists"> {
    if (!this.isAsked || options.lockUntil !== undefined || NEVER_LOCKED.test(name))
      return objects.create(name, bytes, options);
    const longest = Math.max(...this.#asked.map(({ forMs, marginMs }) => forMs + marginMs));
    const lockUntil = (await this.#now(objects, options)) + longest;
    const outcome = await objects.create(name, bytes, { ...options, lockUntil });
    if (outcome === "created" && !this.#isProven) {
      if ((await objects.lockedUntil(name, options)) === 0) throw ignoresLocks(this.driver);
      this.#isProven = true;
    }
    return outcome;
  }
}

export function ignoresLocks({ location }: Driver): StillOpenError {
  return new StillOpenError("UNSUPPORTED", `${location} accepts a lock, and does not keep it.`, {
    hint: "Use a bucket with S3 Object Lock, or a container with version-level immutability.",
  });
}
