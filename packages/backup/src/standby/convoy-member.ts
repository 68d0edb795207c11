import { inOrder, isStillOpenError } from "@stillopen/core/internal";
import type { MatchingPoint, Part } from "../restore/matching-points.js";
import { type Followed, PASSING } from "./follow.js";
import type { Course, Mirror, Move } from "./mirror.js";

/** What a member asks of its convoy. */
interface Convoy {
  readonly members: Set<ConvoyMember>;
  isNeeded(): Promise<boolean>;
  step(): Promise<void>;
}

export interface Joining {
  readonly name: string;
  readonly mirror: Mirror;
  readonly signal: AbortSignal;
  /** Whether the source is a folder. Undefined while it has no backup. */
  identify(): Promise<boolean | undefined>;
  /** Bounds the work of all members. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
}

/** One source of a standby of all. While its convoy is needed, news are only noted here, and the convoy moves the mirror. */
export class ConvoyMember implements Followed, AsyncDisposable {
  isFolder: boolean | undefined;
  isStale = false;
  /** Resolves after the first try to identify the source. */
  readonly introduced: Promise<void>;
  readonly #convoy: Convoy;
  readonly #joining: Joining;
  readonly #mirror: Mirror;
  readonly #inOrder = inOrder();
  #introduce = (): void => {};
  /** What the repository has, which can be more than the mirror has. Undefined while it is out of the convoy. */
  #known: (Course & Part) | undefined;
  #surveying: Promise<Course | undefined> | undefined;
  /** Whether the next move has to go by the whole history, and not by the log alone. */
  #mustUpdate = true;
  #failure: unknown;
  #warnings: readonly string[] = [];

  constructor(convoy: Convoy, joining: Joining) {
    this.#convoy = convoy;
    this.#joining = joining;
    this.#mirror = joining.mirror;
    this.introduced = new Promise((resolve) => (this.#introduce = resolve));
    convoy.members.add(this);
  }

  get signal(): AbortSignal {
    return this.#joining.signal;
  }

  get part(): Part | undefined {
    return this.#known;
  }

  get standing(): Followed["standing"] {
    const { standing } = this.#mirror;
    return standing && this.#known ? { position: this.#known.timeline.head } : standing;
  }

  get origin(): Followed["origin"] {
    return this.#mirror.origin;
  }

  get pending(): Followed["pending"] {
    return this.#mirror.pending;
  }

  get warnings(): string[] {
    return [...this.#mirror.warnings, ...this.#warnings];
  }

  async update(): Promise<Course | undefined> {
    const { identify, inTurn } = this.#joining;
    try {
      this.isFolder ??= await inTurn(identify);
    } finally {
      this.#introduce();
    }
    if (this.isFolder === undefined) return undefined;
    if (!(await this.#convoy.isNeeded())) {
      [this.isStale, this.#known, this.#warnings] = [false, undefined, []];
      return inTurn(() => this.#inOrder(() => this.#mirror.update()));
    }
    const course = await this.#survey();
    this.isStale = false;
    if (course) await this.#step();
    return course;
  }

  async advance(news: Course, through: number): Promise<void> {
    if (this.#known && this.#known.timeline.head < news.timeline.listedAfter) this.isStale = true;
    if (this.#known && !this.isStale) {
      this.#known.timeline = this.#known.timeline.withLaterLog(news.timeline.log);
      return this.#step();
    }
    // A source of the other kind may have come.
    if (this.isStale || (await this.#convoy.isNeeded())) this.isStale = true;
    else await this.#joining.inTurn(() => this.#inOrder(() => this.#mirror.advance(news, through)));
  }

  renew(): Promise<void> {
    const timeline = this.#known?.timeline;
    return this.#inOrder(() => this.#mirror.renew(timeline && { [timeline.id]: timeline.head }));
  }

  /**
   * Waits for any reading that is under way. It begins one if asked to, or if the convoy is new to this source.
   * It throws only in an outage, which takes no source out of the convoy.
   */
  async surveyed(again: boolean): Promise<void> {
    const isDue = (again || !this.#known) && this.isFolder !== undefined && !this.#failure;
    if (isDue && !this.#surveying) {
      this.isStale = true;
      void this.#survey();
    }
    await this.#surveying?.catch((error) => {
      if (isStillOpenError(error, "UNAVAILABLE")) throw error;
    });
  }

  /** Resolves to its failure, if there is one. */
  moveTo(point: MatchingPoint, beforeRemovals?: Move["beforeRemovals"]): Promise<unknown> {
    this.#warnings = point.warnings;
    const { inTurn } = this.#joining;
    const move = (): Promise<void> => this.#move(point.position, beforeRemovals);
    // A folder waits for others in the middle of its move, so it must not use up one of their turns.
    return this.#inOrder(async () => {
      if (!this.#known || this.#isAt(point.position)) return undefined;
      try {
        await (this.isFolder ? move() : inTurn(move));
      } catch (error) {
        this.#noteFailure(error);
        return error;
      }
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#convoy.members.delete(this);
    this.#known = undefined;
    this.#introduce();
    await this.#inOrder(async () => {});
  }

  #survey(): Promise<Course | undefined> {
    const { name, inTurn } = this.#joining;
    this.#surveying ??= inTurn(() => this.#mirror.survey())
      .then((course) => {
        [this.#known, this.#mustUpdate] = [course && { ...course, name }, true];
        return course;
      })
      .catch((error) => {
        this.#noteFailure(error);
        throw error;
      })
      .finally(() => (this.#surveying = undefined));
    return this.#surveying;
  }

  async #step(): Promise<void> {
    this.#failure = undefined;
    await this.#convoy.step();
    await this.#inOrder(async () => {});
    if (this.#failure) throw this.#failure;
  }

  #noteFailure(error: unknown): void {
    [this.#failure, this.isStale, this.#mustUpdate] = [error, true, true];
    if (!isStillOpenError(error, "UNAVAILABLE", "ABORTED")) this.#known = undefined;
  }

  /** A copy that is ahead of its match waits for it, and does not lose rows that its readers have seen. */
  #goalFor(position: number | undefined): number {
    const [{ timeline }, { standing }] = [this.#known as Course, this.#mirror];
    const reached = standing?.fromTimeline === timeline.id ? standing.position : 0;
    return Math.min(Math.max(position ?? Infinity, reached), timeline.head);
  }

  #isAt(position: number | undefined): boolean {
    return !this.#mustUpdate && this.#mirror.standing?.position === this.#goalFor(position);
  }

  async #move(wanted: number | undefined, beforeRemovals: Move["beforeRemovals"]): Promise<void> {
    const [mirror, known] = [this.#mirror, this.#known];
    if (!known) return;
    const [position, { origin }] = [this.#goalFor(wanted), mirror];
    const move = { position, isMatched: wanted !== undefined, beforeRemovals };
    const update = (): Promise<unknown> => mirror.update(move);
    const mayAdvance =
      !this.#mustUpdate && origin && known.timeline.hasLog(origin.position, position);
    this.#mustUpdate = false;
    // Another try would come too late for the files of this step.
    await (mayAdvance ? mirror.advance({ ...known }, position, move) : update()).catch((error) =>
      isStillOpenError(error, ...PASSING) ? update() : Promise.reject(error),
    );
  }
}
