import { type FSWatcher, watch } from "node:fs";
import { AUTOCHECKPOINT_FRAMES } from "./checkpoint.js";
import type { WalIndex } from "./wal.js";

/** How often a busy WAL is looked at, and so the precision of a commit's time. */
export const LOOK_MS = 20;
/** From the first write of a commit until it is likely to be published. */
const COMMIT_MS = 3;
/** While the file lacks commits, the app's last close has to be noticed soon. No event tells of it. */
const UNFINISHED_MS = 50;
const IDLE_MS = 1000;

/** Decides when to look at a database again. An idle one is woken by the system's news of a write. */
export class Pace {
  readonly #paths: readonly string[];
  #watchers: FSWatcher[] = [];
  #timer: NodeJS.Timeout | undefined;
  #wake = (): void => {};
  #activeAt = performance.now();
  #last = { at: 0, salt: "", frames: 0 };
  #framesPerMs = 0;

  constructor(database: string) {
    this.#paths = [database, `${database}-wal`];
  }

  /** After a look that found commits. A busy app must find us caught up when its checkpoint is due. */
  afterChange({ salt, frames, attempted }: WalIndex): Promise<void> {
    // A watch would cost the app and us something at every write.
    this.#unwatch();
    const at = performance.now();
    const added = frames - (salt === this.#last.salt ? this.#last.frames : 0);
    this.#framesPerMs = Math.max(added / (at - this.#last.at), this.#framesPerMs / 2);
    this.#last = { at, salt, frames };
    this.#activeAt = at;
    const left = AUTOCHECKPOINT_FRAMES - frames;
    const isComing = left > 0 || frames - attempted < AUTOCHECKPOINT_FRAMES / 10;
    const ms = isComing ? Math.max(left, 1) / this.#framesPerMs / 2 : LOOK_MS;
    return this.sleep(Math.min(ms, LOOK_MS));
  }

  /** After a look that found none. */
  afterNothing(isUnfinished: boolean): Promise<void> {
    const now = performance.now();
    // A write may have come between the look and the watch.
    if (this.#watchers.length === 0) {
      this.#watch();
      return this.sleep(LOOK_MS);
    }
    const ms = Math.max(now - this.#activeAt, LOOK_MS);
    if (isUnfinished || ms < IDLE_MS) return this.sleep(isUnfinished ? UNFINISHED_MS : ms);
    // Idle databases are looked at together, so that the process wakes once for all.
    return this.sleep(IDLE_MS - (now % IDLE_MS));
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
      this.#timer = setTimeout(resolve, ms);
    });
  }

  stop(): void {
    this.#unwatch();
    clearTimeout(this.#timer);
    this.#wake();
  }

  #watch(): void {
    const stir = (): void => {
      this.#unwatch();
      this.#activeAt = performance.now();
      clearTimeout(this.#timer);
      this.#timer = setTimeout(this.#wake, COMMIT_MS);
    };
    try {
      for (const path of this.#paths) this.#watchers.push(watch(path, stir).on("error", stir));
    } catch {
      // Systems allow few watches. Without one, it is looked at as if it were busy.
      this.#unwatch();
    }
  }

  #unwatch(): void {
    for (const watcher of this.#watchers.splice(0)) watcher.close();
  }
}
