import { isStillOpenError, Ledger, type Point, type SourceSession } from "@stillopen/core";
import { admit } from "../backup/admission.js";
import { ArchiveWriter } from "../repository/archive-writer.js";
import { logPrefixOf } from "../repository/log-object.js";
import type { Access, Repository } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import type { Shipped } from "./events.js";

/** While it ships, it looks this often at whose history the repository holds. */
const LOOK_EVERY_MS = 60_000;

/** What the repository had of this source at the last look. */
export interface Footing {
  readonly access: Access;
  readonly timeline: Timeline;
  readonly rivals: readonly string[];
}

/** Adds a source's new log to its timeline in one repository. One call at a time. */
export class Shipper {
  /** The repository has the log up to here. */
  end: Point | undefined;
  footing: Footing | undefined;
  readonly #session: SourceSession;
  readonly #repository: Repository;
  readonly #name: string;
  readonly #ledger: Ledger;
  #lookedAt = 0;

  constructor(session: SourceSession, repository: Repository, name: string) {
    this.#session = session;
    this.#repository = repository;
    this.#name = name;
    this.#ledger = new Ledger(session.notes);
  }

  /** Undefined if the source needs a backup first. Throws if it does not belong here. */
  async look(signal: AbortSignal | undefined, takeOver = false): Promise<Footing | undefined> {
    const access = await this.#repository.find(signal);
    const applicant = { session: this.#session, name: this.#name, takeOver };
    const { existing, rivals = [] } = access
      ? await admit(await access.history(), this.#repository.location, applicant)
      : {};
    const usable =
      access && existing && existing.promisedRanges().at(-1)?.to.position === existing.head;
    this.footing = usable ? { access, timeline: existing, rivals } : undefined;
    this.end = this.footing?.timeline.end;
    this.#lookedAt = performance.now();
    return this.footing;
  }

  /** Ships through a position. "needs-backup" if there is nothing in the repository for the log to join. */
  async ship(
    through: number,
    signal: AbortSignal | undefined,
  ): Promise<(Shipped & { loaded: boolean }) | "needs-backup"> {
    if (
      !this.footing ||
      performance.now() - this.#lookedAt > LOOK_EVERY_MS ||
      (await this.#isOvertaken(signal))
    ) {
      await this.look(signal);
    }
    const { footing, end: start } = this;
    if (!footing || !start) return "needs-backup";
    const writer = new ArchiveWriter(
      footing.access.vault.withSignal(signal),
      footing.timeline.id,
      start,
    );
    let oldest: number | undefined;
    let loaded = false;
    try {
      for await (const batch of this.#session.log(start, through)) {
        oldest ??= batch.time;
        loaded ||= batch.commits.some(({ events }) => events.some(({ type }) => type === "load"));
        await writer.add(batch);
      }
      await writer.flush();
    } catch (error) {
      await writer.settle();
      // Some of it may have arrived; the next look finds out.
      this.footing = undefined;
      if (!isStillOpenError(error, "RETIRED")) throw error;
      // Another process may have shipped that part, and let the source retire it.
      return (await this.look(signal)) && this.end?.position !== start.position
        ? this.ship(through, signal)
        : "needs-backup";
    }
    this.end = writer.end;
    await this.#pin(footing.access, writer.end);
    const { position } = writer.end;
    return {
      position,
      commits: position - start.position,
      bytes: writer.bytes,
      lagMs: Math.max(Date.now() - (oldest ?? Date.now()), 0),
      loaded,
    };
  }

  /** Whether someone else has archived the next position: a backup, another process, or a forked copy. */
  async #isOvertaken(signal: AbortSignal | undefined): Promise<boolean> {
    if (!this.footing || !this.end) return true;
    const { access, timeline } = this.footing;
    return (
      (
        await access.vault.objects
          .withSignal(signal)
          .list(logPrefixOf(timeline.id, this.end.position + 1), 1)
      ).length > 0
    );
  }

  async #pin({ ids }: Access, end: Point): Promise<void> {
    const pins = ids.length > 1 ? await this.#ledger.pins() : undefined;
    const repository = ids.find((id) => pins?.has(id)) ?? (ids[0] as string);
    await this.#ledger.attach({ repository, location: this.#repository.location, ...end });
  }
}
