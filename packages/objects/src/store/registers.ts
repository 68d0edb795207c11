import { isStillOpenError, naturalSchema, padded } from "@stillopen/core/internal";
import * as v from "valibot";
import type { Vault } from "../sealed/vault.js";

const bodySchema = v.object({ text: v.nullable(v.string()), time: naturalSchema });
const REGISTER = /^([a-z0-9-]+)\.(\d{15})$/;
/** Names the highest serial that a cleared register had. Only its name is ever looked at. */
const CLEARED = "cleared-";
const CLEARED_MARKER = new RegExp(`^${CLEARED}(\\d{15})$`);

/** A handle that only comes and goes writes twice. It leaves old serials until this many can go in one request. */
const BRIEF = { writes: 2, oldSerials: 16 };

export interface RegisterOptions {
  /** One that cannot be read counts as given up. */
  readonly forgiving?: boolean;
  /** How many serials stay below the latest. The default is 1. */
  readonly kept?: number;
}

export interface Register {
  readonly serial: number;
  /** Null once it has been given up. */
  readonly text: string | null;
  /** When it was written, by its writer's clock. */
  readonly time: number;
  /** When this handle first saw it, by its own steady clock. */
  readonly seenAt: number;
}

/** Small named texts that can be replaced, out of write-once objects: the highest serial counts. */
export class Registers {
  readonly #vault: Vault;
  readonly #folder: string;
  readonly #options: RegisterOptions;
  readonly #known = new Map<string, Register>();
  /** The serials that each name was last seen to have. */
  #serials = new Map<string, number[]>();
  #clearedMarkers: number[] = [];
  #floor = 0;
  #writes = 0;
  #deleting: Promise<void> = Promise.resolve();

  constructor(vault: Vault, folder: string, options: RegisterOptions = {}) {
    this.#options = options;
    this.#vault = vault;
    this.#folder = folder;
  }

  /** As last read or written by this handle. */
  known(name: string): Register | undefined {
    return this.#known.get(name);
  }

  /**
   * A register that starts again goes on above this serial. Other handles remember the serials of
   * cleared registers, and would take a lower one for old news.
   */
  get floor(): number {
    return this.#floor;
  }

  /** Those that the last listing showed. `known` also has those that were cleared since. */
  listed(): [string, Register][] {
    return [...this.#known].filter(([name]) => this.#serials.has(name));
  }

  async readAll(): Promise<ReadonlyMap<string, Register>> {
    for (let tries = 0, complete = false; !complete && tries < 5; tries++) {
      await this.#list();
      const reads = [...this.#serials].map(([name, serials]) =>
        this.#read(name, Math.max(...serials)),
      );
      complete = (await Promise.all(reads)).every(Boolean);
    }
    return this.#known;
  }

  /** Undefined if someone else wrote that serial first. */
  async write(name: string, serial: number, text: string | null): Promise<Register | undefined> {
    const body = { text, time: Date.now() };
    if ((await this.#vault.createJson(this.#objectOf(name, serial), body)) === "exists")
      return undefined;
    const register = this.#learn(name, { ...body, serial });
    // The one before stays: a listing that is under way can miss both a new and a deleted object.
    const serials = [...new Set([...(this.#serials.get(name) ?? []), serial - 1, serial])].filter(
      Boolean,
    );
    const older = serials.filter((each) => each < serial - (this.#options.kept ?? 1));
    if (++this.#writes <= BRIEF.writes && older.length < BRIEF.oldSerials) older.length = 0;
    this.#serials.set(
      name,
      serials.filter((each) => !older.includes(each)),
    );
    // Nobody waits for this, and the next writer deletes any that stay.
    const deleting = this.#vault.objects.delete(older.map((each) => this.#objectOf(name, each)));
    this.#deleting = Promise.allSettled([this.#deleting, deleting]).then(() => {});
    return register;
  }

  /** Deletes registers, so that no handle has to read them. A later write to one stays. */
  async clear(registers: readonly (readonly [string, Register])[]): Promise<void> {
    const { objects } = this.#vault;
    const floor = Math.max(this.#floor, ...registers.map(([, { serial }]) => serial));
    const markerOf = (serial: number): string => this.#folder + CLEARED + padded(serial);
    const older = registers.flatMap(([name, { serial }]) =>
      (this.#serials.get(name) ?? []).flatMap((each) =>
        each < serial ? [this.#objectOf(name, each)] : [],
      ),
    );
    // The one before stays here too.
    const markers = this.#clearedMarkers.filter((each) => each < floor).slice(0, -1);
    if (floor > this.#floor) await this.#vault.createJson(markerOf(floor), {});
    this.#floor = Math.max(this.#floor, floor);
    // The latest go last, or a text that they replaced would count again.
    await objects.delete([...older, ...markers.map(markerOf)]);
    await objects.delete(registers.map(([name, { serial }]) => this.#objectOf(name, serial)));
  }

  idle(): Promise<void> {
    return this.#deleting;
  }

  async #list(): Promise<void> {
    const names = await this.#vault.objects.ownNames(this.#folder);
    this.#serials = new Map();
    this.#clearedMarkers = [];
    for (const object of names.map((name) => name.slice(this.#folder.length))) {
      const [, name, serial] = REGISTER.exec(object) ?? [];
      if (name) this.#serials.set(name, [...(this.#serials.get(name) ?? []), Number(serial)]);
      const cleared = CLEARED_MARKER.exec(object)?.[1];
      if (cleared) this.#clearedMarkers.push(Number(cleared));
    }
    this.#floor = Math.max(this.#floor, ...this.#clearedMarkers);
  }

  /** False if it was replaced between the listing and the read. */
  async #read(name: string, serial: number): Promise<boolean> {
    if (serial <= (this.#known.get(name)?.serial ?? 0)) return true;
    const body = await this.#vault
      .readJson(this.#objectOf(name, serial), bodySchema)
      .catch((error) => {
        if (this.#options.forgiving && isStillOpenError(error, "DAMAGED"))
          return { text: null, time: 0 };
        throw error;
      });
    if (body) this.#learn(name, { ...body, serial });
    return body !== undefined;
  }

  #learn(name: string, found: Omit<Register, "seenAt">): Register {
    const register = { ...found, seenAt: performance.now() };
    if (register.serial > (this.#known.get(name)?.serial ?? 0)) this.#known.set(name, register);
    return register;
  }

  #objectOf(name: string, serial: number): string {
    return `${this.#folder}${name}.${padded(serial)}`;
  }
}
