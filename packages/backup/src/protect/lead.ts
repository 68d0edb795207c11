import { hostname } from "node:os";
import type { Coordinator, Lease } from "@stillopen/core";
import { keyOf } from "./reports.js";

export function leaseNameOf(location: string): string {
  return `protect-${keyOf(location)}`;
}

/** Which process does the work for one repository. Two at once waste effort, and do no harm. */
export class Lead {
  /** Across hosts a lease and each look cost requests, so an idle leader gives the lease up. */
  readonly costly: boolean;
  readonly #coordinator: Coordinator | undefined;
  readonly #name: string;
  readonly #onChange: (leading: boolean) => void;
  #lease: Pick<Lease, "release"> | undefined;

  constructor(
    coordinator: Coordinator | undefined,
    location: string,
    onChange: (leading: boolean) => void,
  ) {
    this.costly = coordinator?.exclusiveTurns === false;
    this.#coordinator = coordinator;
    this.#name = leaseNameOf(location);
    this.#onChange = onChange;
  }

  get held(): boolean {
    return this.#lease !== undefined;
  }

  async tryToTake(): Promise<void> {
    if (this.#lease) return;
    this.#lease = this.#coordinator
      ? await this.#coordinator.acquire(this.#name, `${hostname()}:${process.pid}`)
      : { release: async () => {} };
    if (this.#lease) this.#onChange(true);
  }

  async resign(): Promise<void> {
    const lease = this.#lease;
    if (!lease) return;
    this.#lease = undefined;
    // One that cannot be released lapses.
    await lease.release().catch(() => {});
    this.#onChange(false);
  }
}
