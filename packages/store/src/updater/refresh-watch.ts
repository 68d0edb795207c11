import type { Coordinator, DataSetStorage, StorageSnapshot } from "@stillopen/core";
import { wait } from "@stillopen/objects/internal";
import { restoreIncomplete } from "../location/identity.js";
import { readUnfinishedRefresh } from "../location/storage-note.js";
import { whoIsPresent } from "./presence.js";

const POLL_MS = 50;

/**
 * Lets a read-only handle follow a standby. A refresh moves storage, backwards too, and leaves nothing in
 * the log. It only ever does that to a store that has no commit of its own.
 */
export class RefreshWatch {
  readonly #storage: DataSetStorage;
  readonly #coordinator: Coordinator;
  readonly #location: string;
  #revision: number | undefined;

  constructor(storage: DataSetStorage, coordinator: Coordinator, location: string) {
    this.#storage = storage;
    this.#coordinator = coordinator;
    this.#location = location;
  }

  /** The latest state, once that is a whole commit. */
  async snapshot(): Promise<StorageSnapshot> {
    for (let isAbandoned = false; ; await wait(POLL_MS)) {
      const snapshot = await this.#storage.snapshot();
      if (!readUnfinishedRefresh(snapshot)) return snapshot;
      snapshot.release();
      if (isAbandoned) throw restoreIncomplete(this.#location);
      isAbandoned = !(await whoIsPresent(this.#coordinator)).some(({ role }) => role === "standby");
    }
  }

  /** Whether storage is not as it was at the last call. */
  hasMoved({ revision }: StorageSnapshot): boolean {
    const before = this.#revision;
    this.#revision = revision;
    return before !== revision;
  }
}
