import { hostname } from "node:os";
import { isStillOpenError, type Lease } from "@stillopen/core";
import { leaseNameOf } from "../location-key.js";
import type { OpenSource } from "../sources/open-source.js";

const REPLACED = ["STORE_NOT_FOUND", "RESTORE_INCOMPLETE", "LOCKED"] as const;

/** Which process does the work for one repository. Two at once waste effort, and do no harm. */
export class Leadership {
  /** Across hosts a lease and each look cost requests, so an idle leader gives the lease up. */
  readonly acrossHosts: boolean;
  /** Whether the lease is a lock, so that no two processes of this source can both believe that they hold it. */
  readonly exclusive: boolean;
  readonly #session: OpenSource;
  readonly #name: string;
  readonly #onChange: (leading: boolean) => void;
  #lease: Pick<Lease, "release"> | undefined;

  constructor(session: OpenSource, location: string, onChange: (leading: boolean) => void) {
    this.acrossHosts = session.coordinator?.exclusiveTurns === false;
    this.exclusive = session.coordinator?.exclusiveTurns === true;
    this.#session = session;
    this.#name = leaseNameOf(location);
    this.#onChange = onChange;
  }

  get held(): boolean {
    return this.#lease !== undefined;
  }

  async tryToTake(): Promise<void> {
    if (this.#lease) return;
    const { coordinator } = this.#session;
    const lease = coordinator
      ? await coordinator.acquire(this.#name, `${hostname()}:${process.pid}`)
      : { release: async () => {} };
    if (!lease) return;
    // Each side shows itself and then looks, so a replacement refuses, or this does.
    await this.checkNotReplaced().catch(async (error) => {
      await lease.release().catch(() => {});
      throw error;
    });
    this.#lease = lease;
    this.#onChange(true);
  }

  /** Without a lease, nothing has kept the source from being replaced. */
  async checkNotReplaced(): Promise<void> {
    if (this.acrossHosts) await this.#session.checkNotReplaced?.();
  }

  /** The error to report for a failure. Whatever went wrong, nothing may be noted in a store that has taken the source's place. */
  async causeOf(error: unknown): Promise<unknown> {
    if (isStillOpenError(error, "ABORTED")) return error;
    const cause = await this.checkNotReplaced().then(
      () => error,
      (found) => (isStillOpenError(found, ...REPLACED) ? found : error),
    );
    if (this.acrossHosts && isStillOpenError(cause, ...REPLACED)) await this.resign();
    return cause;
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
