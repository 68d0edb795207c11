import { hostname } from "node:os";
import {
  type Coordinator,
  isStillOpenError,
  type Lease,
  Ledger,
  messageOf,
  type SourceSession,
  StillOpenError,
} from "@stillopen/core";
import { rivalsWarning } from "../backup/admission.js";
import type { Repository } from "../repository/repository.js";
import type { GuardEvent } from "./events.js";
import type { Jobs } from "./jobs.js";
import { keyOf, Reports, type Task } from "./reports.js";
import { dueTimes, type Intervals, type Job, TASK_OF } from "./schedule.js";
import type { Footing, Shipper } from "./shipper.js";

const JOB_RETRY_MS = { first: 2000, most: 15 * 60_000 };
/** Across hosts a lease costs requests, so an idle leader gives it up. */
const IDLE_LEASE_MS = 10_000;

export interface WorkerParts {
  readonly session: SourceSession;
  readonly repository: Repository;
  readonly shipper: Shipper;
  /** A look at the repository that leaves the shipper alone, since jobs run beside it. */
  readonly look: (signal: AbortSignal | undefined) => Promise<Footing | undefined>;
  readonly jobs: Jobs;
  readonly every: Intervals;
  readonly tell: (event: GuardEvent) => void;
}

/** One process's share of protecting a source: it ships and runs the schedule while it has the lead. */
export class Worker {
  /** The repository is known to have everything up to here. -1 before it has a backup. */
  archived = -1;
  takeOver = false;
  readonly #parts: WorkerParts;
  readonly #ledger: Ledger;
  readonly #reports: Reports;
  readonly #stop = new AbortController();
  /** For each task that is failing, how many times in a row. A task that is absent has not run yet. */
  readonly #failures = new Map<Task, number>();
  readonly #retryAt = new Map<Task, number>();
  #lease: Lease | undefined;
  #workedAt = 0;
  #job: Promise<void> | undefined;
  /** When to look at the schedule next, and when if there has been a commit. */
  #planAt = 0;
  #planIfChangedAt = 0;
  #pinId: string | undefined;

  constructor(parts: WorkerParts) {
    this.#parts = parts;
    this.#ledger = new Ledger(parts.session.notes);
    this.#reports = new Reports(parts.session.notes, parts.repository.location);
  }

  get leading(): boolean {
    return this.#lease !== undefined;
  }

  /** How long until the schedule needs a look. */
  get planInMs(): number {
    return this.#job ? Number.POSITIVE_INFINITY : Math.max(this.#planAt - Date.now(), 0);
  }

  /** One round. With `insist` it ships even if another process leads. Returns whether there was log to ship. */
  async step(insist: boolean, signal: AbortSignal | undefined): Promise<boolean> {
    const { coordinator } = this.#parts.session;
    const behind = await this.#isBehind();
    const wanted = behind || this.planInMs === 0 || coordinator?.exclusiveTurns !== false;
    if (wanted) await this.#tryToLead(coordinator);
    if (behind)
      await (this.#lease || insist
        ? this.#noting("shipping", () => this.#ship(signal))
        : this.#follow());
    if (behind || this.#job) this.#workedAt = performance.now();

    if (this.#lease && this.archived >= 0 && this.planInMs === 0 && !this.#stop.signal.aborted) {
      this.#job = this.#runDueJob().finally(() => {
        this.#job = undefined;
      });
    } else if (!this.#lease && this.planInMs === 0) {
      // The leader has it in hand. If it dies, taking over looks at the schedule at once.
      this.#planAt = Date.now() + Math.min(this.#parts.every.incremental, 3_600_000);
    } else if (!wanted && !this.#job && performance.now() - this.#workedAt > IDLE_LEASE_MS) {
      await this.resign();
    }
    return behind;
  }

  planSoon(): void {
    this.#planAt = 0;
  }

  /** Cancels scheduled work. Shipping can go on. */
  async stopJobs(): Promise<void> {
    this.#stop.abort();
    await this.#job;
  }

  async resign(): Promise<void> {
    const lease = this.#lease;
    if (!lease) return;
    this.#lease = undefined;
    await lease.release().catch(() => {});
    this.#parts.tell({ type: "lead", leading: false });
  }

  async #isBehind(): Promise<boolean> {
    const { session } = this.#parts;
    if (this.archived < 0 || this.#failures.get("shipping")) return true;
    if (!session.mayBePast) return (await session.head()) > this.archived;
    if (await session.mayBePast(this.archived)) return true;
    // That look is sound only while the log after this position is being kept.
    return (
      session.coordinator?.exclusiveTurns === false &&
      !(await this.#ledger.hasPin(this.#pinId ?? "", this.archived))
    );
  }

  async #tryToLead(coordinator: Coordinator | undefined): Promise<void> {
    if (this.#lease) return;
    const name = `protect-${keyOf(this.#parts.repository.location)}`;
    const alone = { announce: async () => {}, release: async () => {} };
    this.#lease = coordinator
      ? await coordinator.acquire(name, `${hostname()}:${process.pid}`)
      : alone;
    if (!this.#lease) return;
    // Another process may have led since this one last did.
    if (coordinator?.exclusiveTurns !== false) this.planSoon();
    this.#parts.shipper.footing = undefined;
    this.#parts.tell({ type: "lead", leading: true });
  }

  async #ship(signal: AbortSignal | undefined): Promise<void> {
    const { session, shipper, jobs, tell } = this.#parts;
    const head = await session.head();
    let shipped = this.takeOver ? ("needs-backup" as const) : await shipper.ship(head, signal);
    if (shipped === "needs-backup") {
      tell(await jobs.base(signal, this.takeOver));
      this.takeOver = false;
      this.planSoon();
      await shipper.look(signal);
      shipped = await shipper.ship(head, signal);
    }
    if (shipped === "needs-backup")
      throw new StillOpenError(
        "RETIRED",
        "The source's log does not join the backup that was just taken.",
      );
    const { loaded, ...event } = shipped;
    this.archived = event.position;
    this.#pinId = shipper.footing?.access.ids[0];
    this.#planAt = loaded ? 0 : Math.min(this.#planAt, this.#planIfChangedAt);
    if (event.commits > 0) tell({ type: "shipped", ...event });
    await this.#noteRivals();
    await session.retire?.();
  }

  /** The leader moves the source's pin as it ships. */
  async #follow(): Promise<void> {
    const pins = await this.#ledger.pins();
    if (!pins.has(this.#pinId ?? "")) {
      // A pin is placed just before a first backup is published, so ask the repository once.
      const footing = [...pins.keys()].some((id) => id !== keyOf(this.#parts.repository.location))
        ? await this.#parts.look(undefined)
        : undefined;
      this.#pinId = footing?.access.ids.find((id) => pins.has(id));
    }
    this.archived = Math.max(this.archived, pins.get(this.#pinId ?? "") ?? -1);
  }

  async #noteRivals(): Promise<void> {
    const rivals = this.#parts.shipper.footing?.rivals ?? [];
    if ((this.#failures.get("timeline") ?? -1) === Math.min(rivals.length, 1)) return;
    this.#failures.set("timeline", 0);
    await this.#noting("timeline", async () => {
      if (rivals.length > 0) throw new StillOpenError("AMBIGUOUS_TIMELINE", rivalsWarning(rivals));
      await this.#reports.note("timeline", undefined);
    }).catch(() => {});
  }

  async #runDueJob(): Promise<void> {
    const { session, jobs, every, tell } = this.#parts;
    const { signal } = this.#stop;
    let job: Job | undefined;
    try {
      const footing = await this.#parts.look(signal);
      if (!footing) {
        // The repository has been emptied, or has lost this timeline.
        this.#parts.shipper.footing = undefined;
        this.archived = -1;
        return;
      }
      const situation = {
        timeline: footing.timeline,
        reports: await this.#reports.all(),
        head: await session.head(),
        dataSets: (await session.dataSets?.()) ?? [],
      };
      const times = dueTimes(every, situation).map((due) => ({
        ...due,
        at: Math.max(due.at, this.#retryAt.get(TASK_OF[due.job]) ?? 0),
      }));
      const active = times.filter(({ idle }) => !idle);
      job = active.find(({ at }) => at <= Date.now())?.job;
      this.#planAt = job ? 0 : Math.min(...active.map(({ at }) => at));
      this.#planIfChangedAt = Math.max(
        Math.min(...times.map(({ at }) => at)),
        Date.now() + Math.min(every.compact, every.incremental, every.full),
      );
      if (!job) return;
      const due = job;
      await this.#noting(TASK_OF[job], async () => {
        const event = await jobs.run(due, footing, signal);
        if (event) tell(event);
      });
    } catch {
      // A job's failure has been told already. One to reach the repository shows in shipping, or in the next job.
      const failures = job ? (this.#failures.get(TASK_OF[job]) ?? 1) : 4;
      const retryAt =
        Date.now() + Math.min(JOB_RETRY_MS.first * 2 ** (failures - 1), JOB_RETRY_MS.most);
      if (job) this.#retryAt.set(TASK_OF[job], retryAt);
      else this.#planAt = retryAt;
    }
  }

  /** Runs a task, and makes how it went visible: as events, and to `status`. */
  async #noting(task: Task, work: () => Promise<void>): Promise<void> {
    const failures = this.#failures.get(task);
    try {
      await work();
    } catch (cause) {
      if (isStillOpenError(cause, "ABORTED")) throw cause;
      const error = isStillOpenError(cause)
        ? cause
        : new StillOpenError("STORAGE_FAILED", messageOf(cause), { cause });
      this.#failures.set(task, (failures ?? 0) + 1);
      if (!failures || task !== "shipping") await this.#reports.note(task, error.message);
      this.#parts.tell({ type: "problem", task, error });
      throw error;
    }
    this.#failures.set(task, 0);
    if (failures !== 0 || task !== "shipping") await this.#reports.note(task, undefined);
    if (failures) this.#parts.tell({ type: "recovered", task });
  }
}
