import { type Ledger, SIZES } from "@stillopen/core/internal";
import type { LogMeter } from "../log/log-meter.js";

/** Commits wait while the buffer is this full, unless a hold has stopped write-back. */
const FULL_BYTES = 32 * 2 ** 20;
/** With less, the syncs of new segments and write-backs would be most of a commit's cost. */
const LEAST_ROOM = 512 * 1024;
const MEASURE_EVERY_MS = 1000;

/**
 * How much log an updater lets gather. Log can be retired only by whole generations, and only once it
 * is written back, so on a small volume or under a low backlog limit both have to come sooner.
 */
export class Pace {
  readonly #meter: LogMeter;
  readonly #ledger: Ledger;
  #room = Number.POSITIVE_INFINITY;
  #measuredAt = Number.NEGATIVE_INFINITY;

  constructor(meter: LogMeter, ledger: Ledger) {
    this.#meter = meter;
    this.#ledger = ledger;
  }

  get generationBytes(): number {
    return Math.min(SIZES.generationBytes, this.#room / 8);
  }

  get writeBackBytes(): number {
    return Math.min(SIZES.writeBackBytes, this.#room / 4);
  }

  get fullBytes(): number {
    return Math.min(FULL_BYTES, this.#room / 2);
  }

  /** Never fails: the last measurement stands. */
  async measure(): Promise<void> {
    if (!this.#meter.hasVolume) return;
    this.#measuredAt = performance.now();
    try {
      const limits = (await this.#ledger.backlogLimits()).values();
      this.#room = Math.max(Math.min((await this.#meter.freeBytes()) / 2, ...limits), LEAST_ROOM);
    } catch {
      // Retirement meets the same trouble, and reports it.
    }
  }

  /** After a commit. */
  keepUp(): void {
    if (performance.now() - this.#measuredAt > MEASURE_EVERY_MS) void this.measure();
  }
}
