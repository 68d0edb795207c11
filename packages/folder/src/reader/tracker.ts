import { randomBytes } from "node:crypto";
import { closeSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import {
  type CommitEvent,
  commitTime,
  damaged,
  isStillOpenError,
  type Match,
  type Observation,
  type Point,
  StillOpenError,
} from "@stillopen/core/internal";
import {
  diskError,
  fingerprintAt,
  ifPresent,
  isSameEntry,
  openOrCreate,
  tryLock,
} from "@stillopen/source-kit/files";
import { type Locate, locatorOf, type Path } from "../paths.js";
import { Spool } from "../spool.js";
import type { IsExcluded } from "./exclusion.js";
import type { Inventory } from "./inventory.js";
import { Round } from "./round.js";
import { Walker } from "./walker.js";
import { Watcher } from "./watcher.js";

const LOCK_POLL_MS = 10;
/** The inventory has four bytes for a block's position, which last 136 years at a commit a second. */
const LAST_POSITION = 2 ** 32 - 1;
/** Events do not tell of writes through a memory map, or through a link from outside the tree. */
const WATCHED_WALK_EVERY_MS = 10 * 60_000;
/** With no events, a large tree is walked for a tenth of the time. Between walks only its folders are looked at. */
const UNWATCHED = { pausePerWalk: 10, alwaysUnderMs: 50 };
/** How often a file is checked, or read again, before it counts as one that does not stand still. */
const TRIES = { backup: 8, protect: 3 };
/** Under `protect`, a file is taken for an upload under way until it has been changing for this long. */
const RESTLESS_AFTER_MS = 60_000;

export interface Opening {
  readonly top: string;
  readonly timelineFolder: string;
  readonly purpose: keyof typeof TRIES;
  readonly exclude: readonly string[];
  /** The folder's history is known to have come this far. */
  readonly reached: number;
}

/** Makes a folder's commits. Several processes may do so for one folder, and take turns by a lock. */
export class Tracker {
  readonly inventory: Inventory;
  readonly walker: Walker;
  readonly locate: Locate;
  readonly #opening: Opening;
  readonly #spool: Spool;
  readonly #fingerprint: string;
  readonly #startedAt = Date.now();
  /** To visit at the next look. */
  readonly #stale = new Set<Path>();
  #restlessSince = new Map<Path, number>();
  #lock: number | undefined;
  #round: Round | undefined;
  #walkAt = 0;

  constructor(opening: Opening, isExcluded: IsExcluded, inventory: Inventory) {
    this.#opening = opening;
    this.#spool = new Spool(opening.timelineFolder);
    this.#fingerprint = fingerprintAt(opening.top);
    this.locate = locatorOf(opening.top);
    this.inventory = inventory;
    this.walker = new Walker(this.locate, this.inventory, isExcluded);
  }

  /** The last position, with no look at the files. */
  head(): number {
    if (this.#lock === undefined) this.#catchUp();
    return Math.max(this.inventory.position, this.#opening.reached);
  }

  /** Waits for the lock, unless `givesUp` says meanwhile that there is no need. */
  async lock(givesUp = (): boolean => false): Promise<boolean> {
    if (this.#lock !== undefined) return true;
    const fd = openOrCreate(join(this.#opening.timelineFolder, "lock"));
    while (!tryLock(fd)) {
      if (givesUp()) {
        closeSync(fd);
        return false;
      }
      await setTimeout(LOCK_POLL_MS);
    }
    this.#lock = fd;
    this.#catchUp();
    if (this.inventory.position < this.#opening.reached) this.inventory.startAnew();
    return true;
  }

  unlock(): void {
    if (this.#lock !== undefined) closeSync(this.#lock);
    this.#lock = undefined;
  }

  /** Moves on to a position that the log does not lead to, and that a backup is to read straight from the files. */
  makeGap(): Point {
    const point = this.#nextPoint();
    rmSync(this.#spool.fileOf(point.position), { force: true });
    const knownAfter = Math.min(this.inventory.standing.knownAfter, point.position);
    this.inventory.save({
      point,
      gapAt: point.position,
      isWhole: false,
      knownAfter,
      match: undefined,
    });
    return point;
  }

  /** For a backup that has just read every file. */
  noteWalk(): void {
    this.checkSameFolder();
    this.inventory.save({ isWhole: true });
    this.#walkAt = Number.POSITIVE_INFINITY;
  }

  look(watches: boolean): Promise<void> {
    return this.#inRound(async () => {
      const { walker } = this;
      if (!walker.watcher && (watches || this.#opening.purpose === "protect")) {
        walker.watcher = new Watcher(this.locate);
        this.#walkAt = 0;
      }
      const isFirst = !this.#round;
      const round = await this.#startRound();
      if (!round) return;
      await round.stop();
      if (walker.watcher?.hasOverflowed || (isFirst && performance.now() >= this.#walkAt))
        await this.#walk(round);
      // This also finds what was moved, during a walk, to a folder that the walk had passed.
      await round.catchUp();
      if (watches) round.startInterval();
    });
  }

  async lookAgain(): Promise<boolean> {
    return (await this.#inRound(async () => this.#round?.endInterval())) ?? false;
  }

  /** For a copy that found a file unlike the inventory. One that is `hopeless` is taken out. */
  async mend(path: Path, hopeless: boolean): Promise<void> {
    await this.#inRound(async () => {
      const round = await this.#startRound();
      const item = this.inventory.get(path);
      if (!round || item?.value === undefined) return;
      // The bytes of the version that the inventory has are gone, so it cannot stay.
      this.inventory.set(path, { ...item, signature: "" });
      this.inventory.save();
      if (!hopeless) return round.visit([path]);
      round.giveUp(path, true);
      this.walker.omissions.restless(path);
    });
    await this.commit(undefined);
  }

  async commit(match: Match | undefined): Promise<Observation> {
    const matched = await this.#inRound(
      async () => this.#round && this.#finish(this.#round, match),
    );
    const position = this.head();
    this.#endRound();
    return { position, match: matched, ...this.walker.omissions.sentences };
  }

  /** An empty mount point in its place must not pass for the removal of every file. */
  checkSameFolder(): void {
    const { top } = this.#opening;
    const now = ifPresent(() => fingerprintAt(top));
    if (now !== undefined && isSameEntry(now, this.#fingerprint) !== "no") return;
    throw new StillOpenError(
      "FOREIGN_HISTORY",
      `${top} was removed, replaced or unmounted while it was read.`,
      {
        hint: "Put it back. If another folder is to take its place, start again with takeOver (--take-over).",
      },
    );
  }

  /** Undefined where `protect` has to wait for a backup to read the files. */
  async #startRound(): Promise<Round | undefined> {
    if (this.#round) return this.#round;
    const { inventory } = this;
    const isProtect = this.#opening.purpose === "protect";
    this.checkSameFolder();
    if (!(await this.lock(() => isProtect && this.#isBeingRead()))) return undefined;
    if (!inventory.standing.isWhole) {
      if (!isProtect) throw overtaken(this.#opening.top);
      if (inventory.position < this.#opening.reached) this.makeGap();
      return undefined;
    }
    this.#round = new Round(this.walker, inventory, this.#spool);
    for (const path of [...this.#stale, ...this.walker.omissions.missingPaths])
      this.#round.leftOver.add(path);
    this.#stale.clear();
    return this.#round;
  }

  #isBeingRead(): boolean {
    this.#catchUp();
    return !this.inventory.standing.isWhole;
  }

  async #walk(round: Round): Promise<void> {
    const [{ watcher }, startedAt] = [this.walker, performance.now()];
    if (watcher) watcher.hasOverflowed = false;
    await round.walkAll();
    const tookMs = performance.now() - startedAt;
    const unwatchedPauseMs = tookMs < UNWATCHED.alwaysUnderMs ? 0 : UNWATCHED.pausePerWalk * tookMs;
    this.#walkAt =
      performance.now() + (watcher?.isComplete ? WATCHED_WALK_EVERY_MS : unwatchedPauseMs);
  }

  async #finish(round: Round, match: Match | undefined): Promise<Match | undefined> {
    const { inventory } = this;
    await round.stop();
    const isMatched =
      (await round.settle(TRIES[this.#opening.purpose], match !== undefined)) &&
      match !== undefined;
    this.#giveUpRestless(round);
    this.checkSameFolder();
    const changes = round.draft.changesOf(inventory);
    const lacks = this.walker.omissions.sentences.missing.length;
    const events: CommitEvent[] = isMatched ? [{ type: "match", positions: match, lacks }] : [];
    const isNews = isMatched && !isDeepStrictEqual(match, inventory.standing.match);
    // A backup has its match in its manifest.
    if (changes.length > 0 || (isNews && this.#opening.purpose === "protect")) {
      const point = this.#nextPoint();
      const tallies = inventory.dataSets.map(({ id, count, digest }) => ({
        dataSet: id,
        count,
        digest,
      }));
      round.draft.finish(
        { ...point, previous: inventory.standing.point.stamp, events, tallies },
        changes,
      );
      inventory.save({ point, match: isMatched ? match : undefined });
    } else if (inventory.unsaved.size > 0) inventory.save();
    if (match === undefined) return inventory.standing.match;
    return isMatched ? match : undefined;
  }

  /** A file that was created after the backup began, and is still being written, is the next backup's. */
  #giveUpRestless(round: Round): void {
    const { unsettled, omissions } = this.walker;
    const [before, now] = [this.#restlessSince, performance.now()];
    this.#restlessSince = new Map();
    for (const [path, { bornAt, error }] of unsettled) {
      const since = before.get(path) ?? now;
      this.#restlessSince.set(path, since);
      round.giveUp(path, false);
      const isArriving =
        this.#opening.purpose === "protect"
          ? now - since < RESTLESS_AFTER_MS
          : bornAt > this.#startedAt && !this.#existedAtStart(path);
      if (error) omissions.unreadable(path, error);
      else if (!isArriving) omissions.restless(path);
    }
  }

  /** An app that keeps putting a new file in a name's place gives it a new birth time each time. */
  #existedAtStart(path: Path): boolean {
    return this.inventory.get(path) !== undefined;
  }

  /** After a failure the round is void. Where `protect` has no room for the changes, a backup reads them instead. */
  async #inRound<T>(work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      const failure = diskError(error, this.#opening.top);
      const mayMakeGap = this.#round !== undefined && this.#opening.purpose === "protect";
      await this.#round?.stop();
      this.#round?.draft.close();
      this.#round = undefined;
      this.inventory.discardUnsaved();
      this.walker.unsettled.clear();
      try {
        if (!mayMakeGap || !isStillOpenError(failure, "DISK_FULL")) throw failure;
        this.#catchUp();
        return void this.makeGap();
      } finally {
        this.unlock();
      }
    }
  }

  #endRound(): void {
    for (const path of this.#round?.leftOver ?? []) this.#stale.add(path);
    this.#round?.draft.close();
    this.#round = undefined;
    this.unlock();
  }

  /** Another process may exclude other files, so what it has changed is looked at again. */
  #catchUp(): void {
    const changed = this.inventory.catchUp();
    if (!changed) this.#walkAt = 0;
    for (const path of changed ?? []) this.#stale.add(path);
  }

  #nextPoint(): Point {
    const position = Math.max(this.inventory.position, this.#opening.reached) + 1;
    if (position > LAST_POSITION) {
      throw damaged(`The state of ${this.#opening.top} has a position that no folder reaches.`, {
        hint: `Remove ${this.#opening.timelineFolder}, then back up with takeOver (--take-over).`,
      });
    }
    return {
      position,
      time: commitTime(Date.now(), this.inventory.standing.point.time),
      stamp: randomBytes(8).toString("hex"),
    };
  }
}

function overtaken(top: string): StillOpenError {
  return new StillOpenError("RETIRED", `Another backup of ${top} has begun to read it anew.`, {
    hint: "Nothing was published. Try again.",
  });
}
