import {
  checkStored,
  isStillOpenError,
  Ledger,
  messageOf,
  type Notes,
  naturalSchema,
  padded,
} from "@stillopen/core";
import * as v from "valibot";
import { keyOf } from "./location-key.js";

const TASKS = ["shipping", "backup", "drill", "compact", "prune", "timeline"] as const;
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
const TIMED: readonly Task[] = ["drill", "compact", "prune"];

/** The last report of each task, for every repository. */
export async function readReports(notes: Notes, prefix = ""): Promise<TaskReport[]> {
  const latest = new Map(
    (await notes.list(FOLDER + prefix)).map((name) => [name.slice(0, name.lastIndexOf("-")), name]),
  );
  const values = await Promise.all([...latest.values()].map((name) => notes.read(name)));
  // One that is gone has just been replaced.
  if (values.includes(undefined)) return readReports(notes, prefix);
  return values.map((value) => checkStored(reportSchema, value, "A report"));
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
      const time = Math.max(asOf, (last?.time ?? 0) + 1);
      await this.#notes.create(FOLDER + prefix + padded(time), {
        location: this.#location,
        task,
        time,
        problem,
        code,
        everyMs,
      });
      await this.#notes.delete((await this.#notes.list(FOLDER + prefix)).slice(0, -1));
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
    const attachments = await new Ledger(this.#notes).attachments().catch(() => []);
    if (attachments.some(({ location }) => location === this.#location))
      await this.note(task, messageOf(error), isStillOpenError(error) ? error.code : undefined);
  }

  /** Of one task, or of all. */
  async clear(task: Task | "" = ""): Promise<void> {
    await this.#notes.delete(await this.#notes.list(`${FOLDER}${keyOf(this.#location)}/${task}`));
  }
}
