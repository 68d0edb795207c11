import type { Coordinator, Lease, LeaseHolder, LeaseOptions, Turn } from "@stillopen/core";
import type { Vault } from "../sealed/vault.js";
import { Hints } from "./hints.js";
import { isLive, LEASE_MS, mayBeLive, ObjectLease } from "./lease.js";
import { Registers } from "./registers.js";

export const LEASE_FOLDER = "log/leases/";

/**
 * Leases and hints as objects. Turns exclude nobody: the log's conditional creates decide the order
 * of commits, so an updater that is paused in its turn holds up no other.
 */
export class ObjectCoordinator implements Coordinator {
  readonly exclusiveTurns = false;
  readonly #leases: Registers;
  readonly #hints: Hints;
  readonly #leaseMs: number;
  readonly #held = new Set<ObjectLease>();
  #lastTurnAt = Number.NEGATIVE_INFINITY;

  constructor(vault: Vault, leaseMs: number = LEASE_MS) {
    // A handle of an earlier store at this location can leave a lease under its own key.
    this.#leases = new Registers(vault, LEASE_FOLDER, true);
    this.#hints = new Hints(new Registers(vault, "log/hints/"));
    this.#leaseMs = leaseMs;
  }

  async takeTurn(): Promise<Turn> {
    this.#lastTurnAt = performance.now();
    for (const lease of this.#held) lease.resume();
    return { end: () => {} };
  }

  async acquire(
    name: string,
    info: string,
    options: LeaseOptions = {},
  ): Promise<Lease | undefined> {
    // A handle may live long, and take a lease for each piece of work.
    for (const old of this.#held) if (old.released) this.#held.delete(old);
    const isWanted = (): boolean =>
      !options.whileWorking || performance.now() - this.#lastTurnAt < this.#leaseMs / 3;
    const lease = new ObjectLease(this.#leases, name, info, this.#leaseMs, isWanted);
    let taken = false;
    try {
      taken = await lease.take();
    } finally {
      if (taken) this.#held.add(lease);
      else await lease.release();
    }
    return taken ? lease : undefined;
  }

  async holders(options: { doubtful?: boolean } = {}): Promise<readonly LeaseHolder[]> {
    return [...(await this.#leases.readAll())].flatMap(([name, register]) =>
      isLive(register, this.#leaseMs) || (options.doubtful && mayBeLive(register, this.#leaseMs))
        ? [{ name, info: register.text ?? "" }]
        : [],
    );
  }

  async post(topic: string, hint: string, options: { durable?: boolean } = {}): Promise<void> {
    if (options.durable) await this.#hints.postDurably(topic, hint);
    else this.#hints.post(topic, hint);
  }

  peek(topic: string): Promise<string | undefined> {
    return this.#hints.peek(topic);
  }

  watch(): () => void {
    // Being woken would take polling, and an idle store makes no requests.
    return () => {};
  }

  async close(): Promise<void> {
    // One that cannot be released lapses.
    await Promise.allSettled([...this.#held].map((lease) => lease.release()));
    this.#held.clear();
    await Promise.all([this.#leases.idle(), this.#hints.close()]);
  }
}
