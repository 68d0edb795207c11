import {
  type Coordinator,
  isStillOpenError,
  type Lease,
  type State,
  StillOpenError,
  type Turn,
} from "@stillopen/core";
import { wait } from "@stillopen/objects/internal";
import { replaced, stopped } from "../failure.js";
import { isShortOfRoom } from "../state/reserve.js";
import { enter, hasRole, NEWS } from "../state/sharing.js";
import { Checkpointer } from "./checkpoint.js";
import { LOOK_MS, type Outlook, Pace } from "./pace.js";
import { checkLinks, watchOtherPaths } from "./second-path.js";
import { Tracker, type TrackerParts } from "./tracker.js";
import { isWrittenBack, type WalIndex } from "./wal.js";

const RETRY_MS = 1000;
const TURN_MS = 10_000;
/** Another follower may be reading the whole of a large database. */
const PATIENCE_MS = 10 * 60_000;
/** A turn also checks the state folder, so one is taken this often however idle the database is. */
const FRESH_MS = 30_000;
const HANDOVER_MS = 2000;
/** After so long with no commit, the file is brought up to date. */
const QUIET_MS = 3000;
/** For what only a look finds: a leader that has died, or an app's checkpoint that waits for our slot. */
const ALERT_MS = 1000;

/** One that is "leading" or "leaving" keeps the WAL pinned between its turns. */
type Stance = "standby" | "leading" | "leaving" | "gone";

/** Any follower may take a turn at the spool. One of them leads: it pins, watches and checkpoints. */
export class Follower {
  readonly parts: TrackerParts;
  readonly tracker: Tracker;
  readonly #pace: Pace;
  readonly #checkpointer: Checkpointer | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #presence: { name: string; lease: Lease } | undefined;
  #stance: Stance = "standby";
  #leaving = false;
  #lastSeen = { progress: "", modifiedAt: 0n };
  #changedAt = 0;
  #quietAt = 0;
  #turnEndedAt = 0;
  #unwatch = (): void => {};
  /** Called when there may be new commits, or something to report. */
  readonly #onNews: () => void;
  /** Why this follower must let go of the database. */
  #refusal: unknown;

  constructor(parts: TrackerParts, onNews: () => void) {
    this.parts = parts;
    this.#onNews = onNews;
    const { file, connections } = parts;
    this.tracker = new Tracker(parts);
    this.#pace = new Pace(file.path, {
      hasProgress: () => file.progress !== this.#lastSeen.progress,
      hasAppLeft: () => this.#pins && !!connections?.isLeftToUs,
    });
    this.#checkpointer = connections && new Checkpointer(file, connections, this.tracker);
  }

  get #pins(): boolean {
    return this.#stance === "leading" || this.#stance === "leaving";
  }

  get #coordinator(): Coordinator {
    return this.parts.coordinator;
  }

  /** Runs work with the chronicle at the database's last commit. */
  inTurn<T>(work: () => T | Promise<T>): Promise<T> {
    return this.#queued(() => this.#inTurn(work));
  }

  /** The last commit, with no turn, if the leader has just confirmed it and nothing has happened since. */
  async headIfUnchanged(): Promise<State | undefined> {
    const isFresh = performance.now() - this.#turnEndedAt < FRESH_MS;
    if (!isFresh || this.#stance !== "leading" || this.#refusal) return undefined;
    return this.#queued(() => this.tracker.publishedIfUnchanged());
  }

  /** On a full volume, frees our own space before SQLite or a lease needs any. */
  async freeRoom(): Promise<void> {
    if (!isShortOfRoom(this.parts.layout)) return;
    const turn = await this.#coordinator.takeTurn(TURN_MS);
    await this.parts.housekeeper.relieve().finally(() => turn.end());
  }

  /**
   * Until `leave`, or until the file is gone or has a second path. A failure here shows again in the
   * next request, which reports it.
   */
  async watch(): Promise<void> {
    const { file, layout } = this.parts;
    if (this.#leaving) return;
    const unwatchPaths = watchOtherPaths(file, this.parts.connections, (refusal) => {
      this.#refusal ??= refusal;
      this.#pace.stop();
    });
    const unwatchNews = this.#coordinator.watch?.(NEWS, () => {
      this.#pace.stir();
      this.#onNews();
    });
    this.#unwatch = () => {
      unwatchPaths();
      unwatchNews?.();
    };
    while (!this.#leaving && !this.#refusal && file.isInPlace && file.isWalInPlace) {
      checkLinks(file, layout);
      const outlook = await this.#look().catch(() => "failed" as const);
      if (this.#leaving || this.#refusal) return;
      if (outlook === "failed") {
        this.#onNews();
        await this.#pace.backOff(RETRY_MS);
      } else await (outlook ? this.#pace.after(outlook) : this.#pace.sleep(RETRY_MS));
    }
  }

  /** Wakes the other followers, for what no write to the database tells them. They also look by themselves. */
  async tellOthers(): Promise<void> {
    await this.#coordinator.post(NEWS, "").catch(() => {});
  }

  /** Keeps its pin until another follower has one, so that the WAL is never unwatched. */
  async leave(): Promise<void> {
    this.#leaving = true;
    this.#unwatch();
    this.#pace.stop();
    await this.#queue;
    if (this.#pins) await this.inTurn(() => this.#announce("leaving"));
    for (const deadline = performance.now() + HANDOVER_MS; this.#pins; await wait(LOOK_MS)) {
      await this.inTurn(async () => {
        const others = await this.#others();
        const awaited = others.includes("standby") && !others.includes("leading");
        if (awaited && performance.now() < deadline) return;
        await this.tracker.publish();
        await this.#announce("gone");
      });
      if (!this.#pins) return;
    }
  }

  /** Fails whatever is asked from here on, and waits for what is running. */
  async refuseMore(): Promise<void> {
    this.#refusal = stopped(this.parts.file.path);
    await this.#queue;
  }

  #queued<T>(work: () => T | Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  /** Undefined outside WAL mode. */
  async #look(): Promise<Outlook | undefined> {
    const { file, housekeeper, connections } = this.parts;
    const checkpointer = this.#checkpointer;
    if (!file.wal || !connections || !checkpointer) return undefined;
    // An app's checkpoint may wait for our lock, so its progress is a reason to move on too.
    const seen = { progress: file.progress, modifiedAt: file.modifiedAt };
    const { progress, modifiedAt } = this.#lastSeen;
    const hasChanged = seen.progress !== progress || seen.modifiedAt !== modifiedAt;
    if (!this.#pins) {
      this.#lastSeen = seen;
      if (hasChanged) this.#onNews();
      if (!(await this.#others()).includes("leading")) await this.inTurn(() => {});
      // One that copies nothing need not keep up with the frames.
      const index = hasChanged ? file.index() : undefined;
      const changed = index && { ...index, frames: 0 };
      return { changed, isUnfinished: false, dueAt: performance.now() + ALERT_MS };
    }
    if (hasChanged) {
      await this.inTurn(() => checkpointer.tend());
      this.#lastSeen = seen;
      this.#changedAt = performance.now();
      this.#quietAt = this.#changedAt + QUIET_MS;
      this.#onNews();
      return this.#outlook(this.tracker.index);
    }
    if (performance.now() - this.#changedAt >= LOOK_MS) checkpointer.notePause();
    if (housekeeper.isDue || connections.slots?.isInTheWay || this.tracker.holdsMark)
      await this.inTurn(() => {});
    // Until the WAL is emptied, a copy of the file lacks commits, and a file put in its place is ruined.
    // The app's last close would have seen to that, so it is done as soon as the app has gone.
    const isUnfinished = this.#isUnfinished;
    if (isUnfinished) await this.#queued(() => connections.slots?.stepAside());
    const isQuiet = isUnfinished && performance.now() >= this.#quietAt;
    if (isQuiet || connections.isLeftToUs) {
      this.#quietAt = performance.now() + QUIET_MS;
      await this.inTurn(() => checkpointer.writeBack());
    }
    return this.#outlook(undefined);
  }

  #outlook(changed: WalIndex | undefined): Outlook {
    const { housekeeper, connections } = this.parts;
    const [now, index, slots] = [performance.now(), this.parts.file.index(), connections?.slots];
    const isUnfinished = !!index && !isWrittenBack(index);
    const uncopied =
      changed && index ? index.frames - (index.salt === changed.salt ? changed.frames : 0) : 0;
    const mayBeAwaited =
      slots?.isInTheWay || this.tracker.holdsMark || (isUnfinished && slots?.isNewlyTaken);
    const dueAt = mayBeAwaited
      ? now
      : Math.min(
          housekeeper.dueAt,
          isUnfinished ? Math.min(this.#quietAt, now + ALERT_MS) : Infinity,
        );
    return { changed, uncopied, isUnfinished, dueAt, isRacing: this.tracker.isRacing };
  }

  get #isUnfinished(): boolean {
    const index = this.parts.file.index();
    return !!index && !isWrittenBack(index);
  }

  async #inTurn<T>(work: () => T | Promise<T>): Promise<T> {
    const { file, layout, connections, housekeeper } = this.parts;
    for (const deadline = performance.now() + PATIENCE_MS; ; await wait(LOOK_MS / 4)) {
      let turn: Turn | undefined;
      try {
        if (this.#refusal) throw this.#refusal;
        if (!file.isInPlace) throw replaced(file.path);
        checkLinks(file, layout);
        turn = await this.#coordinator.takeTurn(TURN_MS);
        await housekeeper.recover();
        if (await this.#catchUp()) return await this.#finish(await work());
        if (performance.now() > deadline) throw stuck(file.path);
      } catch (error) {
        // Whatever keeps us from copying must not make the WAL grow, or keep writers waiting.
        connections?.releaseWriters();
        this.tracker.forget();
        housekeeper.noteFailure(error);
        if (this.#pins) await this.#announce("standby");
        const waiting = !turn && isStillOpenError(error, "LOCKED");
        // A file that goes in the middle of a turn can fail it in many ways.
        if (!waiting || performance.now() > deadline)
          throw this.#refusal ?? (file.isInPlace ? error : replaced(file.path));
      } finally {
        turn?.end();
      }
    }
  }

  async #catchUp(): Promise<boolean> {
    this.#presence ??= await enter(this.#coordinator, "follower", this.#stance);
    const others = this.#stance === "leading" ? [] : await this.#others();
    const led = others.includes("leading");
    if (!(await this.tracker.catchUp(led || others.includes("leaving")))) return false;
    if (this.parts.file.wal && !led && this.#stance === "standby" && !this.#leaving) {
      this.#lastSeen = { progress: "", modifiedAt: 0n };
      this.#pace.stir();
      await this.#announce("leading");
    }
    return true;
  }

  async #finish<T>(result: T): Promise<T> {
    const { connections, housekeeper } = this.parts;
    if (this.#pins) this.tracker.rest();
    else this.tracker.unpin();
    if (this.#stance === "standby") connections?.standBy();
    if (!connections?.holdsWriters) await housekeeper.tend(this.tracker.chronicle);
    this.#turnEndedAt = performance.now();
    return result;
  }

  async #others(): Promise<string[]> {
    return (await this.#coordinator.holders())
      .filter(hasRole("follower"))
      .flatMap(({ name, info }) => (name === this.#presence?.name ? [] : [info]));
  }

  async #announce(stance: Stance): Promise<void> {
    this.#stance = stance;
    await this.#presence?.lease.announce(stance);
    if (stance === "leaving" || stance === "standby") await this.tellOthers();
  }
}

function stuck(database: string): StillOpenError {
  return new StillOpenError("LOCKED", `The process that follows ${database} does not go on.`, {
    hint: "It may be stopped. Resume it or end it.",
  });
}
