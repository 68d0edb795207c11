import { type Ledger, neededAfter } from "@stillopen/core";
import type { LogParts } from "../location/parts.js";
import type { Places } from "../location/place.js";
import { baseAfter } from "../log/bases.js";
import type { CommitLog } from "../log/commit-log.js";
import { FLOOR, notedFloor } from "../log/commit-log.js";
import type { LogMeter } from "../log/log-meter.js";
import type { Present } from "./presence.js";

/** A note that a numbered log has been retired past an attachment, at least once. */
const GIVEN_UP = "backlog-given-up";
/** In a bucket, looking for a limit is a request, and most stores have none. */
const LOOK_FOR_LIMITS_EVERY_MS = 60_000;
const LOOK_FOR_GAP_EVERY_MS = { limited: 5000, otherwise: 20 * 60_000 };

/** What it needs of its handle. */
interface Engine {
  readonly places: Places;
  readonly parts: LogParts;
  readonly log: CommitLog;
  readonly ledger: Ledger;
  readonly meter: LogMeter;
  whoMayBePresent(): Promise<Present[]>;
}

/** Decides what log a store still needs, and removes the rest. */
export class Retirement {
  readonly #engine: Engine;
  #noLimitsUntil = Number.NEGATIVE_INFINITY;
  #noGapUntil = Number.NEGATIVE_INFINITY;
  #hadLimits: boolean | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /**
   * Removes the log that storage holds, unless a backup, hold or attached repository needs it and it
   * is within their limit. Returns whether there was any.
   *
   * The order matters. A backup shows itself, then picks a Recovery Time above any watermark seen
   * before that, and attaches its repository before it leaves.
   */
  async run(watermark: number): Promise<boolean> {
    const { log, ledger, places, meter } = this.#engine;
    const bases = await log.bases();
    const [oldest = 0] = bases;
    if (baseAfter(bases, watermark) <= oldest) return false;

    const present = await this.#engine.whoMayBePresent();
    const isCopying = present.some(({ role }) => role === "backup" || role === "hold");
    if (isCopying && !meter.hasVolume) return false;
    // Until a first backup, a log in a bucket is all that would outlive the machine with the data.
    const irreplaceable = places.logs.driver.remote && !places.data.driver.remote;
    if (irreplaceable && !(await ledger.isBackedUp())) return false;

    // An attachment whose log is gone keeps nothing until its next backup.
    const pins = [...(await ledger.pins()).values()].filter((position) => position + 1 >= oldest);
    const pinned = baseAfter(bases, isCopying ? oldest - 1 : Math.min(watermark, ...pins));
    const mayBeOver =
      pinned < baseAfter(bases, watermark) && (meter.hasVolume || (await this.#hasLimits()));
    const needed = mayBeOver && (await neededAfter(ledger, await meter.measure(), isCopying));
    const base = needed === false ? pinned : baseAfter(bases, Math.min(watermark, needed));
    if (base <= oldest) return false;
    await this.#retire(base, base > pinned);
    return true;
  }

  /** A hold stops write-back, so nothing after the watermark can be retired until the hold is ended. */
  async holdIsOverLimit(watermark: number): Promise<boolean> {
    const { meter, ledger } = this.#engine;
    if (!meter.hasVolume) return false;
    await this.run(watermark);
    const log = { ...(await meter.measure()), start: watermark };
    return (await neededAfter(ledger, log, true)) > watermark;
  }

  /**
   * Whether the commit after a position has been retired from a numbered log. An idle protect keeps
   * asking, so between looks this says no, and it seldom looks if the store had no limit at first.
   */
  async wasGivenUp(position: number): Promise<boolean> {
    const { parts, ledger } = this.#engine;
    if (parts.sink.kind !== "numbered" || performance.now() < this.#noGapUntil) return false;
    const isNoted = (await ledger.notes.read(GIVEN_UP)) !== undefined;
    if (isNoted && (await parts.sink.floor()) > position + 1) return true;
    this.#hadLimits ??= await this.#hasLimits();
    const every = LOOK_FOR_GAP_EVERY_MS[this.#hadLimits ? "limited" : "otherwise"];
    this.#noGapUntil = performance.now() + every;
    return false;
  }

  async #hasLimits(): Promise<boolean> {
    if (performance.now() < this.#noLimitsUntil) return false;
    const limits = await this.#engine.ledger.backlogLimits();
    if ([...limits.values()].some(Number.isFinite)) return true;
    this.#noLimitsUntil = performance.now() + LOOK_FOR_LIMITS_EVERY_MS;
    return false;
  }

  async #retire(base: number, isPastAPin: boolean): Promise<void> {
    const { parts, ledger } = this.#engine;
    const { sink, coordinator } = parts;
    // Numbered log has a floor of its own.
    if (sink.kind === "numbered") {
      if (isPastAPin) await ledger.notes.create(GIVEN_UP, {});
      return sink.retire(base);
    }
    const noteFloor = async (): Promise<boolean> => {
      if (base <= (await notedFloor(coordinator))) return true;
      return coordinator.post(FLOOR, String(base), { durable: true }).then(
        () => true,
        () => false,
      );
    };
    // A full disk must not keep space from being freed.
    const isNoted = await noteFloor();
    await sink.retire(base);
    if (!isNoted) await noteFloor();
  }
}
