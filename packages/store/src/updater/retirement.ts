import { backlogLimit, type Ledger, neededAfter } from "@stillopen/core/internal";
import type { LogParts } from "../location/parts.js";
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
const MEASURE_EVERY_MS = 10 * 60_000;
const BASES_IN_A_LISTING = 1000;
/** The most log that is kept for a watch. */
const WATCHED_BYTES = 2 ** 30;

/** What it needs of its handle. */
interface Engine {
  readonly parts: LogParts;
  readonly log: CommitLog;
  readonly ledger: Ledger;
  readonly meter: LogMeter;
  whoMayBePresent(): Promise<Present[]>;
  head(): Promise<number>;
}

/** Decides what log a store still needs, and removes the rest. */
export class Retirement {
  readonly #engine: Engine;
  #noLimitsUntil = Number.NEGATIVE_INFINITY;
  #noGapUntil = Number.NEGATIVE_INFINITY;
  #hadLimits: boolean | undefined;
  #measureAt = Number.NEGATIVE_INFINITY;
  /** The pin that kept all of a long log at the last look. */
  #pinnedAt: number | undefined;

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
    const { log, ledger, meter } = this.#engine;
    if (await this.#isStillPinned()) return false;
    const bases = await log.bases();
    const [oldest = 0] = bases;
    if (baseAfter(bases, watermark) <= oldest) return false;

    const present = await this.#engine.whoMayBePresent();
    const isCopying = present.some(({ role }) => role === "backup" || role === "hold");
    if (isCopying && !meter.hasVolume) return false;
    // Until a first backup, a log in a bucket is all that would outlive the machine with the data.
    if (meter.isIrreplaceable && !(await ledger.isBackedUp())) return false;

    // An attachment whose log is gone keeps nothing until its next backup.
    const pins = [...(await ledger.pins()).values()].filter((position) => position + 1 >= oldest);
    const pinned = baseAfter(bases, isCopying ? oldest - 1 : Math.min(watermark, ...pins));
    const mayBeOver =
      pinned < baseAfter(bases, watermark) && (meter.hasVolume || (await this.#isTimeToMeasure()));
    const needed = mayBeOver && (await neededAfter(ledger, await meter.measure(), isCopying));
    const unpinned = needed === false ? pinned : baseAfter(bases, Math.min(watermark, needed));
    const base = Math.min(
      unpinned,
      baseAfter(bases, await this.#watchedFrom(present, oldest, unpinned)),
    );
    const isLong = !meter.hasVolume && bases.length > BASES_IN_A_LISTING;
    this.#pinnedAt = isLong && unpinned <= oldest ? Math.min(...pins) : undefined;
    if (base <= oldest) return false;
    await this.#retire(base, base > pinned);
    await this.#sweepPieces();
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

  /** A long backlog in a bucket is dear to list, so that waits until its pin moves or it is due to be measured. */
  async #isStillPinned(): Promise<boolean> {
    if (this.#pinnedAt === undefined || performance.now() > this.#measureAt) return false;
    const pins = [...(await this.#engine.ledger.pins()).values()];
    return pins.includes(this.#pinnedAt) && !(await this.#hasLimits());
  }

  /** For a log with no volume, whose default limit takes days to reach. */
  async #isTimeToMeasure(): Promise<boolean> {
    if (performance.now() <= this.#measureAt) return this.#hasLimits();
    this.#measureAt = performance.now() + MEASURE_EVERY_MS;
    return true;
  }

  /** The position after which open watches need the log. One that has fallen too far behind is not waited for. */
  async #watchedFrom(present: readonly Present[], oldest: number, base: number): Promise<number> {
    const behind = present.flatMap(({ role, answered }) =>
      role === "watcher" && answered + 1 >= oldest && answered + 1 < base ? [answered] : [],
    );
    if (behind.length === 0) return Number.POSITIVE_INFINITY;
    const { bytesAfter, freeBytes, defaultLimit } = await this.#engine.meter.measure();
    const fits = (bytes: number): boolean =>
      bytes <= Math.min(WATCHED_BYTES, backlogLimit(defaultLimit, bytes, freeBytes));
    return Math.min(...behind.filter((position) => fits(bytesAfter(position))));
  }

  async #sweepPieces(): Promise<void> {
    const engine = this.#engine;
    const running = async (): Promise<string[]> =>
      (await engine.whoMayBePresent()).flatMap(({ role, name }) =>
        role === "clearer" ? [name] : [],
      );
    // It only frees space, and the next retirement finds the same pieces.
    await engine.parts.pieces.sweep({ running, head: () => engine.head() }).catch(() => {});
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
