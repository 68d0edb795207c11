// Keeps the copies of folders and databases at matching points, so that every row of a standby has its file.
import { inOrder, isStillOpenError } from "@stillopen/core/internal";
import {
  isFolder,
  KnownMatches,
  listFurtherBack,
  type MatchingPoint,
  MOST_LOST_MS,
  type Part,
  pair,
  spanAfter,
} from "../restore/matching-points.js";
import type { ConvoyMember } from "./convoy-member.js";

const TOO_OLD = "The last point at which the rows and the files match is much older.";

type Points = ReadonlyMap<ConvoyMember, MatchingPoint>;

interface Choice {
  readonly points: Points;
  readonly isUnmatched: boolean;
}

/**
 * Each member looks for its own source's news, and then asks for a step. A step takes all to the latest points
 * that match: first the folders get their new files, then the databases move, and then the old files go.
 */
export class Convoy {
  readonly members = new Set<ConvoyMember>();
  readonly #known = new KnownMatches();
  readonly #inOrder = inOrder();
  /** The step that has yet to begin, which serves all who ask meanwhile. */
  #next: Promise<void> | undefined;
  /** Whether the last step found no match to keep. */
  #isUnmatched = false;

  /** Whether there is a folder and another source. It waits until each member has found out which it is. */
  async isNeeded(): Promise<boolean> {
    const members = [...this.members];
    for (const { introduced } of members) await introduced;
    return members.some((each) => each.isFolder) && members.some((each) => !each.isFolder);
  }

  /** Throws what has stopped all. A failure of one member's move is left with that member. */
  step(): Promise<void> {
    this.#next ??= this.#inOrder(async () => {
      this.#next = undefined;
      await this.#move(await this.#choose());
    });
    return this.#next;
  }

  async #choose(): Promise<Points> {
    const members = [...this.members];
    await Promise.all(members.map((each) => each.surveyed(false)));
    let { points, isUnmatched } = await this.#match(members);
    // Members look at different times, so one may only have yet to see its half of a match.
    if (isUnmatched && !this.#isUnmatched) {
      await Promise.all(members.map((each) => each.surveyed(true)));
      ({ points, isUnmatched } = await this.#match(members));
    }
    this.#isUnmatched = isUnmatched;
    return points;
  }

  async #match(members: readonly ConvoyMember[]): Promise<Choice> {
    const parts = new Map<Part, ConvoyMember>();
    for (const member of members) if (member.part) parts.set(member.part, member);
    const choice = (pointOf: (part: Part) => MatchingPoint, isUnmatched: boolean): Choice => ({
      points: new Map([...parts].map(([part, member]) => [member, pointOf(part)])),
      isUnmatched,
    });
    const giveUp = (why: string): Choice => {
      const warnings = [`It follows its latest point, so a row may lack its file. ${why}`];
      return choice(() => ({ position: undefined, warnings }), true);
    };
    try {
      await listFurtherBack([...parts.keys()]);
      const paired = await pair([...parts.keys()], undefined, this.#known);
      for (const [part, { position, time = Infinity }] of paired) {
        if (position === undefined || part.timeline.end.time - time <= MOST_LOST_MS) continue;
        if ((await spanAfter(part, position)) > MOST_LOST_MS) return giveUp(TOO_OLD);
      }
      return choice(
        (part) => paired.get(part) ?? { position: undefined, warnings: [] },
        [...paired].some(([part, { position }]) => isFolder(part) && position === undefined),
      );
    } catch (error) {
      if (!isStillOpenError(error, "DAMAGED", "RETIRED")) throw error;
      return giveUp(error.message);
    }
  }

  async #move(points: Points): Promise<void> {
    const paired: ConvoyMember[] = [];
    for (const [member, point] of points) {
      // One that matches nothing keeps nobody waiting. Its own caller waits for it.
      if (point.position === undefined) void member.moveTo(point);
      else paired.push(member);
    }
    const move = async (member: ConvoyMember, meanwhile?: () => Promise<void>): Promise<void> => {
      const failure = await member.moveTo(points.get(member) as MatchingPoint, meanwhile);
      // At a stop or in an outage the old files have to stay. Any other failure takes only its own source out of the convoy.
      const isEnding = failure !== undefined && paired.every(({ signal }) => signal.aborted);
      if (isEnding || isStillOpenError(failure, "UNAVAILABLE")) throw failure;
    };
    const moveFrom = async ([folder, ...rest]: ConvoyMember[]): Promise<void> => {
      if (!folder) {
        const moves = paired.filter((each) => !each.isFolder).map((each) => move(each));
        await Promise.allSettled(moves);
        return void (await Promise.all(moves));
      }
      let others: Promise<void> | undefined;
      const moveOthers = (): Promise<void> => (others ??= moveFrom(rest));
      await move(folder, moveOthers);
      await moveOthers();
    };
    await moveFrom(paired.filter((each) => each.isFolder));
  }
}
