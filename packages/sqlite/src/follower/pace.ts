import { type FSWatcher, watch } from "node:fs";
import { visible } from "@stillopen/source-kit/files";
import { AUTOCHECKPOINT_FRAMES, RECENT_FRAMES } from "./checkpoint.js";
import type { WalIndex } from "./wal.js";

/** How often a busy WAL is looked at, and so the precision of a commit's time. */
export const LOOK_MS = 20;
/** From the first write of a commit until it is likely to be published. */
const COMMIT_MS = 3;
/** No event tells of the app's last close, which mostly comes soon after a write. */
const GLANCE_MS = { first: 50, whileUnfinished: 250, idle: 1000 };
/** An app that was still there at so many first glances in a row keeps the database open, and gets no more of those. */
const STAYS = 10;
/** An idle database gets a whole look for so many glances, in case an event was lost. */
const GLANCES_PER_LOOK = 10;
/** Each event costs the app and us something, so after this many a timer does their job. */
const MOST_EVENTS = 32;
/** So few that they are copied while the app runs its checkpoint. */
const FRAMES_PER_LOOK = AUTOCHECKPOINT_FRAMES / 8;
/** A quick writer runs none. */
const FRAMES_PER_RACING_LOOK = AUTOCHECKPOINT_FRAMES / 4;
/** Of what is remembered of a writer's speed. It is slow to fade, since a writer stands still while it checkpoints. */
const HALF_LIFE_MS = 200;

/** Idle databases are glanced at together, so that the process wakes once for all. */
const idle = new Set<() => void>();
let idleTimer: NodeJS.Timeout | undefined;

/** What a look has found. */
export interface Outlook {
  /** Set if it has changed since the last look. */
  readonly changed?: WalIndex | undefined;
  /** How many frames have been added since. */
  readonly uncopied?: number;
  /** Whether the file lacks commits. Then the app's last close has to be noticed soon. */
  readonly isUnfinished: boolean;
  /** Whether the app's checkpoints are held back, for a quick writer. */
  readonly isRacing?: boolean;
  /** When there is work to do, even if nothing happens. */
  readonly dueAt: number;
}

/** Each is cheap, and calls for a look. */
export interface Signs {
  /** Whether the WAL's index has changed since the last look. */
  hasProgress(): boolean;
  hasAppLeft(): boolean;
}

/**
 * Decides when to look at a database again. A busy one is looked at by the clock. Any other waits for the
 * system's news of a write, and gets a mere glance for what no write tells of.
 */
export class Pace {
  readonly #paths: readonly string[];
  readonly #signs: Signs;
  #watchers: FSWatcher[] = [];
  #timer: NodeJS.Timeout | undefined;
  #resolve: (() => void) | undefined;
  #outlook: Outlook = { isUnfinished: false, dueAt: 0 };
  /** Since the last look began. */
  #events = 0;
  #glances = 0;
  #stays = 0;
  #activeAt = performance.now();
  #last = { at: Number.NEGATIVE_INFINITY, salt: "", frames: 0 };
  #framesPerMs = 0;

  constructor(database: string, signs: Signs) {
    this.#paths = [database, `${database}-wal`];
    this.#signs = signs;
  }

  /** Resolves when it is time for the next look. */
  after(outlook: Outlook): Promise<void> {
    this.#outlook = outlook;
    const busyMs = outlook.changed && this.#noteChange(outlook.changed, outlook);
    if (busyMs !== undefined) {
      this.#unwatch();
      return this.sleep(busyMs);
    }
    if (this.#watchers.length === 0) {
      this.#watch();
      // A write may have come between the look and the watch.
      return this.sleep(LOOK_MS);
    }
    if (this.#events > 0) return this.sleep(COMMIT_MS);
    return new Promise((resolve) => {
      this.#resolve = resolve;
      this.#planGlance();
    });
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      this.#resolve = resolve;
      this.#timer = setTimeout(this.#wake, ms);
    });
  }

  /** As `sleep`, and no event cuts it short. */
  backOff(ms: number): Promise<void> {
    this.#events = MOST_EVENTS;
    return this.sleep(ms);
  }

  /** Has the next look come in a moment. */
  readonly stir = (): void => {
    if (++this.#events > MOST_EVENTS) this.#unwatch();
    if (this.#events > 1) return;
    this.#activeAt = performance.now();
    if (!this.#resolve) return;
    this.#cancel();
    this.#timer = setTimeout(this.#wake, COMMIT_MS);
  };

  /** A commit is mostly published by the time that its first write is heard of. */
  readonly #onWrite = (): void => {
    const isFirst = this.#events === 0 && this.#resolve !== undefined;
    if (isFirst && orIfItFails(this.#signs.hasProgress)) this.#wake();
    else this.stir();
  };

  stop(): void {
    this.#unwatch();
    this.#wake();
  }

  readonly #wake = (): void => {
    const resolve = this.#resolve;
    this.#cancel();
    this.#resolve = undefined;
    this.#events = this.#glances = 0;
    resolve?.();
  };

  /** For a busy app, how long to wait. It must find us caught up when its checkpoint is due. */
  #noteChange(
    { salt, frames, attempted }: WalIndex,
    { uncopied = 0, isRacing }: Outlook,
  ): number | undefined {
    const at = performance.now();
    const sinceMs = at - this.#last.at;
    const added = frames - (salt === this.#last.salt ? this.#last.frames : 0);
    this.#framesPerMs = Math.max(
      added / sinceMs,
      this.#framesPerMs / 2 ** (sinceMs / HALF_LIFE_MS),
    );
    this.#last = { at, salt, frames };
    this.#activeAt = at;
    if (sinceMs > 2 * LOOK_MS && this.#watchers.length > 0) return undefined;
    const left = AUTOCHECKPOINT_FRAMES - frames;
    const isComing = left > 0 || frames - attempted < RECENT_FRAMES;
    const usual = isComing ? Math.min(Math.max(left, 1), FRAMES_PER_LOOK) : FRAMES_PER_LOOK;
    const most = isRacing ? FRAMES_PER_RACING_LOOK : usual;
    return Math.min(Math.max(most - uncopied, 0) / this.#framesPerMs, LOOK_MS);
  }

  #planGlance(): void {
    const now = performance.now();
    const { isUnfinished, dueAt, changed } = this.#outlook;
    // After a write that no commit has followed yet, it is that commit's time which is at stake.
    const firstMs = this.#stays < STAYS ? GLANCE_MS.first : GLANCE_MS.whileUnfinished;
    const ms = Math.min(
      Math.max((now - this.#activeAt) * (changed ? 2 : 1), changed ? firstMs : LOOK_MS),
      isUnfinished ? GLANCE_MS.whileUnfinished : GLANCE_MS.idle,
      Math.max(dueAt - now, LOOK_MS),
    );
    if (ms < GLANCE_MS.idle) {
      this.#timer = setTimeout(this.#glanceAgain, ms);
      return;
    }
    idle.add(this.#glanceWhileIdle);
    idleTimer ??= setInterval(() => {
      for (const glance of idle) glance();
    }, GLANCE_MS.idle);
  }

  readonly #glanceAgain = (): void => {
    if (this.#glances++ === 0 && this.#outlook.changed) this.#stays++;
    if (this.#needsLook) this.#wake();
    else this.#planGlance();
  };

  readonly #glanceWhileIdle = (): void => {
    if (++this.#glances >= GLANCES_PER_LOOK || this.#needsLook) this.#wake();
  };

  get #needsLook(): boolean {
    const { hasProgress, hasAppLeft } = this.#signs;
    if (performance.now() >= this.#outlook.dueAt || orIfItFails(hasProgress)) return true;
    if (!orIfItFails(hasAppLeft)) return false;
    this.#stays = 0;
    return true;
  }

  #cancel(): void {
    clearTimeout(this.#timer);
    if (!idle.delete(this.#glanceWhileIdle) || idle.size > 0) return;
    clearInterval(idleTimer);
    idleTimer = undefined;
  }

  #watch(): void {
    const onError = (): void => {
      this.#unwatch();
      this.stir();
    };
    try {
      for (const path of this.#paths)
        this.#watchers.push(watch(path, this.#onWrite).on("error", onError));
    } catch {
      // Systems allow few watches. Without one, it is looked at as if it were busy.
      this.#unwatch();
    }
  }

  #unwatch(): void {
    for (const watcher of this.#watchers.splice(0)) watcher.close();
  }
}

/** The look meets the same failure, and deals with it. */
function orIfItFails(sign: () => boolean): boolean {
  return visible(sign) ?? true;
}
