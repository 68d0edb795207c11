import { isStillOpenError } from "@stillopen/core";
import type { Pulse } from "../repository/heartbeat.js";
import type { Repository } from "../repository/repository.js";

/** Removing a whole folder takes its files first, and that is a loss rather than a deletion of each. */
const SETTLE_MS = 1000;
const RETRY_MS = 5000;

interface Departure {
  readonly time: number;
  /** The fingerprint of the pattern's folder that it was in. */
  readonly folder: string | undefined;
  readonly pulse: Pulse | undefined;
  /** Settles once nothing more is being done under its name. It never rejects. */
  work: Promise<void>;
  dueAt: number;
}

/** The matches of a pattern that have gone, until the repository has a record of their deletion. */
export class Departures {
  readonly #repository: Repository;
  readonly #onRecorded: (name: string) => void;
  readonly #all = new Map<string, Departure>();

  constructor(repository: Repository, onRecorded: (name: string) => void) {
    this.#repository = repository;
    this.#onRecorded = onRecorded;
  }

  add(name: string, facts: Pick<Departure, "folder" | "pulse" | "work">): void {
    if (!this.#all.has(name))
      this.#all.set(name, { ...facts, time: Date.now(), dueAt: performance.now() + SETTLE_MS });
  }

  /** For a name that is in use again. Resolves once the new source may start. */
  cancel(name: string): Promise<void> {
    const departure = this.#all.get(name);
    this.#all.delete(name);
    return departure?.work ?? Promise.resolve();
  }

  /** How many went with their folder. They are never taken for deleted, so that `restoreIfAbsent` brings them back. */
  countLost(folder: string | undefined): number {
    return [...this.#all.values()].filter((each) => each.folder !== folder).length;
  }

  /** Records those that are due, or with `isLast` all, if the folder is still the one that they left. */
  async record(folder: string | undefined, isLast: boolean, signal: AbortSignal): Promise<void> {
    for (const [name, departure] of this.#all) {
      if (departure.folder !== folder || !(isLast || departure.dueAt <= performance.now()))
        continue;
      departure.dueAt = Number.POSITIVE_INFINITY;
      departure.work = departure.work.then(() => this.#recordOne(name, departure, signal));
    }
    if (isLast) await Promise.all([...this.#all.values()].map(({ work }) => work));
  }

  async #recordOne(name: string, departure: Departure, signal: AbortSignal): Promise<void> {
    if (this.#all.get(name) !== departure) return;
    try {
      const access = await this.#repository.source(name).find(signal);
      await access?.place?.noteDeleted(access.top, departure.time, departure.pulse);
      if (this.#all.get(name) === departure) this.#all.delete(name);
      this.#onRecorded(name);
    } catch (error) {
      if (!isStillOpenError(error)) throw error;
      departure.dueAt = performance.now() + RETRY_MS;
    }
  }
}
