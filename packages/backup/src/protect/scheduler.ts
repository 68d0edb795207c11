import type { Reports, Task } from "../reports.js";
import { renewBundles } from "../repository/read-history.js";
import type { OpenSource } from "../sources/open-source.js";
import type { Coverage, ReadCoverage } from "./coverage.js";
import type { GuardEvent } from "./events.js";
import type { Health } from "./health.js";
import type { Jobs } from "./jobs.js";
import {
  dueTimes,
  type Intervals,
  type Job,
  mostOverdue,
  outdatedTasks,
  TASK_OF,
} from "./schedule.js";
import type { Turns } from "./turns.js";

const RETRY_MS = { first: 2000, most: 15 * 60_000 };
/** While commits come, it looks at the repository this often, whatever is due. That shows lost log and rivals. */
const LOOK_EVERY_MS = 15 * 60_000;

export interface SchedulerParts {
  readonly session: OpenSource;
  readonly readCoverage: ReadCoverage;
  readonly jobs: Jobs;
  readonly every: Intervals;
  readonly turns: Turns;
  readonly reports: Reports;
  readonly health: Health;
  readonly tell: (event: GuardEvent) => void;
  /** False if that shows the need for another look. */
  readonly confirmShipments: (signal: AbortSignal) => Promise<boolean>;
  /** Comes before a backup, which would end a gap that nobody has been told of. */
  readonly tellOfLostBacklog: () => Promise<void>;
  /** Called when a look fails or finds the archive wanting, which is for shipping to deal with. */
  readonly onDoubt: () => void;
}

/**
 * Runs the jobs that are due, one at a time, beside shipping. It waits by the monotonic clock, so that
 * a wall clock which is put back delays nothing.
 */
export class Scheduler {
  readonly #parts: SchedulerParts;
  readonly #stop = new AbortController();
  /** Holds a task back after it has run, whether or not its report could be noted. */
  readonly #notBefore = new Map<Task, number>();
  #running: Promise<void> | undefined;
  /** When to look at the schedule next, and when if there has been a commit. */
  #planAt = 0;
  #planIfChangedAt = 0;
  #news: "change" | "urgent" | undefined;
  #unread = true;
  #hasBundled = false;

  constructor(parts: SchedulerParts) {
    this.#parts = parts;
  }

  get busy(): boolean {
    return this.#running !== undefined;
  }

  get dueInMs(): number {
    if (this.busy || this.#stop.signal.aborted) return Number.POSITIVE_INFINITY;
    if (this.#news === "urgent") return 0;
    const at = this.#news ? Math.min(this.#planAt, this.#planIfChangedAt) : this.#planAt;
    return Math.max(at - performance.now(), 0);
  }

  hear(news: "change" | "urgent"): void {
    if (this.#news !== "urgent") this.#news = news;
  }

  /** A full backup reads and checks all that a scrub would. */
  noteFullBackup(): void {
    this.#unread = false;
  }

  postpone(ms: number): void {
    this.#news = undefined;
    this.#planAt = this.#planIfChangedAt = performance.now() + ms;
  }

  /** Looks at the schedule, and runs the job that is most overdue, if any. It never rejects. */
  run(): Promise<void> {
    this.#running ??= this.#parts.turns
      .job(() => this.#run(), this.#stop.signal)
      .catch(() => {})
      .finally(() => {
        this.#running = undefined;
      });
    return this.#running;
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.#running;
  }

  async #run(): Promise<void> {
    const { readCoverage, confirmShipments, health, onDoubt } = this.#parts;
    this.postpone(RETRY_MS.first);
    try {
      const coverage = await readCoverage(this.#stop.signal);
      if (!coverage || coverage.loss) return onDoubt();
      await health.sawRivals(coverage.rivals);
      // Or a repository of format 1 would have no bundles until its next backup.
      if (!this.#hasBundled) await renewBundles(coverage.access.vault, false);
      this.#hasBundled = true;
      const job = await this.#plan(coverage);
      if (!job) return;
      // The shipper confirms its objects by their names, which a compaction takes away.
      if (job === "compact" && !(await confirmShipments(this.#stop.signal))) onDoubt();
      await this.#runJob(job, coverage);
      // It has changed nothing that the schedule goes by, which saves a look.
      if (job === "compact") await this.#plan(coverage);
    } catch {
      onDoubt();
    }
  }

  async #plan({ timeline, passedOverAt }: Coverage): Promise<Job | undefined> {
    const { session, reports, every } = this.#parts;
    const last = await reports.all();
    for (const task of outdatedTasks(every, last)) {
      await reports.clear(task);
      last.delete(task);
    }
    const [head, dataSets] = [await session.head(), await session.dataSets?.()];
    const [wallNow, now] = [Date.now(), performance.now()];
    const situation = {
      timeline,
      passedOverAt,
      reports: last,
      head,
      dataSets,
      now: wallNow,
      unread: this.#unread,
    };
    const times = dueTimes(every, situation).map((due) => ({
      ...due,
      at: Math.max(due.at - wallNow + now, this.#notBefore.get(TASK_OF[due.job]) ?? -Infinity),
    }));
    this.#planAt = Math.min(...times.flatMap(({ at, idle }) => (idle ? [] : [at])));
    this.#planIfChangedAt = Math.min(
      now + LOOK_EVERY_MS,
      // One that stays idle after a commit must not be planned for at every commit.
      ...times.map(({ job, at }) => (at > now ? at : now + Math.min(every[job], every.compact))),
    );
    return mostOverdue(times, now);
  }

  async #runJob(job: Job, coverage: Coverage): Promise<void> {
    const { jobs, health, every, tell } = this.#parts;
    const task = TASK_OF[job];
    // What is shipped during a compaction is left for the next.
    const asOf = job === "compact" ? Date.now() : undefined;
    if (job === "scrub") this.#unread = false;
    try {
      if (task === "backup") await this.#parts.tellOfLostBacklog();
      const event = await jobs.run(job, coverage, this.#stop.signal);
      this.#notBefore.set(task, task === "backup" ? -Infinity : performance.now() + every[job]);
      await health.succeeded(task, asOf);
      if (event) tell(event);
    } catch (error) {
      const pauseMs = Math.min(RETRY_MS.first * 2 ** health.failuresOf(task), RETRY_MS.most);
      this.#notBefore.set(task, performance.now() + pauseMs);
      await health.failed(task, error);
    }
  }
}
