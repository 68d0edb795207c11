import { openRepository, type Repository } from "@stillopen/backup";
import { type Driver, type ErrorCode, isStillOpenError } from "@stillopen/core";
import type { LocationOptions } from "@stillopen/store";
import { blame, excusedCodes, slipIn } from "./excuses.js";
import type { Kernel, Process } from "./kernel.js";
import { LAYOUTS, type Layout, logMediumOf, type Medium } from "./layouts.js";
import { History } from "./model/history.js";
import type { Random } from "./random.js";
import { Violation } from "./violation.js";
import { Bucket } from "./world/bucket.js";
import { Disk } from "./world/disk.js";
import { type Fault, Nemesis } from "./world/nemesis.js";
import type { Watcher } from "./world/objects.js";

/** Every data set's name, key and value has this in it. */
export const SECRET = "hidden";

const LAPSING = ["pause", "outage", "lost reply", "late write"] as const;

export interface StorePlaces {
  readonly data: Driver;
  /** A passphrase is among them only where there is a bucket to encrypt. */
  readonly options: LocationOptions;
}

/** One seed's places, and what its processes have in common. */
export class Scene {
  readonly random: Random;
  readonly nemesis: Nemesis;
  readonly history = new History();
  /** About how long a user waits between calls. */
  readonly tempoMs: number;
  readonly secrecy: { readonly passphrase: string } | { readonly encryption: false };
  readonly data: Driver;
  readonly storeOptions: LocationOptions;
  readonly repository: Driver;
  /** The limit that a crowd's backups and protects set, if any. */
  backlog: { readonly maxBacklog?: number } = {};
  /** For checks beyond the usual ones. */
  repositoryWatcher: Watcher = {};
  /** Processes that prune or compact. */
  readonly mayDelete = new Set<Process>();
  /** The backups that have uploaded more than one part. */
  readonly splitCopies = new Set<string>();
  /** How often each kind of work succeeded. */
  readonly done = new Map<string, number>();
  readonly #layout: Layout;
  #serial = 0;

  constructor(
    readonly kernel: Kernel,
    layout: Layout,
    faults: readonly Fault[],
  ) {
    const { random } = kernel;
    this.random = random;
    this.nemesis = new Nemesis(kernel, faults);
    this.#layout = layout;
    const { data, logs } = LAYOUTS[layout];
    this.tempoMs = random.spread(data === "disk" && logs !== "bucket" ? 2 : 60, 8000);
    this.secrecy = random.chance(0.3) ? { passphrase: "open sesame" } : { encryption: false };
    ({ data: this.data, options: this.storeOptions } = this.placeStore("store"));
    this.repository = this.place(random.pick(["disk", "bucket"]), "repository", {
      create: (name, bytes) => {
        this.#unreadable("repository").create?.(name, bytes);
        const [, backup] = /^copies\/(\w+)\/part-1$/.exec(name) ?? [];
        if (backup) this.splitCopies.add(backup);
        if (/^pieces\/.*-1$/.test(name)) this.#tally("commit in several pieces");
        this.repositoryWatcher.create?.(name, bytes);
      },
      delete: (process, name) => {
        if (name.startsWith("pieces/")) this.#tally("piece pruned");
        this.repositoryWatcher.delete?.(process, name);
        if (!this.mayDelete.has(process))
          kernel.stop(new Violation("write-once", `${process.name} deleted ${name}.`));
      },
    });
  }

  /** Whether a prune or a compaction may have changed what a listing showed. */
  get isTidied(): boolean {
    return this.mayDelete.size > 0;
  }

  /** By a limit, or in a bucket by the lapse of a backup's lease before the repository is attached. */
  get mayLoseLog(): boolean {
    const lapsed = logMediumOf(this.#layout) === "bucket" && this.nemesis.hasStruck(...LAPSING);
    return lapsed || this.backlog.maxBacklog !== undefined;
  }

  /** Empty locations for a store, in this seed's layout. */
  placeStore(name: string): StorePlaces {
    const { data, logs } = LAYOUTS[this.#layout];
    const secrecy = [data, logs].includes("bucket") ? this.secrecy : {};
    return {
      data: this.place(data, `${name}-data`),
      options: { ...secrecy, logs: logs && this.place(logs, `${name}-logs`) },
    };
  }

  place(medium: Medium, name: string, watcher: Watcher = {}): Driver {
    return medium === "disk"
      ? new Disk(name, this.nemesis, watcher).driver
      : new Bucket(name, this.nemesis, { ...this.#unreadable(name), ...watcher }).driver;
  }

  openRepository(): Promise<Repository> {
    return openRepository(this.repository, this.secrecy);
  }

  /** A name for one call, which is also in the trace. */
  label(what: string): string {
    const label = `${what} #${++this.#serial}`;
    this.kernel.note(this.kernel.current, `BEGINS ${label}`);
    return label;
  }

  unique(): string {
    return `${SECRET}-${++this.#serial}`;
  }

  think(tempos = 1): Promise<void> {
    return this.kernel.sleep(this.random.next() * 2 * tempos * this.tempoMs);
  }

  /** Call it once the history has the result. */
  count(what: string, detail = ""): void {
    this.kernel.note(this.kernel.current, `DONE ${what} ${detail}`);
    this.#tally(what);
    this.nemesis.afterAnswer(this.kernel.current);
  }

  #tally(what: string): void {
    this.done.set(what, (this.done.get(what) ?? 0) + 1);
  }

  /** Returns if the error is one that a user has to expect, here or with these codes. */
  excuse(error: unknown, ...codes: ErrorCode[]): undefined {
    const { kernel, nemesis } = this;
    const usual = excusedCodes({
      diskWasFull: nemesis.hasStruck("full disk"),
      diskFailed: nemesis.hasStruck("failed sync", "disk error"),
      heldUp: nemesis.hasStruck(...LAPSING, "refused request"),
      storeUsesBucket: Object.values(LAYOUTS[this.#layout]).includes("bucket"),
      tidied: this.isTidied,
      backlogIsLimited: this.backlog.maxBacklog !== undefined,
    });
    if (!isStillOpenError(error, ...usual, ...codes) || slipIn(error))
      throw blame(kernel.current.name, error);
    kernel.note(kernel.current, `ERROR ${error.code} ${error.message}`);
  }

  #unreadable(place: string): Watcher {
    return {
      create: (name, bytes) => {
        if ("passphrase" in this.secrecy && (name.includes(SECRET) || bytes.includes(SECRET)))
          this.kernel.stop(new Violation("secrecy", `${place}/${name} is readable.`));
      },
    };
  }
}
