import { isStillOpenError, Ledger, type Source } from "@stillopen/core";
import { type BackupOptions, backup, KEPT_POINT } from "../backup/backup.js";
import { keyOf } from "../location-key.js";
import { type LockPeriod, lockPeriodOf } from "../locks/period.js";
import { renewLocks } from "../locks/renew.js";
import { reporterOf } from "../long-call.js";
import type { Policy } from "../options/upkeep.js";
import { wasPruned } from "../repository/overtaken.js";
import type { Repository } from "../repository/repository.js";
import type { OpenSource } from "../sources/open-source.js";
import { compactTimeline } from "../upkeep/compact.js";
import { drillTimeline } from "../upkeep/drill.js";
import { prune } from "../upkeep/prune.js";
import type { RecentLog } from "../upkeep/recent-log.js";
import type { Coverage } from "./coverage.js";
import type { GuardEvent } from "./events.js";
import { type FirstPoint, pinEarly } from "./first-point.js";
import type { Job } from "./schedule.js";

export interface JobSettings {
  readonly backup: Pick<
    BackupOptions,
    "mode" | "participants" | "rateLimit" | "scratchBytes" | "lockFor" | "onProgress"
  >;
  readonly policy: Policy;
  readonly recentLog: RecentLog;
  /** The source comes from a restore, and each of its commits is to be a restore point. */
  readonly continuesRestore: boolean;
  readonly firstPoint: FirstPoint | undefined;
}

/** What protect does besides shipping. Each returns the event that tells of it, if there is anything to tell. */
export class Jobs {
  readonly recentLog: RecentLog;
  /** Resolves once a base has its Recovery Time, from which on the log is kept. */
  readonly baseBegun: Promise<void>;
  #onBaseBegun = (): void => {};
  #hasTriedBase = false;
  #firstPoint: FirstPoint | undefined;
  /** Once a delete has been refused, compacting would only add copies. */
  #mayDelete = true;
  readonly #source: Source;
  readonly #session: OpenSource;
  readonly #repository: Repository;
  readonly #settings: JobSettings;

  constructor(source: Source, session: OpenSource, repository: Repository, settings: JobSettings) {
    this.recentLog = settings.recentLog;
    this.#firstPoint = settings.firstPoint;
    this.#source = source;
    this.#session = session;
    this.#repository = repository;
    // A folder has no snapshots, whatever the databases beside it are given.
    this.#settings = session.observer
      ? { ...settings, backup: { ...settings.backup, mode: undefined } }
      : settings;
    this.baseBegun = new Promise((resolve) => (this.#onBaseBegun = resolve));
  }

  /** A first backup, or a new base after a gap. The log is kept from its start, so that it can be resumed. */
  async base(
    signal: AbortSignal | undefined,
    how: Pick<BackupOptions, "takeOver" | "incremental">,
  ): Promise<GuardEvent> {
    const { onProgress, mode } = this.#settings.backup;
    // A snapshot restores the commits that are made while it runs. Only a fuzzy backup can be resumed.
    const isSnapshot = this.#settings.continuesRestore && !this.#hasTriedBase;
    if (how.incremental) await this.dropFirstPoint();
    const firstPoint = this.#firstPoint;
    this.#firstPoint = undefined;
    this.#hasTriedBase = true;
    const result = await backup(this.#source, this.#repository, {
      ...this.#settings.backup,
      ...how,
      mode:
        mode ?? (firstPoint || (isSnapshot && !this.#session.observer) ? "snapshot" : undefined),
      [KEPT_POINT]: firstPoint,
      signal,
      attach: true,
      onProgress: async (progress) => {
        const { step, position = 0 } = progress;
        if (step === "control-record") {
          await pinEarly(this.#session, this.#repository.location, position);
          this.#onBaseBegun();
        }
        await onProgress?.(progress);
      },
    }).finally(() => firstPoint?.release());
    return { type: "backup", ...result };
  }

  /** Lets go of the point that was kept for a first backup, unless that has begun. It never rejects. */
  async dropFirstPoint(): Promise<void> {
    const firstPoint = this.#firstPoint;
    if (!firstPoint) return;
    this.#firstPoint = undefined;
    await firstPoint.release();
    // Failing that, the next backup takes the pin away.
    await this.releaseBase().catch(() => {});
  }

  /** Lets go of the log that `base` kept, in this process or in one that was killed. */
  releaseBase(): Promise<void> {
    return new Ledger(this.#session.notes).detach(keyOf(this.#repository.location));
  }

  async run(
    job: Job,
    { access, timeline }: Coverage,
    signal: AbortSignal,
  ): Promise<GuardEvent | undefined> {
    const report = reporterOf({ signal });
    if (job === "drill")
      return { type: "drill", ...(await drillTimeline(access, timeline, report, signal)) };
    if (job === "scrub") return void (await this.#session.scrub?.(signal));
    if (job === "lock")
      return void (await renewLocks(
        access,
        lockPeriodOf(this.#settings.backup.lockFor) as LockPeriod,
      ));
    if (job === "prune") return this.#prune(signal);
    if (job === "compact") {
      const sealedLog = this.recentLog.take();
      if (!this.#mayDelete) return undefined;
      const result = await compactTimeline({ ...access, sealedLog }, timeline, report).catch(
        (error) => {
          if (!isStillOpenError(error, "ACCESS_DENIED")) throw error;
          this.#mayDelete = false;
          return { written: 0, removed: 0, deniedDeletes: true };
        },
      );
      return result.removed > 0 || !this.#mayDelete ? { type: "compact", ...result } : undefined;
    }
    return this.backUp(job === "incremental", signal);
  }

  async backUp(incremental: boolean, signal: AbortSignal): Promise<GuardEvent> {
    const options = { ...this.#settings.backup, signal, incremental, attach: true };
    try {
      return { type: "backup", ...(await backup(this.#source, this.#repository, options)) };
    } catch (error) {
      // A prune, perhaps a killed one, has its eye on the chain.
      if (incremental && wasPruned(error)) return this.backUp(false, signal);
      throw error;
    }
  }

  async #prune(signal: AbortSignal): Promise<GuardEvent | undefined> {
    try {
      const { policy, backup } = this.#settings;
      const result = await prune(this.#repository, { ...policy, lockFor: backup.lockFor, signal });
      return { type: "prune", ...result };
    } catch (error) {
      // A source that has been idle for longer than the policy looks back, or two current timelines,
      // which are reported as such.
      if (isStillOpenError(error, "OUT_OF_RANGE", "AMBIGUOUS_TIMELINE")) return undefined;
      throw error;
    }
  }
}
