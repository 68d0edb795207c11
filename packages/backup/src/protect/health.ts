import { isStillOpenError, messageOf, StillOpenError } from "@stillopen/core/internal";
import { rivalsWarning } from "../backup/admission.js";
import type { Reports, Task } from "../reports.js";
import type { GuardEvent } from "./events.js";

/** These come round every second, so only a change is noted. */
const FREQUENT: readonly Task[] = ["shipping", "timeline", "files"];

export function asOurs(cause: unknown): StillOpenError {
  return isStillOpenError(cause)
    ? cause
    : new StillOpenError("STORAGE_FAILED", messageOf(cause), { cause });
}

/** Makes visible how each task went: as events, and to `status`. */
export class Health {
  readonly #reports: Reports;
  readonly #tell: (event: GuardEvent) => void;
  /** How many times in a row each task has failed. */
  readonly #failures = new Map<Task, number>();
  /** The code of each task's last failure, until it succeeds. */
  readonly failing: Partial<Record<Task, string>> = {};
  /** What this process last noted of each task. Undefined while another process speaks for the work. */
  #noted: Map<Task, string> | undefined;

  constructor(reports: Reports, tell: (event: GuardEvent) => void) {
    this.#reports = reports;
    this.#tell = tell;
  }

  /** Only the leader notes reports: nobody would clear one that another process left. */
  setLeading(leading: boolean): void {
    this.#noted = leading ? new Map() : undefined;
    this.#tell({ type: "lead", leading });
  }

  failuresOf(task: Task): number {
    return this.#failures.get(task) ?? 0;
  }

  async failed(task: Task, cause: unknown): Promise<StillOpenError> {
    const error = asOurs(cause);
    if (error.code === "ABORTED") return error;
    this.#failures.set(task, this.failuresOf(task) + 1);
    this.failing[task] = error.code;
    await this.#note(task, error);
    this.#tell({ type: "problem", task, error });
    return error;
  }

  async succeeded(task: Task, asOf?: number): Promise<void> {
    await this.#note(task, undefined, asOf);
    delete this.failing[task];
    if (this.#failures.delete(task)) this.#tell({ type: "recovered", task });
  }

  /** For a folder, after each look at it. */
  async sawMissing(missing: readonly string[]): Promise<void> {
    if (missing.length === 0) return this.succeeded("files");
    if (this.failuresOf("files") > 0 && this.#noted?.has("files") !== false) return;
    const more = missing.length > 1 ? ` There are ${missing.length - 1} more such cases.` : "";
    const hint =
      "All else is protected. Mend the cause, or leave such files out with exclude (--exclude).";
    await this.failed(
      "files",
      new StillOpenError("STORAGE_FAILED", `${missing[0]}${more}`, { hint }),
    );
  }

  async sawRivals(rivals: readonly string[]): Promise<void> {
    if (rivals.length === 0) return this.succeeded("timeline");
    if (this.failuresOf("timeline") > 0 && this.#noted?.has("timeline") !== false) return;
    const hint = "Stop the store that should not be running. Nothing has been dropped.";
    await this.failed(
      "timeline",
      new StillOpenError("AMBIGUOUS_TIMELINE", rivalsWarning(rivals), { hint }),
    );
  }

  async #note(task: Task, error: StillOpenError | undefined, asOf?: number): Promise<void> {
    const [noted, outcome] = [this.#noted, error?.code ?? "well"];
    // `status` sees a lost backlog for itself, even if no protect was running then.
    if (!noted || task === "backlog" || (FREQUENT.includes(task) && noted.get(task) === outcome))
      return;
    if (await this.#reports.note(task, error?.message, error?.code, asOf)) noted.set(task, outcome);
  }
}
