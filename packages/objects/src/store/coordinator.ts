import type { Coordinator, Lease, LeaseHolder, LeaseOptions, Turn } from "@stillopen/core";
import type { Vault } from "../sealed/vault.js";
import { Hints } from "./hints.js";
import { isLive, LEASE_MS, mayBeLive, ObjectLease } from "./lease.js";
import { Registers } from "./registers.js";

export const LEASE_FOLDER = "log/leases/";
/** So few released leases are left for their next holders, which is cheaper than clearing them. */
const RELEASED_KEPT = 3;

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
    this.#leases = new Registers(vault, LEASE_FOLDER, { forgiving: true });
    this.#hints = new Hints(vault);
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
    if (!taken) return undefined;
    await this.#clearDead(options.whileWorking ? kindOf(name) : undefined);
    return lease;
  }

  async holders(options: { doubtful?: boolean } = {}): Promise<readonly LeaseHolder[]> {
    const holders = [...(await this.#leases.readAll())].flatMap(([name, register]) =>
      isLive(register, this.#leaseMs) || (options.doubtful && mayBeLive(register, this.#leaseMs))
        ? [{ name, info: register.text ?? "" }]
        : [],
    );
    // A handle that holds no lease may lack the right to write.
    if (this.#held.size > 0) await this.#clearDead();
    return holders;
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

  /**
   * Every open reads every lease, so those whose holders are gone are deleted. A lease is known to
   * be dead once this handle has seen it stand still for its whole term. Only for `lapsingKind`, whose
   * leases lapse anyway while their holders idle, is a comparison of clocks enough.
   */
  async #clearDead(lapsingKind?: string): Promise<void> {
    const own = [...this.#held].flatMap((lease) => (lease.released ? [] : [lease.name]));
    const dead = this.#leases
      .listed()
      .filter(
        ([name, register]) =>
          !own.includes(name) &&
          !isLive(register, this.#leaseMs) &&
          (kindOf(name) === lapsingKind || !mayBeLive(register, this.#leaseMs)),
      );
    if (dead.length <= RELEASED_KEPT && dead.every(([, { text }]) => text === null)) return;
    // It only saves requests, and the next handle finds the same leases.
    await this.#leases.clear(dead).catch(() => {});
  }
}

/** Leases of one kind differ only in a number, as `updater-1` and `updater-2` do. */
function kindOf(name: string): string {
  return name.replace(/-\d+$/, "");
}
