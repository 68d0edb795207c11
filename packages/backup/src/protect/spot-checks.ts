import type { BaseWatch } from "./base-watch.js";
import type { Shipper } from "./shipper.js";

/** An idle source's newest object in the repository is looked for this often. */
const CHECK_EVERY_MS = 60_000;
/** So are any rival and its base. The base less often across hosts, where each poll of the source is paid for too. */
const ACROSS_HOSTS_BASE_EVERY_MS = 60 * 60_000;
const BASE_OBJECTS_PER_PROBE = 4;
/** While it ships, it asks for one object of its base for so many shipments, and at least this often. */
const WHILE_SHIPPING = { shipmentsPerObject: 30, probeEveryMs: 5 * 60_000 };
/** Past this many, a fleet's idle sources are checked less often, so that all their checks together cost no more. */
const SOURCES_AT_FULL_PACE = 5;

/** How many times less often than usual a fleet's source is checked. The phase keeps the sources out of step. */
export function checkPaceOf(fleetSize: number, phase: number): number {
  return Math.max((fleetSize / SOURCES_AT_FULL_PACE) * (1 - phase / 2), 1);
}

interface Parts {
  readonly shipper: Shipper;
  readonly base: BaseWatch;
  readonly acrossHosts: boolean;
  readonly checkPace: () => number;
  /** Called when the repository may have changed, and has to be looked at as a whole. */
  readonly onDoubt: () => void;
}

/** Asks the repository for a few objects by name, to notice at little cost what was lost or has come there. */
export class SpotChecks {
  readonly #parts: Parts;
  #shipmentsSinceProbe = 0;
  #shippedAt = Number.NEGATIVE_INFINITY;
  #checkedAt = performance.now();
  #probedAt = performance.now();
  #baseProbedAt = performance.now();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  noteShipment(): void {
    this.#shipmentsSinceProbe++;
    this.#shippedAt = performance.now();
  }

  /** Has the next `runIfDue` ask for a rival, whatever the pace. */
  probeSoon(): void {
    this.#probedAt = Number.NEGATIVE_INFINITY;
  }

  /** Looks for the newest log object, and for a part of the base. */
  async run(signal: AbortSignal): Promise<void> {
    const { shipper, onDoubt } = this.#parts;
    this.#checkedAt = performance.now();
    const intact = await (shipper.hasUnconfirmed
      ? shipper.confirm(signal)
      : shipper.isIntact(signal));
    if (!intact) onDoubt();
    await this.#probe(BASE_OBJECTS_PER_PROBE, signal);
  }

  /** While it ships, the checks are paced by the shipments, so that they add little to their cost. */
  async runIfDue(signal: AbortSignal): Promise<void> {
    const { shipper, checkPace, onDoubt } = this.#parts;
    const [now, pace] = [performance.now(), checkPace()];
    if (now - Math.max(this.#checkedAt, this.#shippedAt) > CHECK_EVERY_MS * pace)
      return this.run(signal);
    if (shipper.isConfirmationDue && !(await shipper.confirm(signal))) onDoubt();
    const earned = Math.floor(this.#shipmentsSinceProbe / WHILE_SHIPPING.shipmentsPerObject);
    if (now - this.#probedAt > (earned > 0 ? CHECK_EVERY_MS : WHILE_SHIPPING.probeEveryMs * pace))
      await this.#probe(Math.min(Math.max(earned, 1), BASE_OBJECTS_PER_PROBE), signal);
  }

  /** Asks whether another timeline has become the current one, and for some objects of the base. */
  async #probe(baseObjects: number, signal: AbortSignal): Promise<void> {
    const { shipper, base, acrossHosts, onDoubt } = this.#parts;
    const now = performance.now();
    [this.#probedAt, this.#shipmentsSinceProbe] = [now, 0];
    const skipsBase = acrossHosts && now - this.#baseProbedAt <= ACROSS_HOSTS_BASE_EVERY_MS;
    if (!skipsBase) this.#baseProbedAt = now;
    const well = await Promise.all([
      shipper.isUnrivalled(signal),
      skipsBase || base.probe(baseObjects, signal),
    ]);
    if (well.includes(false)) onDoubt();
  }
}
