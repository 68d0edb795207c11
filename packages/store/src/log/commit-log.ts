import {
  type Batch,
  type Coordinator,
  damaged,
  type FramedBatch,
  type Point,
  StillOpenError,
} from "@stillopen/core/internal";

/** A batch before the log has placed it. */
export type Draft = Pick<Batch, "updater" | "time" | "commits">;

/** One handle's reading of the store's merged log, and its way of adding to it. */
export interface CommitLog {
  /** Reading goes on after this point, which must be durable. */
  seek(point: Point): void;

  /**
   * The batches after the last one read, some at a time. With `toEnd`, they include all that were acknowledged
   * before the call; without, they may stop at what this handle knows of.
   */
  read(toEnd: boolean): AsyncIterable<readonly FramedBatch[]>;

  /**
   * As `read` to the end, as far as that needs no waiting. It adds the batches to `into`, and returns whether
   * they are all. If not, `read` gives the rest, or the error.
   */
  readNow(into: FramedBatch[]): boolean;

  /**
   * Whether a read or an append has ended in this turn of the event loop, where reading again takes requests.
   * A call that only writes can then do without its own look at whether the store is still there.
   */
  readonly wasJustSeen: boolean;

  /** Whether `harden` would have nothing to do. */
  isDurable(position: number): boolean;

  /**
   * Within a turn: adds the draft after `head`, which was just read. Returns the new head, or
   * undefined if another updater got there first.
   */
  append(draft: Draft, head: Point): Promise<Point | undefined>;

  /** Resolves once everything up to a position that was read or appended is durable. */
  harden(position: number): Promise<void>;

  /** Every token is tied up again before its next use. */
  renewTieUps(): void;

  /** Where the log can be cut: the first position of each part, ascending. */
  bases(): Promise<readonly number[]>;
}

/** The topic on which updaters post the highest position known to be durable. It is a witness. */
export const DURABLE = "durable";

export async function notedDurable(coordinator: Coordinator): Promise<number> {
  return Number((await coordinator.peek(DURABLE)) ?? 0);
}

/** A topic's hint, with "" for none. Undefined if it takes a `peek`, which also retries and explains a failure. */
export function hintNow(coordinator: Coordinator, topic: string): string | undefined {
  try {
    return coordinator.peekNow && (coordinator.peekNow(topic) ?? "");
  } catch {
    return undefined;
  }
}

/** The topic for the base below which appended log is retired. A kill can cut that work short. */
export const FLOOR = "floor";

export async function notedFloor(coordinator: Coordinator): Promise<number> {
  return Number(await coordinator.peek(FLOOR)) || 0;
}

export function holeError(
  location: string,
  head: number,
  witness: number,
  why = "",
): StillOpenError {
  const which =
    witness > head ? `positions ${head + 1} to ${witness}` : `any position after ${head}`;
  return damaged(`The log at ${location} has lost ${which}${why}.`, {
    hint: "Put the missing log back, or restore from a backup.",
    details: { lastGoodPosition: head },
  });
}

export function retiredError(location: string, head: number): StillOpenError {
  return new StillOpenError(
    "RETIRED",
    `The log at ${location} no longer has position ${head + 1}.`,
    {
      hint: "A store keeps old log only for the repositories that are attached to it, and only up to their backlog limit (--max-backlog).",
    },
  );
}

export function commitUnknown(cause: unknown): StillOpenError {
  const why = cause instanceof Error ? ` ${cause.message}` : "";
  return new StillOpenError("COMMIT_UNKNOWN", `The commit may or may not have happened.${why}`, {
    cause,
    hint: "Read what it wrote to find out, before running it again.",
  });
}
