import {
  type Coordinator,
  isStillOpenError,
  type Lease,
  StillOpenError,
  type Turn,
} from "@stillopen/core";
import { wait } from "@stillopen/objects";
import { roomAt } from "@stillopen/source-kit/files";
import { replaced } from "../failure.js";
import { isShortOfRoom } from "../state/reserve.js";
import { enter, hasRole } from "../state/sharing.js";
import { type Checkpointed, Checkpointer, emptyWal } from "./checkpoint.js";
import type { Connections } from "./connections.js";
import { OtherUsers } from "./processes.js";
import { checkLinks, checkOtherPaths } from "./second-path.js";
import { isCheckpointing, stepAside } from "./step-aside.js";
import { Tracker, type TrackerParts } from "./tracker.js";
import { isWrittenBack, type WalIndex } from "./wal.js";

/** How often the WAL is looked at, and so the precision of a commit's time. */
const LOOK_MS = 20;
const RETRY_MS = 1000;
/** How often other processes and mounts are looked through for a second path to the file. */
const PATHS_MS = 1000;
const TURN_MS = 10_000;
/** Another follower may be reading the whole of a large database. */
const PATIENCE_MS = 10 * 60_000;
const HANDOVER_MS = 2000;
const QUIET_MS = 3000;
/** A checkpoint that has not moved for this long may be waiting for us. */
const STALL_MS = 100;

/** One that is "leading" or "leaving" keeps a read transaction open between its turns. */
type Stance = "standby" | "leading" | "leaving" | "gone";

/** Any follower may take a turn at the spool. One of them leads: it pins, watches and checkpoints. */
export class Follower {
  readonly parts: TrackerParts;
  readonly tracker: Tracker;
  readonly #otherUsers: OtherUsers;
  readonly #checkpointer = new Checkpointer();
  #queue: Promise<unknown> = Promise.resolve();
  #presence: { name: string; lease: Lease } | undefined;
  #stance: Stance = "standby";
  #leaving = false;
  #lastSeen = "";
  #quietAt = 0;
  /** What the WAL looked like at the last try to empty it. */
  #emptiedAt = "";
  #stalledAt = 0;
  /** Why this follower must let go of the database. */
  #refusal: unknown;

  constructor(parts: TrackerParts) {
    this.parts = parts;
    this.#otherUsers = new OtherUsers(parts.file.fd);
    this.tracker = new Tracker(parts);
  }

  /** For use within a turn, in WAL mode. */
  get checkpointed(): Checkpointed {
    return {
      connections: this.parts.connections as Connections,
      pageSize: this.parts.file.pageSize,
      catchUp: async () => {
        await this.tracker.catchUp(false);
        return this.tracker.index as WalIndex;
      },
    };
  }

  get #pins(): boolean {
    return this.#stance === "leading" || this.#stance === "leaving";
  }

  get #coordinator(): Coordinator {
    return this.parts.coordinator;
  }

  /** Runs work with the chronicle at the database's last commit. */
  inTurn<T>(work: () => T | Promise<T>): Promise<T> {
    const result = this.#queue.then(() => this.#inTurn(work));
    this.#queue = result.catch(() => {});
    return result;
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
    void this.#watchPaths();
    let retryAt = 0;
    while (!this.#leaving && !this.#refusal && file.isInPlace && file.isWalInPlace) {
      checkLinks(file, layout);
      if (performance.now() >= retryAt) {
        await this.#look().catch(() => {
          retryAt = performance.now() + RETRY_MS;
        });
      }
      await wait(LOOK_MS);
    }
  }

  /** Keeps its reader until another follower has one, so that the WAL is never unwatched. */
  async leave(): Promise<void> {
    this.#leaving = true;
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

  async #watchPaths(): Promise<void> {
    try {
      while (!this.#leaving) {
        await wait(PATHS_MS);
        await checkOtherPaths(this.parts.file);
      }
    } catch (error) {
      this.#refusal = error;
    }
  }

  async #look(): Promise<void> {
    const { file, housekeeper } = this.parts;
    if (!file.wal) return;
    if (!this.#pins) {
      if (!(await this.#others()).includes("leading")) await this.inTurn(() => {});
      return;
    }
    // An app's checkpoint waits for our reader, so its progress is a reason to move on too.
    const index = file.index();
    const seen = `${index?.header} ${index?.backfilled} ${file.modifiedAt}`;
    if (seen === this.#lastSeen) {
      if (housekeeper.isDue) await this.inTurn(() => {});
      if (!index?.frames) return;
      if (!isWrittenBack(index) && performance.now() >= this.#stalledAt) {
        if (isCheckpointing(file)) await this.inTurn(() => stepAside(file, this.checkpointed));
        this.#stalledAt = performance.now() + 4 * STALL_MS;
      }
      // Until the WAL is emptied, a copy of the file lacks commits, and a file put in its place is ruined.
      // The app's last close would have seen to that, so it is done as soon as the app has gone.
      const isLeft = this.#emptiedAt !== seen && (await this.#otherUsers.haveLeft());
      if (!isLeft && performance.now() < this.#quietAt) return;
      this.#emptiedAt = seen;
      this.#quietAt = performance.now() + QUIET_MS;
      return this.inTurn(() => emptyWal(this.checkpointed));
    }
    const { freeBytes } = roomAt(file.path);
    await this.inTurn(() =>
      this.#checkpointer.run(this.checkpointed, this.tracker.index as WalIndex, freeBytes),
    );
    this.#lastSeen = seen;
    this.#stalledAt = performance.now() + STALL_MS;
    this.#quietAt = performance.now() + QUIET_MS;
  }

  async #inTurn<T>(work: () => T | Promise<T>): Promise<T> {
    const { file, layout, connections, housekeeper } = this.parts;
    for (const deadline = performance.now() + PATIENCE_MS; ; await wait(LOOK_MS / 4)) {
      let turn: Turn | undefined;
      try {
        if (!file.isInPlace) throw replaced(file.path);
        if (this.#refusal) throw this.#refusal;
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
        if (!waiting || performance.now() > deadline) throw error;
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
      this.#lastSeen = "";
      await this.#announce("leading");
    }
    return true;
  }

  async #finish<T>(result: T): Promise<T> {
    const { connections, housekeeper } = this.parts;
    if (!this.#pins) this.tracker.unpin();
    if (!connections?.holdsWriters) await housekeeper.tend(this.tracker.chronicle);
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
  }
}

function stuck(database: string): StillOpenError {
  return new StillOpenError("LOCKED", `The process that follows ${database} does not go on.`, {
    hint: "It may be stopped. Resume it or end it.",
  });
}
