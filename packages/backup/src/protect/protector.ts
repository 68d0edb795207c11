import { isStillOpenError, Ledger, StillOpenError } from "@stillopen/core";
import type { Vault } from "@stillopen/objects";
import { backlogLoss } from "../backlog.js";
import { isEarlyPin, newestAt } from "../location-key.js";
import { Reports, type Task, type TaskReport } from "../reports.js";
import type { Pulse } from "../repository/heartbeat.js";
import type { OpenSource } from "../sources/open-source.js";
import { BaseWatch } from "./base-watch.js";
import type { Coverage, ReadCoverage } from "./coverage.js";
import type { GuardEvent } from "./events.js";
import { Health } from "./health.js";
import type { Jobs } from "./jobs.js";
import { Leadership } from "./leadership.js";
import type { Intervals } from "./schedule.js";
import { Scheduler } from "./scheduler.js";
import { Shipper } from "./shipper.js";
import { SpotChecks } from "./spot-checks.js";
import type { Turns } from "./turns.js";

const IDLE_LEASE_MS = 5000;
/** How long a process leaves the schedule to the leader before it tries for the lead again. */
const PLAN_LATER_MS = 10_000;

export interface ProtectorParts {
  readonly session: OpenSource;
  /** The repository's. */
  readonly location: string;
  readonly readCoverage: ReadCoverage;
  readonly jobs: Jobs;
  readonly every: Intervals;
  readonly takeOver: boolean;
  readonly turns: Turns;
  /** How many times less often than usual an idle source's objects are looked for. */
  readonly checkPace: () => number;
  readonly tell: (event: GuardEvent) => void;
  /** Called when there may be something to do sooner than was thought. */
  readonly wake: () => void;
}

/** What a process does while another leads: wait for it, ship all the same, or even back up. */
export type Resolve = "follow" | "ship" | "back-up";

/**
 * One process's share of protecting a source: it takes the lead if it can, has the shipper ship and the
 * scheduler run what is due, and takes a new base where the log has nothing to join. One call at a time.
 */
export class Protector {
  /** The repository has been sent everything up to here. -1 before it has a backup. */
  archived = -1;
  readonly leadership: Leadership;
  readonly scheduler: Scheduler;
  readonly checks: SpotChecks;
  readonly #parts: ProtectorParts;
  readonly #ledger: Ledger;
  readonly #reports: Reports;
  readonly #health: Health;
  readonly #shipper: Shipper;
  readonly #base = new BaseWatch();
  #takeOver: boolean;
  #onCommit = (): void => {};
  #hasNotedLive = false;
  /** The repository has to be looked at, even if there is nothing to ship. */
  #doubt = false;
  #pinId: string | undefined;
  /** What a process that does not ship has seen for itself to be in the repository. */
  #seen = -1;
  /** The source's, when it last set out to ship. */
  #head = 0;
  /** The source's, if this poll has asked already. */
  #askedHead: number | undefined;
  #workedAt = 0;
  /** The last time at which the repository was known to have every commit, and what it had. */
  #current: { readonly at: number; readonly coverage: Coverage } | undefined;

  constructor(parts: ProtectorParts) {
    const { session, location, tell } = parts;
    this.#parts = parts;
    this.#takeOver = parts.takeOver;
    this.#ledger = new Ledger(session.notes);
    const reports = new Reports(session.notes, location, parts.every.ship);
    const health = new Health(reports, tell);
    this.#reports = reports;
    this.#health = health;
    const recentLog = Number.isFinite(parts.every.compact) ? parts.jobs.recentLog : undefined;
    const shipper = new Shipper(session, (signal) => this.#look(signal), recentLog);
    this.#shipper = shipper;
    const onDoubt = (): void => {
      this.#doubt = true;
    };
    this.scheduler = new Scheduler({
      ...parts,
      reports,
      health,
      onDoubt,
      tellOfLostBacklog: () => this.#tellOfLostBacklog(),
      confirmShipments: (signal) => shipper.confirm(signal),
    });
    this.leadership = new Leadership(session, location, (leading) => {
      health.setLeading(leading);
      shipper.expectOthers();
      // The last leader may have died in the middle of anything.
      if (leading && !this.leadership.acrossHosts) {
        onDoubt();
        this.scheduler.hear("urgent");
      }
    });
    this.checks = new SpotChecks({
      shipper,
      base: this.#base,
      acrossHosts: this.leadership.acrossHosts,
      checkPace: parts.checkPace,
      onDoubt,
    });
  }

  /** As `archived`, and a listing has shown that no forked copy contests it. Only this is acknowledged. */
  get confirmed(): number {
    return Math.min(Math.max(this.#shipper.confirmed, this.#seen), this.archived);
  }

  get failures(): number {
    return this.#health.failuresOf("shipping");
  }

  get failing(): Readonly<Health["failing"]> {
    return this.#health.failing;
  }

  /** A commit that waits for a base is unprotected, so that base goes ahead of those of idle sources. */
  hearOfCommit(): void {
    this.#onCommit();
  }

  /** Ships what there is, or learns what the leader has. Returns whether there was anything to do. */
  async poll(wanted: number, resolve: Resolve, signal: AbortSignal): Promise<boolean> {
    try {
      if (!this.leadership.acrossHosts) await this.leadership.tryToTake();
      await this.checks.runIfDue(signal);
      // Or each retry would take the lease from whoever protects the new store.
      if (this.failures > 0) await this.leadership.checkNotReplaced();
      const askedAt = Date.now();
      const isBehind = await this.#isBehind(wanted);
      const missing = this.#parts.session.missing?.();
      if (missing) await this.#health.sawMissing(missing);
      if (!isBehind) {
        this.#noteCurrent(askedAt);
        return false;
      }
      await this.leadership.tryToTake();
      if (this.leadership.held || resolve !== "follow")
        await this.#ship(wanted, this.leadership.held || resolve === "back-up", signal);
      else await this.#follow(wanted, signal);
      this.#noteCurrent(askedAt);
      this.#workedAt = performance.now();
      await this.#health.succeeded("shipping");
      await this.#health.succeeded("backlog");
      return true;
    } catch (error) {
      await this.#tellOfLostBacklog().catch(() => {});
      throw await this.#health.failed("shipping", await this.leadership.causeOf(error));
    } finally {
      // Only the first poll can lead to the backup that the point was kept for.
      await this.#parts.jobs.dropFirstPoint();
    }
  }

  /** What a heartbeat says. Across hosts nobody leads an idle source, so whoever shipped last speaks. */
  get pulse(): { vault: Vault; pulse: Pulse } | undefined {
    const { held, acrossHosts } = this.leadership;
    if (!this.#current || !(held || acrossHosts)) return undefined;
    const { at: currentAt, coverage } = this.#current;
    const { position, stamp } = coverage.end;
    const failing = { ...this.#health.failing };
    const { access, timeline } = coverage;
    const pulse = {
      source: access.place?.id,
      timeline: timeline.id,
      position,
      stamp,
      currentAt,
      failing,
    };
    return { vault: access.top, pulse };
  }

  /** `askedAt` is before the source's head was read. */
  #noteCurrent(askedAt: number): void {
    const { coverage } = this.#shipper;
    if (coverage && coverage.end.position === this.archived && coverage.end.position >= this.#head)
      this.#current = { at: askedAt, coverage };
  }

  /** At once, since the repository that would show the gap is most likely out of reach. */
  async #tellOfLostBacklog(): Promise<void> {
    if (this.#health.failuresOf("backlog") > 0) return;
    const { session, location } = this.#parts;
    const log = await session.keptLog?.();
    const attachment = log && newestAt(await this.#ledger.attachments(), location);
    const loss = backlogLoss(log, attachment);
    if (loss) await this.#health.failed("backlog", loss);
  }

  /** When `tend` next has something to do. */
  get tendInMs(): number {
    const { leadership, scheduler } = this;
    const idle = leadership.acrossHosts && leadership.held && !scheduler.busy;
    return Math.min(
      this.archived >= 0 ? scheduler.dueInMs : Infinity,
      idle ? this.#workedAt + IDLE_LEASE_MS - performance.now() : Infinity,
    );
  }

  /** Starts scheduled work if it is time, or gives up a lead that is not in use. */
  async tend(): Promise<void> {
    const { leadership, scheduler } = this;
    if (this.archived >= 0 && scheduler.dueInMs === 0) {
      await leadership.tryToTake().catch(() => {});
      if (!leadership.held) return scheduler.postpone(PLAN_LATER_MS);
      void scheduler.run().then(() => {
        this.#workedAt = performance.now();
        this.#parts.wake();
      });
    } else if (leadership.acrossHosts && !scheduler.busy) {
      if (performance.now() - this.#workedAt >= IDLE_LEASE_MS) await leadership.resign();
    }
  }

  /** Whether the repository may lack anything up to a position. */
  lacks(position: number): boolean {
    return this.archived < position || (this.#doubt && this.#shipper.coverage !== undefined);
  }

  /** How a task last failed, in whichever process leads. Undefined if it went well. */
  async failureOf(task: Task): Promise<TaskReport | undefined> {
    const report = (await this.#reports.all()).get(task);
    return report?.problem === undefined ? undefined : report;
  }

  writeReceipt(signal: AbortSignal): Promise<void> {
    return this.#shipper.writeReceipt(signal);
  }

  async #isBehind(wanted: number): Promise<boolean> {
    const { session } = this.#parts;
    this.#askedHead = undefined;
    if (this.archived < 0 || this.confirmed < wanted || this.#doubt || this.failures > 0)
      return true;
    if (!session.mayBePast) {
      this.#askedHead = await session.head();
      return this.#askedHead > this.archived;
    }
    if (await session.mayBePast(this.archived)) return true;
    // That look is sound only while the log after this position is being kept.
    return (
      this.leadership.acrossHosts && !(await this.#ledger.hasPin(this.#pinId ?? "", this.archived))
    );
  }

  async #ship(wanted: number, mayBackUp: boolean, signal: AbortSignal): Promise<void> {
    const { session, jobs, tell, turns } = this.#parts;
    const shipper = this.#shipper;
    const committed = new Promise<void>((resolve) => (this.#onCommit = resolve));
    const [head, before] = [this.#askedHead ?? (await session.head()), this.archived];
    this.#head = head;
    if (this.#doubt) shipper.forget();
    const starting = this.#doubt || before < 0;
    this.#doubt = false;
    const { held: leading, exclusive } = this.leadership;
    const options = { leading, exclusive, awaited: wanted >= 0, signal };
    if (options.awaited && !(await shipper.isUnrivalled(signal))) shipper.forget();
    const ship = (): ReturnType<Shipper["ship"]> =>
      turns.ship(() => shipper.ship(head, options), signal);
    let shipped = await ship();
    const based = !shipped;
    if (!shipped) {
      if (!mayBackUp) return;
      await this.#tellOfLostBacklog();
      // With a coverage, the repository has a sound backup and only the log since is missing.
      const incremental = shipper.coverage !== undefined;
      const event = await turns.base(
        () => jobs.base(signal, { takeOver: this.#takeOver, incremental }),
        signal,
        committed,
      );
      if (!incremental) this.scheduler.noteFullBackup();
      this.#takeOver = false;
      tell(event);
      shipped = await ship();
    }
    if (!shipped) {
      throw new StillOpenError("RETIRED", "The source's log does not join its new backup.", {
        hint: "Protect tries again.",
      });
    }
    if (starting || based) await jobs.releaseBase();
    const { loaded, coverage, ...event } = shipped;
    this.archived = event.position;
    this.#pinId = coverage.access.ids[0];
    // What someone else archived may have had an unlogged load in it.
    if (loaded || based || event.position - event.commits > before) this.scheduler.hear("urgent");
    if (event.commits > 0) {
      this.checks.noteShipment();
      this.scheduler.hear("change");
      tell({ type: "shipped", ...event });
    }
    await this.#health.sawRivals(coverage.rivals);
    await session.retire?.();
  }

  /** The leader moves the source's pin as it ships, which is before it confirms (invariant 6). */
  async #follow(wanted: number, signal: AbortSignal): Promise<void> {
    const { location } = this.#parts;
    this.#doubt = false;
    this.#shipper.forget();
    const pins = await this.#ledger.pins();
    if (!pins.has(this.#pinId ?? "")) {
      // A pin is placed just before a first backup is published, so ask the repository once.
      const attached = (await this.#ledger.attachments()).some(
        (each) => each.location === location && !isEarlyPin(each),
      );
      const coverage = attached ? await this.#look(signal) : undefined;
      this.#pinId = coverage?.loss ? undefined : coverage?.access.ids.find((id) => pins.has(id));
    }
    const pinned = pins.get(this.#pinId ?? "") ?? -1;
    if (pinned > this.archived) {
      this.archived = pinned;
      this.scheduler.hear("change");
    }
    if (this.confirmed < wanted && wanted <= pinned)
      this.#seen = (await this.#parts.readCoverage(signal))?.end.position ?? -1;
  }

  /** A source that is to take over has no coverage until it is the only current one. */
  async #look(signal: AbortSignal | undefined): Promise<Coverage | undefined> {
    const coverage = await this.#parts.readCoverage(signal).catch((error) => {
      if (!this.#takeOver || !isStillOpenError(error, "FOREIGN_HISTORY")) throw error;
    });
    this.#seen = -1;
    if (!coverage || (this.#takeOver && coverage.rivals.length > 0)) {
      this.archived = -1;
      return undefined;
    }
    this.#takeOver = false;
    if (coverage.passedOverAt !== undefined) this.scheduler.hear("urgent");
    // It may have come back, or to a new volume, with no need of a backup.
    const { place, top } = coverage.access;
    if (!this.#hasNotedLive) await place?.noteLive(top, this.#parts.session.timeline);
    this.#hasNotedLive = true;
    const baseLoss = await this.#base.lossOf(coverage);
    if (baseLoss) {
      this.archived = -1;
      await this.#health.failed("shipping", baseLoss);
      return undefined;
    }
    if (coverage.loss) {
      this.archived = Math.min(this.archived, coverage.end.position);
      await this.#health.failed("shipping", coverage.loss);
    }
    return coverage;
  }
}
