import { inOrder, type Lease } from "@stillopen/core/internal";
import type { Register, Registers } from "./registers.js";

export const LEASE_MS = 30_000;

/**
 * A wrong clock can make a live lease look lapsed, which no commit's safety rests on. It cannot
 * keep a dead one alive for long, since a time far ahead does not count either.
 */
export function isLive(register: Register | undefined, leaseMs: number): boolean {
  return (
    register !== undefined &&
    register.text !== null &&
    Math.abs(Date.now() - register.time) < leaseMs
  );
}

/** Whether it could be live, for all that this handle can tell without comparing clocks. */
export function mayBeLive(register: Register, leaseMs: number): boolean {
  return register.text !== null && performance.now() - register.seenAt < leaseMs;
}

/** A register that its holder keeps writing. */
export class ObjectLease implements Lease {
  readonly #registers: Registers;
  readonly #name: string;
  readonly #leaseMs: number;
  readonly #isWanted: () => boolean;
  readonly #inOrder = inOrder();
  #info: string;
  #mine: Register | undefined;
  #timer: NodeJS.Timeout | undefined;
  #released = false;

  /** It is renewed only while `isWanted`. */
  constructor(
    registers: Registers,
    name: string,
    info: string,
    leaseMs: number,
    isWanted: () => boolean,
  ) {
    this.#registers = registers;
    this.#name = name;
    this.#info = info;
    this.#leaseMs = leaseMs;
    this.#isWanted = isWanted;
  }

  get name(): string {
    return this.#name;
  }

  get released(): boolean {
    return this.#released;
  }

  /** Takes or renews the lease. False if someone else holds it. */
  take(): Promise<boolean> {
    return this.#inOrder(async () => {
      if (this.#released) return false;
      this.#renewLater();
      return this.#write(this.#info);
    });
  }

  /** Brings back a lease that was left to lapse. */
  resume(): void {
    if (!this.#timer && !this.#released) this.#renew();
  }

  async announce(info: string): Promise<void> {
    this.#info = info;
    await this.take();
  }

  async release(): Promise<void> {
    if (this.#released) return;
    this.#released = true;
    clearTimeout(this.#timer);
    await this.#inOrder(async () => isLive(this.#mine, this.#leaseMs) && this.#write(null));
  }

  async #write(text: string | null): Promise<boolean> {
    const registers = this.#registers;
    const fresh = !isLive(this.#mine, this.#leaseMs / 2);
    if (fresh) await registers.readAll();
    const latest = registers.known(this.#name);
    if (latest?.serial !== this.#mine?.serial && isLive(latest, this.#leaseMs)) return false;
    const after = Math.max(latest?.serial ?? 0, fresh ? registers.floor : 0);
    this.#mine = await registers.write(this.#name, after + 1, text);
    if (!fresh || !this.#mine) return this.#mine !== undefined;
    // The serial may have been used and deleted while we were held up.
    const isLatest = (await registers.readAll()).get(this.#name)?.serial === after + 1;
    if (!isLatest) this.#mine = undefined;
    // Leases were cleared meanwhile, so a rival would try for the serial above the new floor.
    else if (registers.floor > after)
      this.#mine = await registers.write(this.#name, registers.floor + 1, text);
    return this.#mine !== undefined;
  }

  #renewLater(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      if (this.#isWanted()) this.#renew();
    }, this.#leaseMs / 3).unref();
  }

  #renew(): void {
    this.#renewLater();
    // The next renewal tries again.
    this.take().catch(() => {});
  }
}
