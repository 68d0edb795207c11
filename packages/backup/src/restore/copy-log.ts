import {
  type Batch,
  type HeldCopy,
  type Point,
  StillOpenError,
  type SurvivingLogs,
} from "@stillopen/core";
import { starts } from "../backup/log-since.js";
import { readArchive } from "../repository/archive-reader.js";
import { chainLog, type LogHolder } from "../repository/log-chain.js";
import { lastMarkNamed } from "../repository/real-marks.js";
import type { Access } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import { type Goal, isLatest, noSuchMark, Search } from "./goal.js";
import { outOfRange } from "./out-of-range.js";

/** What a repository has of a copy's original. */
export interface Archived {
  readonly access: Access;
  readonly timeline: Timeline;
  readonly heads: Record<string, number>;
}

/** The log after a copy made under a hold: the original's or its own, and the archive where that adds any. */
export class CopyLog {
  readonly #copy: HeldCopy;
  readonly #logs: SurvivingLogs | undefined;
  readonly #archived: Archived | undefined;

  constructor(copy: HeldCopy, surviving: SurvivingLogs | undefined, archived?: Archived) {
    this.#copy = copy;
    this.#logs = surviving ?? copy.logs;
    this.#archived = archived;
    if (archived || this.#logs) return;
    throw new StillOpenError("INVALID_ARGUMENT", "The copy has no logs with it.", {
      hint: "Give the original's as survivingLogs (--surviving-logs), or a repository (--repository).",
    });
  }

  async *batches(): AsyncGenerator<Batch> {
    const [logs, { point }] = [this.#logs, this.#copy.state];
    const own: LogHolder | undefined = logs && ((after) => logs.log(after));
    const archive: LogHolder = (after) => this.#archiveAfter(after);
    const logsFirst = logs !== undefined && (await starts(logs.log(point)));
    yield* chainLog(point, Number.POSITIVE_INFINITY, logsFirst ? [own, archive] : [archive, own]);
  }

  /** Reads the log once without changing anything, so that a goal out of reach leaves the copy as it was. */
  async find(goal: Goal): Promise<number> {
    const { state, floor, heldAt, timeline: id } = this.#copy;
    const from = state.point;
    const search = new Search(from);
    const startedAt = Date.now();
    await search.through(this.batches(), goal);
    let { end } = search;
    const found = search.found ?? (await this.#markBeforeLog(goal));
    if (isLatest(goal) && end.position < heldAt) {
      throw new StillOpenError(
        "OUT_OF_RANGE",
        `The log ends at position ${end.position}, and the hold began at ${heldAt}.`,
        {
          hint: "Give the original's logs, or back it up first. To stop there, give that position.",
        },
      );
    }
    const live = this.#logs !== undefined && this.#logs !== this.#copy.logs;
    const archivedUntil = this.#archived?.timeline.promisedRanges().at(-1)?.until ?? 0;
    const until = Math.max(end.time, live ? startedAt : archivedUntil);
    const position = found ?? end.position;
    const reached =
      found !== undefined || (goal.position === undefined && (goal.time ?? 0) <= until);
    if (reached && position >= floor && (goal.time ?? from.time) >= from.time) return position;
    // A search for a goal that is too early stops at once, and has not seen how far the log goes.
    if (found !== undefined) {
      const rest = new Search(from);
      await rest.through(this.batches(), {}).catch(() => {});
      end = rest.end;
    }
    const wanted = goal.time === undefined ? { position: goal.position ?? position } : goal;
    throw outOfRange({ id }, wanted, [
      { from: { ...from, position: floor }, to: end, until: Math.max(until, end.time) },
    ]);
  }

  /** A mark that was made just before the hold is in the copy, and so not in the log after it. */
  async #markBeforeLog({ mark }: Goal): Promise<number | undefined> {
    if (mark === undefined) return undefined;
    const archived = this.#archived;

    const start = this.#copy.state.point.position;
    const hit = archived && (await lastMarkNamed(archived.access, archived.timeline, mark, start));
    if (hit) return hit.position;
    throw noSuchMark(mark, `The log has none after position ${start}, where the copy stands.`);
  }

  async *#archiveAfter(point: Point): AsyncGenerator<Batch> {
    if (!this.#archived) return;
    const { access, timeline } = this.#archived;
    const reached = Math.min(timeline.cover(point.position, timeline.head).reached, timeline.head);
    const lost = timeline
      .holes()
      .some(({ after, through }) => after <= reached && reached < through);
    yield* readArchive(access, timeline, point, lost ? timeline.head : reached);
    if (reached === timeline.head) return;
    throw new StillOpenError(
      "RETIRED",
      `The repository has no log after position ${reached}, though it has later backups.`,
      { hint: "Recover to that position, give the original's logs, or restore a backup instead." },
    );
  }
}
