import { damaged, isStillOpenError, type StillOpenError } from "@stillopen/core";
import { type Manifest, manifestNameOf, nameOf } from "../repository/manifest.js";
import type { Access } from "../repository/repository.js";
import { chainOf, StoredCopy } from "../repository/stored-copy.js";
import type { Coverage } from "./coverage.js";

/** Watches the objects of the newest backup and its chain, without which no shipped commit restores. */
export class BaseWatch {
  #watched:
    | { readonly backup: string; readonly access: Access; readonly names: readonly string[] }
    | undefined;
  #next = 0;

  /** What has been lost, if anything. It lists each backup's objects once, and again after a failed probe. */
  async lossOf({ access, timeline }: Coverage): Promise<StillOpenError | undefined> {
    const backup = timeline.backupsOf().at(-1) as Manifest;
    if (this.#watched?.backup === backup.id) return undefined;
    this.#watched = undefined;
    const { vault } = access;
    try {
      const chain = chainOf(timeline, backup);
      const copy = await StoredCopy.open(vault, chain);
      await copy.checkPresent();
      const records = chain.flatMap((link) => [manifestNameOf(link), nameOf.contents(link.id)]);
      // The oldest first, as a lifecycle rule would take them.
      const names = [
        ...copy.runs
          .flat()
          .map(({ name }) => name)
          .reverse(),
        ...records,
        nameOf.control(backup.id),
      ];
      this.#watched = { backup: backup.id, access, names };
      this.#next = 0;
      return undefined;
    } catch (error) {
      if (!isStillOpenError(error, "DAMAGED")) throw error;
      // A prune takes a backup only once there is a newer one.
      const now = (await access.history({ from: Infinity })).find(timeline.id)?.backupsOf().at(-1);
      if (now && now.id !== backup.id) return undefined;
      return damaged(`The newest backup does not restore. ${error.message}`, {
        cause: error,
        details: error.details,
        hint: "Protect takes a new full backup. Find out what deleted it, such as a lifecycle rule.",
      });
    }
  }

  /** Asks for the next few objects by name. False if one is gone. */
  async probe(count: number, signal: AbortSignal | undefined): Promise<boolean> {
    if (!this.#watched) return true;
    const { access, names } = this.#watched;
    const some = names.slice(this.#next, this.#next + count);
    const objects = access.vault.objects.withSignal(signal);
    const sizes = await Promise.all(some.map((name) => objects.sizeOf(name)));
    this.#next = this.#next + some.length < names.length ? this.#next + some.length : 0;
    if (sizes.includes(undefined)) this.#watched = undefined;
    return this.#watched !== undefined;
  }
}
