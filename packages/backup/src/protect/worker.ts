import { isStillOpenError, Ledger, StillOpenError } from "@stillopen/core";
import { backlogLoss } from "../backlog.js";
import { isEarlyPin, newestAt } from "../location-key.js";
import { Reports, type Task, type TaskReport } from "../reports.js";
import type { OpenSource } from "../sources/open-source.js";
import { BaseWatch } from "./base-watch.js";
import type { GuardEvent } from "./events.js";
import type { Footing, Look } from "./footing.js";
import { Health } from "./health.js";
import type { Jobs } from "./jobs.js";
import { Lead } from "./lead.js";
import type { Intervals } from "./schedule.js";
import { Scheduler } from "./scheduler.js";
import { Shipper } from "./shipper.js";

const IDLE_LEASE_MS = 5000;
/** An idle source's newest object in the repository is looked for this often. */
const CHECK_EVERY_MS = 60_000;
/** So are its base and any rival, but less often across hosts, where each poll of the source is paid for too. */
const COSTLY_PROBE_EVERY_MS = 60 * 60_000;
/** How long a process leaves the schedule to the leader before it tries for the lead again. */
const PLAN_LATER_MS = 10_000;
const REPLACED = ["STORE_NOT_FOUND", "RESTORE_INCOMPLETE", "LOCKED"] as const;

export interface WorkerParts {
  readonly session: OpenSource;
  /** The repository's. */
  readonly location: string;
  readonly look: Look;
  readonly jobs: Jobs;
  readonly every: Intervals;
  readonly takeOver: boolean;
  readonly tell: (event: GuardEvent) => void;
  /** Called when there may be something to do sooner than was thought. */
  readonly wake: () => void;
}

/** What a process does while another leads: wait for it, ship all the same, or even back up. */
export type Resolve = "follow" | "ship" | "back-up";

/** One process's share of protecting a source. One call at a time. */
export class Worker {
  /** The repository is known to have everything up to here. -1 before it has a backup. */
  archived = -1;
  readonly lead: Lead;
  readonly scheduler: Scheduler;
  readonly #parts: WorkerParts;
  readonly #ledger: Ledger;
  readonly #reports: Reports;
  readonly #health: Health;
  readonly #shipper: Shipper;
  readonly #base = new BaseWatch();
  #takeOver: boolean;
  /** The repository has to be looked at, even if there is nothing to ship. */
  #doubt = false;
  #pinId: string | undefined;
  #workedAt = 0;
  #checkedAt = performance.now();
  #probedAt = performance.now();

  constructor(parts: WorkerParts) {
    const { session, location, tell } = parts;
    this.#parts = parts;
    this.#takeOver = parts.takeOver;
    this.#ledger = new Ledger(session.notes);
    const reports = new Reports(session.notes, location, parts.every.ship);
    const health = new Health(reports, tell);
    this.#reports = reports;
    this.#health = health;
    this.#shipper = new Shipper(session, (signal) => this.#look(signal));
    const onDoubt = (): void => {
      this.#doubt = true;
    };
    this.scheduler = new Scheduler({ ...parts, reports, health, onDoubt });
    this.lead = new Lead(session, location, (leading) => {
      health.setLeading(leading);
      // The last leader may have died in the middle of anything.
      if (leading && !this.lead.costly) {
        onDoubt();
        this.scheduler.hear("urgent");
      }
    });
  }

  get failures(): number {
    return this.#health.failuresOf("shipping");
  }

  /** Ships what there is, or learns what the leader has. Returns whether there was anything to do. */
  async poll(wanted: number, resolve: Resolve, signal: AbortSignal): Promise<boolean> {
    try {
      if (!this.lead.costly) await this.lead.tryToTake();
      if (performance.now() - this.#checkedAt > CHECK_EVERY_MS) await this.check(signal);
      // Or each retry would take the lease from whoever protects the new store.
      if (this.failures > 0) await this.lead.checkNotReplaced();
      if (!(await this.#isBehind(wanted))) return false;
      await this.lead.tryToTake();
      if (this.lead.held || resolve !== "follow")
        await this.#ship(this.lead.held || resolve === "back-up", signal);
      else await this.#follow(signal);
      this.#workedAt = performance.now();
      await this.#health.succeeded("shipping");
      await this.#health.succeeded("backlog");
      return true;
    } catch (error) {
      await this.#tellOfLostBacklog().catch(() => {});
      throw await this.#health.failed("shipping", await this.#causeOf(error));
    }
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

  /** Whatever went wrong, nothing may be noted in a store that has taken the source's place. */
  async #causeOf(error: unknown): Promise<unknown> {
    if (isStillOpenError(error, "ABORTED")) return error;
    const cause = await this.lead.checkNotReplaced().then(
      () => error,
      (found) => (isStillOpenError(found, ...REPLACED) ? found : error),
    );
    if (this.lead.costly && isStillOpenError(cause, ...REPLACED)) await this.lead.resign();
    return cause;
  }

  /** When `tend` next has something to do. */
  get tendInMs(): number {
    const { lead, scheduler } = this;
    const idle = lead.costly && lead.held && !scheduler.busy;
    return Math.min(
      this.archived >= 0 ? scheduler.dueInMs : Infinity,
      idle ? this.#workedAt + IDLE_LEASE_MS - performance.now() : Infinity,
    );
  }

  /** Starts scheduled work if it is time, or gives up a lead that is not in use. */
  async tend(): Promise<void> {
    const { lead, scheduler } = this;
    if (this.archived >= 0 && scheduler.dueInMs === 0) {
      await lead.tryToTake().catch(() => {});
      if (!lead.held) return scheduler.postpone(PLAN_LATER_MS);
      void scheduler.run().then(() => {
        this.#workedAt = performance.now();
        this.#parts.wake();
      });
    } else if (lead.costly && !scheduler.busy) {
      if (performance.now() - this.#workedAt >= IDLE_LEASE_MS) await lead.resign();
    }
  }

  /** Has the next poll mend the repository if its newest log object, or a part of its base, is gone. */
  async check(signal: AbortSignal): Promise<void> {
    this.#checkedAt = performance.now();
    const checks = [this.#shipper.isIntact(signal)];
    if (!this.lead.costly || this.#checkedAt - this.#probedAt > COSTLY_PROBE_EVERY_MS) {
      this.#probedAt = this.#checkedAt;
      checks.push(this.#shipper.isUnrivalled(signal), this.#base.probe(signal));
    }
    if ((await Promise.all(checks)).includes(false)) this.#doubt = true;
  }

  /** Whether the repository may lack anything up to a position. */
  lacks(position: number): boolean {
    return this.archived < position || (this.#doubt && this.#shipper.footing !== undefined);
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
    if (this.archived < Math.max(wanted, 0) || this.#doubt || this.failures > 0) return true;
    if (!session.mayBePast) return (await session.head()) > this.archived;
    if (await session.mayBePast(this.archived)) return true;
    // That look is sound only while the log after this position is being kept.
    return this.lead.costly && !(await this.#ledger.hasPin(this.#pinId ?? "", this.archived));
  }

  async #ship(mayBackUp: boolean, signal: AbortSignal): Promise<void> {
    const { session, jobs, tell } = this.#parts;
    const shipper = this.#shipper;
    const [head, before] = [await session.head(), this.archived];
    if (this.#doubt) shipper.forget();
    const starting = this.#doubt || before < 0;
    this.#doubt = false;
    let shipped = await shipper.ship(head, signal);
    const based = !shipped;
    if (!shipped) {
      if (!mayBackUp) return;
      await this.#tellOfLostBacklog();
      // With a footing, the repository has a sound backup and only the log since is missing.
      const incremental = shipper.footing !== undefined;
      const event = await jobs.base(signal, { takeOver: this.#takeOver, incremental });
      if (!incremental) this.scheduler.noteFullBackup();
      this.#takeOver = false;
      tell(event);
      shipped = await shipper.ship(head, signal);
    }
    const { footing } = shipper;
    if (!shipped || !footing) {
      throw new StillOpenError("RETIRED", "The source's log does not join its new backup.", {
        hint: "Protect tries again.",
      });
    }
    if (starting || based) await jobs.releaseBase();
    const { loaded, ...event } = shipped;
    this.archived = event.position;
    this.#pinId = footing.access.ids[0];
    // What someone else archived may have had an unlogged load in it.
    if (loaded || based || event.position - event.commits > before) this.scheduler.hear("urgent");
    if (event.commits > 0) {
      this.scheduler.hear("change");
      tell({ type: "shipped", ...event });
    }
    await this.#health.sawRivals(footing.rivals);
    await session.retire?.();
  }

  /** The leader moves the source's pin as it ships. */
  async #follow(signal: AbortSignal): Promise<void> {
    const { location } = this.#parts;
    this.#doubt = false;
    this.#shipper.forget();
    const pins = await this.#ledger.pins();
    if (!pins.has(this.#pinId ?? "")) {
      // A pin is placed just before a first backup is published, so ask the repository once.
      const attached = (await this.#ledger.attachments()).some(
        (each) => each.location === location && !isEarlyPin(each),
      );
      const footing = attached ? await this.#look(signal) : undefined;
      this.#pinId = footing?.loss ? undefined : footing?.access.ids.find((id) => pins.has(id));
    }
    const pinned = pins.get(this.#pinId ?? "") ?? -1;
    if (pinned <= this.archived) return;
    this.archived = pinned;
    this.scheduler.hear("change");
  }

  /** A source that is to take over has no footing until it is the only current one. */
  async #look(signal: AbortSignal | undefined): Promise<Footing | undefined> {
    const footing = await this.#parts.look(signal).catch((error) => {
      if (!this.#takeOver || !isStillOpenError(error, "FOREIGN_HISTORY")) throw error;
    });
    if (!footing || (this.#takeOver && footing.rivals.length > 0)) {
      this.archived = -1;
      return undefined;
    }
    this.#takeOver = false;
    const baseLoss = await this.#base.lossOf(footing);
    if (baseLoss) {
      this.archived = -1;
      await this.#health.failed("shipping", baseLoss);
      return undefined;
    }
    if (footing.loss) {
      this.archived = Math.min(this.archived, footing.end.position);
      await this.#health.failed("shipping", footing.loss);
    }
    return footing;
  }
}
