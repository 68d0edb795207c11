import {
  isStillOpenError,
  Ledger,
  messageOf,
  type Notes,
  naturalSchema,
  padded,
  readUnlessDamaged,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { keyOf } from "./location-key.js";

const TASKS = [
  "shipping",
  "backup",
  "drill",
  "compact",
  "prune",
  "scrub",
  "lock",
  "timeline",
  "backlog",
  "heartbeat",
  "start",
  "files",
] as const;
export type Task = (typeof TASKS)[number];

const reportSchema = v.object({
  location: v.string(),
  task: v.picklist(TASKS),
  time: naturalSchema,
  /** Absent if it went well. */
  problem: v.optional(v.string()),
  code: v.optional(v.string()),
  /** For shipping: its pace, which is no lateness. */
  everyMs: v.optional(v.number()),
});
export type TaskReport = v.InferOutput<typeof reportSchema>;

const FOLDER = "reports/";
/** For these, when they last ran matters, and not just how. */
const TIMED: readonly Task[] = ["drill", "compact", "prune", "scrub"];
/** The number only orders a task's reports. It is their time, unless a clock was put back. */
const NAME = /^reports\/[0-9a-f]{16}\/[a-z]+-(\d{15})$/;

async function namesOf(notes: Notes, prefix: string): Promise<string[]> {
  return (await notes.list(FOLDER + prefix)).filter((name) => NAME.test(name));
}

/** The last report of each task, for every repository. A damaged one is as if the task had not run. */
export async function readReports(notes: Notes, prefix = ""): Promise<TaskReport[]> {
  const latest = new Map(
    (await namesOf(notes, prefix)).map((name) => [name.slice(0, name.lastIndexOf("-")), name]),
  );
  const values = await Promise.all(
    [...latest.values()].map((name) => readUnlessDamaged(notes, name)),
  );
  // One that is gone has just been replaced.
  if (values.includes(undefined)) return readReports(notes, prefix);
  return values.filter((value) => v.is(reportSchema, value));
}

/** How the work for one repository last went. It is kept with the source, where `status` finds it. */
export class Reports {
  readonly #notes: Notes;
  readonly #location: string;
  readonly #shipEveryMs: number | undefined;

  constructor(notes: Notes, location: string, shipEveryMs?: number) {
    this.#shipEveryMs = shipEveryMs;
    this.#notes = notes;
    this.#location = location;
  }

  async all(): Promise<Map<Task, TaskReport>> {
    return new Map(
      (await readReports(this.#notes, `${keyOf(this.#location)}/`)).map((report) => [
        report.task,
        report,
      ]),
    );
  }

  /** False if it could not be noted, which must not hide how the work itself went. */
  async note(
    task: Task,
    problem: string | undefined,
    code?: string,
    asOf: number = Date.now(),
  ): Promise<boolean> {
    const prefix = `${keyOf(this.#location)}/${task}-`;
    try {
      const [last] = await readReports(this.#notes, prefix);
      const everyMs = task === "shipping" ? this.#shipEveryMs : undefined;
      const same = last && last.problem === problem && last.everyMs === everyMs;
      if (same && !TIMED.includes(task)) return true;
      const older = await namesOf(this.#notes, prefix);
      const number = Math.max(asOf, Number(NAME.exec(older.at(-1) ?? "")?.[1] ?? 0) + 1);
      await this.#notes.create(FOLDER + prefix + padded(number), {
        location: this.#location,
        task,
        time: asOf,
        problem,
        code,
        everyMs,
      });
      await this.#notes.delete(older);
      return true;
    } catch {
      // The backlog still shows in status.
      return false;
    }
  }

  /** A mistyped location or a cancelled run should not make a store unhealthy. */
  async failedIfKnown(task: Task, error: unknown): Promise<void> {
    if (isStillOpenError(error, "ABORTED", "INVALID_ARGUMENT", "DATA_SET_NOT_FOUND", "STORE_OPEN"))
      return;
    const ledger = new Ledger(this.#notes);
    const known = await Promise.all([ledger.attachments(), this.all()]).then(
      ([attachments, reports]) => [...attachments, ...reports.values()],
      () => [],
    );
    if (known.some(({ location }) => location === this.#location))
      await this.note(task, messageOf(error), isStillOpenError(error) ? error.code : undefined);
  }

  /** Of one task, or of all. */
  async clear(task: Task | "" = ""): Promise<void> {
    await this.#notes.delete(await namesOf(this.#notes, `${keyOf(this.#location)}/${task}`));
  }
}
