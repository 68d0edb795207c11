import {
  type Coordinator,
  type Lease,
  type LeaseHolder,
  type LeaseOptions,
  StillOpenError,
  type Turn,
} from "@stillopen/core";
import type { Vault } from "../sealed/vault.js";
import { isLive, LEASE_MS, ObjectLease } from "./lease.js";
import { Registers } from "./registers.js";

const HINTS_FRESH_MS = 1000;
const DURABLE_POST_TRIES = 20;

/**
 * Leases and hints as objects. Turns exclude nobody: the log's conditional creates decide the order
 * of commits, so an updater that is paused in its turn holds up no other.
 */
export class ObjectCoordinator implements Coordinator {
  readonly exclusiveTurns = false;
  readonly #leases: Registers;
  readonly #hints: Registers;
  readonly #leaseMs: number;
  readonly #held = new Set<ObjectLease>();
  #lastTurnAt = Number.NEGATIVE_INFINITY;
  #hintsReadAt: number | undefined;
  #readingHints: Promise<unknown> | undefined;

  constructor(vault: Vault, leaseMs: number = LEASE_MS) {
    this.#leases = new Registers(vault, "log/leases/");
    this.#hints = new Registers(vault, "log/hints/");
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

  async holders(): Promise<readonly LeaseHolder[]> {
    return [...(await this.#leases.readAll())].flatMap(([name, register]) =>
      isLive(register, this.#leaseMs) ? [{ name, info: register.text ?? "" }] : [],
    );
  }

  async post(topic: string, hint: string, options: { durable?: boolean } = {}): Promise<void> {
    for (let tries = 0; tries < (options.durable ? DURABLE_POST_TRIES : 2); tries++) {
      if (options.durable || tries > 0) await this.#hints.readAll();
      if (await this.#hints.write(topic, (this.#hints.known(topic)?.serial ?? 0) + 1, hint)) return;
    }
    if (options.durable)
      throw new StillOpenError("UNAVAILABLE", `Others kept posting on "${topic}".`);
  }

  /** Only the first call waits for the service. Later ones give what is known, and refresh that. */
  async peek(topic: string): Promise<string | undefined> {
    if (this.#hintsReadAt === undefined) {
      await this.#hints.readAll();
      this.#hintsReadAt = performance.now();
    } else if (performance.now() - this.#hintsReadAt > HINTS_FRESH_MS) {
      this.#hintsReadAt = performance.now();
      this.#readingHints = this.#hints.readAll().catch(() => {});
    }
    return this.#hints.known(topic)?.text ?? undefined;
  }

  watch(): () => void {
    // Being woken would take polling, and an idle store makes no requests.
    return () => {};
  }

  async close(): Promise<void> {
    // One that cannot be released lapses.
    await Promise.allSettled([
      ...[...this.#held].map((lease) => lease.release()),
      this.#readingHints,
    ]);
    this.#held.clear();
  }
}
