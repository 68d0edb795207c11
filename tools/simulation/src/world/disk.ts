import {
  type DataSetStorage,
  type Driver,
  type ObjectStore,
  StillOpenError,
} from "@stillopen/core";
import { kernel } from "../kernel.js";
import { type Call, never, type Outcome, perform, unwrap } from "./call.js";
import { DiskLocks } from "./disk-locks.js";
import { DiskLog } from "./disk-log.js";
import { storageOn } from "./disk-storage.js";
import type { Nemesis, Volatile } from "./nemesis.js";
import { type Device, objectsOn, objectsUnder, type Watcher } from "./objects.js";
import { diskError, diskFull, type Volume } from "./volume.js";

/** A folder on the machine that all processes share, with the native parts of the local driver. */
export class Disk implements Device, Volume {
  readonly driver: Driver;
  readonly nemesis: Nemesis;
  readonly #syncMs = kernel.random.spread(0.3, 20);
  #fullUntil = 0;
  /** A file keeps its array when it is renamed, so the array stands for its inode. */
  readonly #files = new Map<string, Uint8Array>();
  readonly #storages = new Map<Uint8Array, () => DataSetStorage>();
  readonly #logs = new Map<Uint8Array, DiskLog>();
  readonly #locks = new Map<Uint8Array, DiskLocks>();
  readonly #fingerprints = new Map<Uint8Array, string>();

  constructor(name: string, nemesis: Nemesis, watcher?: Watcher) {
    this.nemesis = nemesis;
    this.driver = this.#folder(`/${name}`, "", objectsOn(this, watcher, this.#files));
  }

  #folder(location: string, path: string, objects: ObjectStore): Driver {
    const volatile = <T extends Volatile>(part: T): T => {
      this.nemesis.volatile.push(part);
      return part;
    };
    const log = (): DiskLog =>
      this.#part(this.#logs, `${path}log/segments/all`, () => volatile(new DiskLog(this)));
    return {
      location,
      remote: false,
      objects,
      under: (folder) =>
        this.#folder(
          `${location}/${folder}`,
          `${path}${folder}/`,
          objectsUnder(objects, `${folder}/`),
        ),
      move: (from, to) => this.#move(path + from, path + to),
      fingerprint: (name) =>
        this.quick({ verb: "fingerprint", name, effect: () => this.#fingerprint(path + name) }),
      openStorage: async () =>
        this.#part(this.#storages, `${path}data/all`, () => storageOn(this))(),
      openLogSink: async () => log().open(),
      measureLog: (segments) =>
        this.quick({ verb: "measure", name: "segments", effect: () => log().measure(segments) }),
      openCoordinator: async () =>
        this.#part(this.#locks, `${path}log/leases/all`, () =>
          volatile(new DiskLocks(this)),
        ).open(),
    };
  }

  /** Each native part shows in listings as one empty file, and is moved or deleted with that file. */
  #part<T>(parts: Map<Uint8Array, T>, name: string, make: () => T): T {
    const file = this.#files.get(name) ?? new Uint8Array();
    const part = parts.get(file) ?? make();
    this.#files.set(name, file);
    parts.set(file, part);
    return part;
  }

  #move(from: string, to: string): Promise<void> {
    const effect = (): void => {
      this.#files.set(to, this.#fileAt(from));
      this.#files.delete(from);
    };
    return this.call({ verb: "move", name: `${from} to ${to}`, writes: true, effect });
  }

  #fingerprint(name: string): string {
    const file = this.#fileAt(name);
    const print = this.#fingerprints.get(file) ?? kernel.random.bytes(8).toString("hex");
    this.#fingerprints.set(file, print);
    return print;
  }

  #fileAt(name: string): Uint8Array {
    const file = this.#files.get(name);
    if (!file) throw new StillOpenError("STORAGE_FAILED", `ENOENT: ${name}`);
    return file;
  }

  /** Asked by whatever needs room. */
  isFull(): boolean {
    if (this.nemesis.strikes("full disk", kernel.current))
      this.#fullUntil = kernel.now + this.nemesis.durationMs() / 10;
    return kernel.now < this.#fullUntil;
  }

  /** A write is durable, and whole or absent. One that reports an error may have been done. */
  call<T>(call: Call<T>): Promise<T> {
    if (!call.writes) return this.quick(call);
    const full = call.verb !== "delete" && this.isFull();
    const failing = this.nemesis.strikes("disk error", kernel.current);
    const effect = (): T => {
      if (full) throw diskFull();
      if (!failing) return call.effect();
      if (kernel.random.chance(0.5)) call.effect();
      throw diskError();
    };
    return this.slow({ ...call, effect });
  }

  /** As reading a folder and then each of its files. */
  async lookTwice<A, B>(name: string, first: () => A, second: (seen: A) => B): Promise<B> {
    const seen = await this.quick({ verb: "list", name, effect: first });
    return second(seen);
  }

  /** From the page cache. Mostly the process carries straight on. */
  quick<T>(call: Call<T>, weight = 1): Promise<T> {
    const { current: process, random } = kernel;
    if (!process.alive || !kernel.tick()) return never();
    if (process.pausedUntil > kernel.now)
      return kernel.sleep(0).then(() => this.quick(call, weight));
    const outcome = perform(process, this.driver.location, call);
    this.nemesis.visit(process, call.writes ?? false, weight);
    if (process.alive && process.pausedUntil <= kernel.now && random.chance(0.75))
      return "error" in outcome ? Promise.reject(outcome.error) : Promise.resolve(outcome.value);
    return kernel.sleep(random.next() * 0.3).then(() => unwrap(outcome));
  }

  /** Waits for the device. */
  slow<T>(call: Call<T>, weight = 1): Promise<T> {
    const { current: process, random } = kernel;
    this.nemesis.visit(process, true, weight);
    const ms = this.#syncMs * (0.2 + random.next() * (random.chance(0.05) ? 30 : 1));
    return new Promise<Outcome<T>>((resolve) => {
      kernel.after(ms, process, () => {
        const outcome = perform(process, this.driver.location, call);
        this.nemesis.visit(process, true, weight);
        kernel.after(random.next() * 0.3, process, () => resolve(outcome));
      });
    }).then(unwrap);
  }
}
