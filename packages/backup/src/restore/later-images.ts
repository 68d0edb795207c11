import {
  changesIn,
  dataSetOf,
  type ForwardRecovery,
  type LoadEvent,
  type StorageWrite,
} from "@stillopen/core/internal";
import { ScratchMap } from "@stillopen/objects";
import { readArchive } from "../repository/archive-reader.js";
import { ifPruned } from "../repository/overtaken.js";
import type { Access } from "../repository/repository.js";
import { chainOf, StoredCopy } from "../repository/stored-copy.js";
import type { Timeline } from "../repository/timeline.js";

/**
 * Supplies what was loaded without logging from the first later backup that has it. That copy may be
 * newer than the target; before images then take it back.
 */
export class LaterImages {
  readonly #access: Access;
  readonly #timeline: Timeline;
  readonly #target: number;
  readonly #supplied = new Set<number>();
  /** The copies can show changes up to here. */
  #through = 0;

  constructor(access: Access, timeline: Timeline, target: number) {
    this.#access = access;
    this.#timeline = timeline;
    this.#target = target;
  }

  async supply({ dataSet }: LoadEvent, recovery: ForwardRecovery): Promise<boolean> {
    // Past the target the log is a descendant's, whose ids mean other data sets here.
    if (dataSet > this.#target) return false;
    const timeline = this.#timeline;
    const backup = timeline.backups.find(({ dataSets }) =>
      dataSets.some(({ id }) => id === dataSet),
    );
    if (!backup || !timeline.hasLog(this.#target, backup.end.position)) return false;
    try {
      const copy = await StoredCopy.open(this.#access.vault, chainOf(timeline, backup));
      await recovery.discard(dataSet);
      for await (const block of copy.blocks(new Set([dataSet]))) await recovery.load(block);
    } catch (error) {
      await ifPruned(this.#access, backup)(error);
    }
    this.#supplied.add(dataSet);
    this.#through = Math.max(this.#through, backup.end.position);
    return true;
  }

  /** Once the log is applied up to the target. */
  async rewind(recovery: ForwardRecovery): Promise<void> {
    if (this.#through <= this.#target) return;
    const images = new ScratchMap("first");
    try {
      for await (const { commits } of readArchive(
        this.#access,
        this.#timeline,
        { position: this.#target },
        this.#through,
      )) {
        const later = commits.filter(({ position }) => position > this.#target);
        for await (const parts of changesIn(later)) {
          const ours = parts
            .flatMap(({ changes }) => changes)
            .filter(({ key }) => this.#supplied.has(dataSetOf(key)));
          // Only a store has unlogged loads, and its before images are whole.
          await images.put(
            ours.map(
              ({ key, before }): StorageWrite => ({ key, value: before as Uint8Array | undefined }),
            ),
          );
        }
      }
      for await (const writes of images.entries()) await recovery.rewind(writes);
    } finally {
      await images.close();
    }
  }
}
