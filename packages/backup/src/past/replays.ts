// The states of a source whose rows follow from pages: a backup in place, with the log laid over it.
import { type Commit, type Replay, type ReplayReader, StillOpenError } from "@stillopen/core";
import type { Report } from "../long-call.js";
import type { Manifest } from "../repository/manifest.js";
import type { Timeline } from "../repository/timeline.js";
import { type Archive, type Line, untilGap } from "./line.js";
import { copyInPlace } from "./readers.js";

const RANGES_SHOWN = 10;

/** States that one log connects. Each commit but the one at `from` has a state on both sides. */
interface Range {
  readonly timeline: Timeline;
  readonly from: number;
  readonly to: number;
}

export interface Step {
  readonly commit: Commit;
  readonly time: number;
  readonly updater: string;
  /** Its two states are those before and after the commit. */
  readonly replay: Replay;
}

export class Replays {
  readonly #line: Line;
  readonly #reader: ReplayReader;
  readonly #tables: readonly string[] | undefined;
  readonly #report: Report;

  constructor(
    line: Line,
    reader: ReplayReader,
    tables: readonly string[] | undefined,
    report: Report,
  ) {
    this.#line = line;
    this.#reader = reader;
    this.#tables = tables;
    this.#report = report;
  }

  /** Each commit of these positions that has a known state before it. */
  async *steps(from: number, through: number): AsyncGenerator<Step> {
    for (const range of this.#ranges()) {
      const [start, end] = [Math.max(range.from, from - 1), Math.min(range.to, through)];
      if (start >= end) continue;
      const { replay, backup } = await this.#open(range, start);
      try {
        for await (const { commit, ...when } of untilGap(this.#commits(range, backup, end))) {
          if (commit.position <= start) await replay.skip(commit);
          else {
            await replay.add(commit);
            yield { commit, ...when, replay };
            replay.settle();
          }
        }
      } finally {
        await replay.close();
      }
    }
  }

  /** The states before one commit and after another. They may be on two sides of a gap. The caller closes it. */
  async across(from: number, to: number): Promise<Replay> {
    const ranges = this.#ranges();
    const has = (range: Range, position: number): boolean =>
      range.from <= position && position <= range.to;
    const both = ranges.findLast((range) => has(range, from - 1) && has(range, to));
    if (both) return this.#rolled(both, from - 1, to);
    const [first, last] = [from - 1, to].map((position) =>
      ranges.findLast((range) => has(range, position)),
    );
    if (!first || !last) throw notAmong(from, to, ranges);
    const replay = await this.#rolled(first, from - 1, from - 1);
    try {
      replay.jumpTo(await this.#rolled(last, to, to));
      return replay;
    } catch (error) {
      await replay.close();
      throw error;
    }
  }

  /** The tables of the last state that the repository has. */
  async lastTables(): Promise<string[]> {
    const last = this.#ranges().at(-1);
    if (!last) return [];
    const position = Math.min(last.to, last.timeline.head);
    const replay = await this.#rolled(last, position, position);
    return replay.tables().finally(() => replay.close());
  }

  /** Oldest first. An ancestor counts up to the fork, and a live source takes the last one on to its head. */
  #ranges(): Range[] {
    const { history, timeline: own } = this.#line.archive as Archive;
    const { head, isLive } = this.#line;
    return history
      .lineOf(own)
      .reverse()
      .flatMap(({ timeline, shared }) =>
        timeline.promisedRanges().map(({ from, to }) => ({
          timeline,
          from: from.position,
          to:
            isLive && timeline === own && to.position === own.head
              ? head
              : Math.min(to.position, shared),
        })),
      )
      .filter(({ from, to }) => from <= to);
  }

  async #rolled(range: Range, earlier: number, later: number): Promise<Replay> {
    const { replay, backup } = await this.#open(range, earlier);
    try {
      for await (const { commit } of this.#commits(range, backup, later))
        await (commit.position <= earlier ? replay.skip(commit) : replay.add(commit));
      return replay;
    } catch (error) {
      await replay.close();
      throw error;
    }
  }

  /** On the last backup that is whole by a position. */
  async #open(
    { timeline }: Range,
    position: number,
  ): Promise<{ replay: Replay; backup: Manifest }> {
    const backup = timeline.backupsOf().findLast(({ end }) => end.position <= position) as Manifest;
    const copy = await copyInPlace((this.#line.archive as Archive).access, timeline, backup);
    return { replay: this.#reader.replay(copy, this.#tables), backup };
  }

  async *#commits(
    { timeline }: Range,
    { recoveryTime }: Manifest,
    through: number,
  ): AsyncGenerator<Omit<Step, "replay">> {
    const start = recoveryTime.position;
    for await (const { commits, time, updater } of this.#line.batchesAfter(
      timeline,
      recoveryTime,
      through,
    )) {
      let position = start;
      for (const commit of commits) {
        if (commit.position > through) break;
        position = commit.position;
        yield { commit, time, updater };
      }
      await this.#report({
        step: "forward-recovery",
        position,
        done: position - start,
        total: through - start,
        unit: "commits",
      });
    }
  }
}

function notAmong(from: number, to: number, ranges: readonly Range[]): StillOpenError {
  const shown = ranges
    .slice(-RANGES_SHOWN)
    .map((range) => `${range.from}${range.to > range.from ? ` to ${range.to}` : ""}`);
  const what = from === to ? `position ${from}` : `positions ${from} to ${to}`;
  return new StillOpenError(
    "OUT_OF_RANGE",
    `The change of ${what} needs the states at ${from - 1} and at ${to}, and those at hand are ${shown.join(", ") || "none"}.`,
    {
      hint: "log lists the commits that can be read.",
    },
  );
}
