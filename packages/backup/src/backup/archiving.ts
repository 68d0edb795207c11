import { type Batch, isStillOpenError, Ledger, type Point, StillOpenError } from "@stillopen/core";
import type { Report } from "../long-call.js";
import { ArchiveWriter } from "../repository/archive-writer.js";
import type { Access } from "../repository/repository.js";
import type { OpenSource } from "../sources/open-source.js";
import type { Admission } from "./admission.js";

/** One backup's part of the archive: the log since the repository last had any, through the copy's end. */
export class Archiving {
  /** Set if the log cannot join what the repository has: where that ends, or 0. */
  gapAfter: number | undefined;
  readonly #session: OpenSource;
  readonly #access: Access;
  readonly #report: Report;
  readonly #through: number;
  readonly #writers: ArchiveWriter[] = [];
  #from = 0;

  constructor(session: OpenSource, access: Access, report: Report, through: number) {
    this.#session = session;
    this.#access = access;
    this.#report = report;
    this.#through = through;
  }

  get names(): string[] {
    return this.#writers.flatMap(({ names }) => names);
  }

  get bytes(): number {
    return this.#writers.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  /** How far the repository has the log, once `flush` has resolved. */
  get end(): Point {
    return this.#writer.end;
  }

  get #writer(): ArchiveWriter {
    return this.#writers.at(-1) as ArchiveWriter;
  }

  /** Archives up to the Recovery Time, if the source still has that log. */
  async catchUp(
    { existing, standing }: Admission,
    recoveryTime: Point,
    backup: string,
  ): Promise<void> {
    const { vault } = this.#access;
    // A backup that began later can have ended first, with a log that starts after ours has to.
    if (existing?.hasLog(recoveryTime.position, existing.head)) {
      this.#writers.push(new ArchiveWriter(vault, existing.id, existing.end));
      this.#from = existing.head;
      try {
        for await (const batch of this.#session.log(existing.end, recoveryTime.position))
          await this.add(batch);
        return;
      } catch (error) {
        if (!isStillOpenError(error, "RETIRED", "DAMAGED")) throw error;
        // An upload's failure comes out here, and is not mistaken for the source's.
        await this.flush();
        if (error.code === "DAMAGED") await this.#refuseIfAttached(error);
      }
    }
    this.gapAfter = this.#writers[0]?.end.position ?? 0;
    this.#from ||= recoveryTime.position;
    this.#writers.push(new ArchiveWriter(vault, standing.timeline, recoveryTime, { backup }));
  }

  async add(batch: Batch): Promise<void> {
    await this.#writer.add(batch);
    const { position } = this.end;
    const done = position - this.#from;
    await this.#report({
      step: "archive",
      position,
      done,
      total: Math.max(this.#through - this.#from, done),
      unit: "commits",
    });
  }

  flush(): Promise<void> {
    return this.#writer.flush();
  }

  async settle(): Promise<void> {
    await Promise.all(this.#writers.map((writer) => writer.settle()));
  }

  async #refuseIfAttached(error: StillOpenError): Promise<void> {
    const pins = await new Ledger(this.#session.notes).pins();
    if (!this.#access.ids.some((id) => pins.has(id))) return;
    const hint =
      "Nothing was published. To go on with a gap, detach the repository and back up again.";
    throw new StillOpenError("DAMAGED", error.message, {
      cause: error,
      hint,
      details: error.details,
    });
  }
}
