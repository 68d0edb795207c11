import { openRepository, type Repository } from "@stillopen/backup";
import { type Driver, type ErrorCode, isStillOpenError, messageOf } from "@stillopen/core";
import type { LocationOptions } from "@stillopen/store";
import type { Kernel, Process } from "./kernel.js";
import { LAYOUTS, type Layout, type Medium } from "./layouts.js";
import { History } from "./model/history.js";
import type { Random } from "./random.js";
import { Violation } from "./violation.js";
import { Bucket } from "./world/bucket.js";
import { Disk } from "./world/disk.js";
import { Nemesis } from "./world/nemesis.js";
import type { Watcher } from "./world/objects.js";

/** Every data set's name, key and value has this in it. */
export const SECRET = "hidden";

/** What faults and rivals can cause. Nothing here damages what is durable, so DAMAGED is not among them. */
const EXCUSED: readonly ErrorCode[] = [
  "UNAVAILABLE",
  "STORAGE_FAILED",
  "DISK_FULL",
  "COMMIT_UNKNOWN",
  "CONFLICT",
  "LOCKED",
  "LOCK_LOST",
  "RETIRED",
];

const LAPSING = ["pause", "outage", "lost reply", "late write"] as const;

/** One seed's places, and what its processes have in common. */
export class Scene {
  readonly random: Random;
  readonly nemesis: Nemesis;
  readonly history = new History();
  readonly layout: (typeof LAYOUTS)[Layout];
  /** About how long a user waits between calls. */
  readonly tempoMs: number;
  readonly secrecy: { readonly passphrase: string } | { readonly encryption: false };
  readonly data: Driver;
  readonly storeOptions: LocationOptions;
  readonly repository: Driver;
  /** Processes that prune or compact. */
  readonly mayDelete = new Set<Process>();
  /** How often each kind of work succeeded. */
  readonly done = new Map<string, number>();
  #serial = 0;

  constructor(
    readonly kernel: Kernel,
    layout: Layout,
  ) {
    const { random } = kernel;
    this.random = random;
    this.nemesis = new Nemesis(kernel);
    this.layout = LAYOUTS[layout];
    const { data, logs } = this.layout;
    this.tempoMs = random.spread(data === "disk" && logs !== "bucket" ? 2 : 60, 8000);
    this.secrecy = random.chance(0.3) ? { passphrase: "open sesame" } : { encryption: false };
    this.data = this.place(data, "data");
    this.storeOptions = { ...this.secrecy, logs: logs && this.place(logs, "logs") };
    this.repository = this.place(random.pick(["disk", "bucket"]), "repository", {
      delete: (process, name) => {
        if (!this.mayDelete.has(process))
          kernel.stop(new Violation("write-once", `${process.name} deleted ${name}.`));
      },
    });
  }

  /**
   * Whether the archive must have no gap. In a bucket, a first backup whose lease lapses can lose
   * the log that follows it, before its repository is attached.
   */
  get keepsWholeLog(): boolean {
    const { data, logs = data } = this.layout;
    return logs === "disk" || !LAPSING.some((fault) => this.nemesis.counts.has(fault));
  }

  place(medium: Medium, name: string, watcher: Watcher = {}): Driver {
    if (medium === "disk") return new Disk(name, this.nemesis, watcher).driver;
    const create = (object: string, bytes: Buffer): void => {
      if ("passphrase" in this.secrecy && (object.includes(SECRET) || bytes.includes(SECRET)))
        this.kernel.stop(new Violation("secrecy", `${name}/${object} is readable.`));
    };
    return new Bucket(name, this.nemesis, { ...watcher, create }).driver;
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
    this.done.set(what, (this.done.get(what) ?? 0) + 1);
    this.nemesis.afterAnswer(this.kernel.current);
  }

  /** Returns if the error is one that a user has to expect, here or with these codes. */
  excuse(error: unknown, ...codes: ErrorCode[]): undefined {
    if (!isStillOpenError(error, ...EXCUSED, ...codes)) throw this.blame(error);
    this.kernel.note(this.kernel.current, `ERROR ${error.code} ${error.message}`);
  }

  blame(error: unknown): Violation {
    if (error instanceof Violation) return error;
    const who = this.kernel.current.name;
    if (!isStillOpenError(error))
      return new Violation("typed errors", `${who} met: ${messageOf(error)}`, error);
    const promise = error.code === "DAMAGED" ? "false damage" : "progress";
    return new Violation(promise, `${who} met ${error.code}: ${error.message}`, error);
  }
}
