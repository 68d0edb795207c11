import { isStillOpenError } from "@stillopen/core";
import { type Vault, wait } from "@stillopen/objects/internal";
import { PAUSE_BEFORE_NOTICE_MS, sweepNotices, writeNotice } from "../repository/notices.js";

const PAUSE_MS = { betweenNotices: 500, afterFailure: 5000 };
const NOTICES_PER_SWEEP = 100;
/** The last notice only saves a standby some time, so it never holds up a stop for long. */
const LAST_TIMEOUT_MS = 3000;

type FindTop = (signal: AbortSignal) => Promise<Vault | undefined>;

/** Writes a fleet's notices, beside its shipments. Those tell of any trouble with the repository. */
export class Announcer {
  readonly #findTop: FindTop;
  readonly #shippedAt = new Map<string, number>();
  readonly #stop = new AbortController();
  readonly #waiting = new Set<string>();
  #loop: Promise<void> | undefined;
  #mayDelete: boolean;
  #written = 0;

  constructor(findTop: FindTop, mayDelete: boolean) {
    this.#findTop = findTop;
    this.#mayDelete = mayDelete;
  }

  shipped(source: string): void {
    const [last = Number.NEGATIVE_INFINITY, now] = [this.#shippedAt.get(source), performance.now()];
    this.#shippedAt.set(source, now);
    if (now - last >= PAUSE_BEFORE_NOTICE_MS) this.announce(source);
  }

  forget(source: string): void {
    this.#shippedAt.delete(source);
  }

  announce(source: string): void {
    this.#waiting.add(source);
    if (!this.#stop.signal.aborted) this.#loop ??= this.#run();
  }

  async stop(signal: AbortSignal): Promise<void> {
    this.#stop.abort();
    await this.#loop;
    if (this.#waiting.size > 0)
      await this.#write(AbortSignal.any([signal, AbortSignal.timeout(LAST_TIMEOUT_MS)]));
  }

  async #run(): Promise<void> {
    const { signal } = this.#stop;
    do {
      const wentWell = await this.#write(signal);
      await wait(wentWell ? PAUSE_MS.betweenNotices : PAUSE_MS.afterFailure, signal);
    } while (this.#waiting.size > 0 && !signal.aborted);
    this.#loop = undefined;
  }

  async #write(signal: AbortSignal): Promise<boolean> {
    const sources = [...this.#waiting];
    this.#waiting.clear();
    try {
      const top = (await this.#findTop(signal))?.withSignal(signal);
      if (!top) return true;
      await writeNotice(top, sources);
      // The first sweep is for what earlier processes have left.
      if (this.#mayDelete && this.#written++ % NOTICES_PER_SWEEP === 0)
        await sweepNotices(top.objects).catch((error) => {
          this.#mayDelete = !isStillOpenError(error, "ACCESS_DENIED");
        });
      return true;
    } catch {
      for (const source of sources) this.#waiting.add(source);
      return false;
    }
  }
}
