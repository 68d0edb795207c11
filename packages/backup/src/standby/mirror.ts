import {
  type Fork,
  isStillOpenError,
  type Refresher,
  type RefresherContents,
  type RefreshStep,
  type RestoreTarget,
  type State,
  StillOpenError,
} from "@stillopen/core/internal";
import { type Report, reporterOf } from "../long-call.js";
import type { History } from "../repository/history.js";
import type { Access, Repository } from "../repository/repository.js";
import { ofSilenceBefore } from "../repository/silence.js";
import { chooseSource } from "../repository/sources.js";
import type { Timeline } from "../repository/timeline.js";
import { holdsNoBackup } from "../restore/first-deploy.js";
import type { Plan } from "../restore/plan.js";
import { notEmpty, planFor, type RestoreOptions, restoreInto } from "../restore/restore-into.js";
import { forkFrom, type Refreshed, type Restored } from "../restore/result.js";
import { advance } from "./advance.js";
import { rebuild } from "./rebuild.js";
import { commonPosition, type Route, routeBetween } from "./route.js";
import { Stage } from "./stage.js";

/** A timeline, and what the repository showed beside it. */
export interface Course {
  readonly access: Access;
  readonly history: History;
  readonly timeline: Timeline;
}

interface Reading {
  readonly access: Access;
  readonly plan: Plan;
}

/** For a target that moves together with others. */
export interface Move {
  /** By default, the point that the options name. */
  readonly position?: number | undefined;
  /** Whether the position is one of a matching pair. No point on the way to it is, so readers must see none. */
  readonly isMatched?: boolean;
  readonly beforeRemovals?: RefreshStep["beforeRemovals"];
}

type Standing = Pick<Refreshed, "position" | "time" | "fromTimeline" | "dataSets">;

/** One target, which is brought to one point after another. */
export class Mirror implements AsyncDisposable {
  /** Undefined until the target is known to be at a point of the repository. */
  standing: Standing | undefined;
  changedRecords = 0;
  /** Set if the target was absent. */
  restored: Restored | undefined;
  /** The data sets that are recovery-pending. */
  pending: State["dataSets"] = [];
  /** Whether the last `update` went through. */
  isUpToDate = false;
  /** Has `update` remove the target instead, where its kind allows that, since its source was deleted. */
  removes = false;
  wasRemoved = false;
  #repository: Repository;
  readonly #findTarget: () => Promise<RestoreTarget | undefined>;
  readonly #options: RestoreOptions;
  readonly #report: Report;
  #isChosen = false;
  #found: RestoreTarget | undefined;
  #problems: readonly string[] = [];
  /** The one that is under way. */
  #move: Move = {};
  #open: { readonly refresher: Refresher; contents: RefresherContents } | undefined;

  /** `findTarget` is asked until it gives one, since a target can depend on the kind of the first backup. */
  constructor(
    repository: Repository,
    findTarget: () => Promise<RestoreTarget | undefined>,
    options: RestoreOptions,
  ) {
    this.#repository = repository;
    this.#findTarget = findTarget;
    this.#options = options;
    this.#report = reporterOf(options);
  }

  get warnings(): string[] {
    const pending = this.pending.map(
      ({ name }) =>
        `Data set ${JSON.stringify(name)} was loaded without logging, and cannot be read until a backup has it.`,
    );
    return [...new Set([...this.#problems, ...(this.restored?.warnings ?? []), ...pending])];
  }

  /** Once it has a standing. */
  get result(): Refreshed {
    const { changedRecords, warnings } = this;
    return { outcome: "refreshed", ...(this.standing as Standing), changedRecords, warnings };
  }

  /** The point that the target has, while it is open. */
  get origin(): Fork | undefined {
    return this.#open?.contents.ancestry.ancestors[0];
  }

  /** Throws what `update` would refuse the target for, and changes nothing. */
  async check(): Promise<Reading | undefined> {
    const reading = await this.#read();
    if (reading && (await this.#openIfPresent())) this.#checkMayMove(reading.plan);
    return reading;
  }

  /** Brings the target to the point that the options name. Undefined where `ifBackedUp` has found no backup. */
  async update(move: Move = {}): Promise<Course | undefined> {
    this.isUpToDate = false;
    this.#move = move;
    const reading = await this.#read(move.position);
    if (reading) await (this.removes ? this.#remove(reading.plan) : this.#moveTo(reading));
    this.isUpToDate = true;
    if (!reading) return undefined;
    const { access, plan } = reading;
    this.#problems = [
      ...plan.history.problemsOf(access.vault),
      ...(await ofSilenceBefore(this.#repository.asOf, access, plan)),
    ];
    return courseOf(reading);
  }

  /** What `update` would follow. It does not touch the target. */
  async survey(): Promise<Course | undefined> {
    const reading = await this.#read();
    return reading && courseOf(reading);
  }

  async #read(position?: number): Promise<Reading | undefined> {
    const options = position === undefined ? this.#options : { ...this.#options, position };
    this.#found ??= await this.#findTarget();
    const target = this.#found;
    if (!target) return undefined;
    if (!target.openRefresher) {
      throw new StillOpenError(
        "UNSUPPORTED",
        `A target of kind "${target.kind}" cannot be refreshed or follow a repository.`,
        { hint: "Restore to a new location, or use replace (--replace). Nothing was changed." },
      );
    }
    const mayLack = options.ifBackedUp === true && !this.#isChosen;
    const repository = this.#isChosen
      ? this.#repository
      : await chooseSource(this.#repository, options, mayLack);
    if (mayLack && (await holdsNoBackup(repository, options.signal))) return undefined;
    // Sources that are added later must not make it unclear which one is meant.
    [this.#repository, this.#isChosen] = [repository, true];
    const access = await repository.require(options.signal);
    return { access, plan: await planFor(target, access, options) };
  }

  get #target(): RestoreTarget {
    return this.#found as RestoreTarget;
  }

  #remove(plan: Plan): Promise<void> {
    return this.#closingOnFailure(async () => {
      if (!(await this.#openIfPresent())) return;
      this.#checkMayMove(plan);
      const { refresher } = this.#opened;
      await refresher.remove?.();
      this.wasRemoved = refresher.remove !== undefined;
    });
  }

  #moveTo({ access, plan }: Reading): Promise<void> {
    return this.#closingOnFailure(async () => {
      if (!(await this.#openIfPresent())) return this.#restore(access, plan);
      this.#checkMayMove(plan);
      const { origin } = this;
      const from = Math.min(origin?.position ?? Infinity, plan.position);
      const isListed = plan.history.timelines.every(({ listedAfter }) => listedAfter <= from);
      const history = isListed ? plan.history : await access.history({ from });
      const timeline = history.find(plan.timeline.id) ?? plan.timeline;
      const course = { access, history, timeline };
      try {
        if (this.#mayAdvance(timeline, plan)) return await this.#advance(course, plan.position);
        const route = this.#route(course, plan);
        if (route) return await this.#rebuild(course, plan, route);
      } catch (error) {
        // The target may not be what it was noted to be, or the way there is damaged or has been pruned.
        if (!isStillOpenError(error, "DAMAGED", "RETIRED") || !this.#open) throw error;
        const isOfTarget = "dataSet" in error.details || "diverged" in error.details;
        const needsSameLog =
          this.#mayAdvance(timeline, plan) &&
          plan.backup.recoveryTime.position <= (this.origin as Fork).position;
        if (needsSameLog && !isOfTarget) throw error;
        return this.#rebuild(course, plan, undefined, true);
      }
      return this.#rebuild(course, plan, undefined);
    });
  }

  /** For a target that `update` has put on this timeline, whose log goes on from there. */
  advance(course: Course, through: number, move: Move = {}): Promise<void> {
    this.#move = move;
    return this.#closingOnFailure(() => this.#advance(course, through));
  }

  /**
   * Notes that the target has left its timeline only now, and not at its last commit. Otherwise the heartbeats
   * of a quiet source would count against promoting it, as signs that the source has lived on since. The same goes
   * for the commits that it has `seen` and was held back from, given as the heads of timelines.
   */
  async renew(seen: Record<string, number> = {}): Promise<void> {
    const { origin } = this;
    if (!origin || this.removes) return;
    const { ancestry, time, dataSets, hasOwnChanges, differing } = this.#opened.contents;
    if (hasOwnChanges || differing) return;
    await this.#opened.refresher.commit({
      state: {
        point: { position: origin.position, time, stamp: origin.stamp ?? origin.timeline },
        dataSets,
      },
      ancestry: {
        seen: { ...ancestry.seen, ...seen },
        ancestors: ancestry.ancestors.with(0, { ...origin, time: Date.now() }),
      },
      rewinds: false,
      async *changes() {},
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    await open?.refresher.close();
  }

  /** An outage of the repository is no reason to read the whole target again. */
  async #closingOnFailure(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!isStillOpenError(error, "UNAVAILABLE"))
        await this[Symbol.asyncDispose]().catch(() => {});
      throw error;
    }
  }

  async #openIfPresent(): Promise<boolean> {
    if (this.#open) return true;
    const found = await this.#target.inspect();
    if (found === "occupied") throw await notEmpty(this.#target);
    if (found === "absent") return false;
    const { signal, follow } = this.#options;
    const refresher = (await this.#target.openRefresher?.({ signal, follow })) as Refresher;
    this.#open = { refresher, contents: refresher.contents };
    return true;
  }

  get #opened(): { readonly refresher: Refresher; contents: RefresherContents } {
    if (this.#open) return this.#open;
    throw new StillOpenError("CLOSED", `${this.#target.location} is no longer being refreshed.`);
  }

  async #restore(access: Access, plan: Plan): Promise<void> {
    const { state, result } = await restoreInto(this.#target, access, plan, this.#options);
    this.restored = result;
    this.#arriveAt(plan.timeline.id, state);
    this.#announce(state.dataSets.reduce((sum, { count }) => sum + count, 0));
    if (this.#options.follow && (await this.#openIfPresent())) this.#checkMayMove(plan);
  }

  /** Leave to discard holds for what was there at the start, and not for what is written later. */
  #checkMayMove({ history, timeline }: Plan): void {
    if (this.#options.discardChanges && !this.standing) return;
    const { location } = this.#target;
    const hint =
      "Nothing was changed. To lose what only the target has, use discardChanges (--discard-changes). To keep it, restore somewhere else.";
    const { origin } = this;
    if (!origin || this.#opened.contents.hasOwnChanges) {
      const what = origin
        ? "has changes of its own since it was restored"
        : "was not made by a restore, so all that it holds is its own";
      throw new StillOpenError("NOT_EMPTY", `${location} ${what}.`, { hint });
    }
    const foreign = (what: string): Error =>
      new StillOpenError("FOREIGN_HISTORY", `${location} ${what}.`, { hint });
    if (origin.partial) throw foreign("was restored with only some data sets");
    const own = history.find(origin.timeline);
    const isKin = own
      ? own.latest.member === timeline.latest.member
      : timeline.standing.ancestry.ancestors.some((fork) => fork.timeline === origin.timeline);
    if (!isKin) throw foreign("was restored from a history that this repository does not have");
    const wasTakenBack = history.leftovers.withdrawn.some(
      (each) => each.timeline === origin.timeline && each.end.position >= origin.position,
    );
    if (own && own.head < origin.position && !wasTakenBack) {
      throw foreign(
        `is at position ${origin.position}, and the repository has its timeline only up to ${own.head}`,
      );
    }
  }

  #mayAdvance(timeline: Timeline, { position, backup }: Plan): boolean {
    const { origin } = this;
    const { differing, hasOwnChanges, dataSets } = this.#opened.contents;
    if (origin?.timeline !== timeline.id || origin.partial || differing || hasOwnChanges)
      return false;
    const isMended = dataSets.some(
      ({ id, pending }) => pending && backup.dataSets.some((its) => its.id === id && !its.pending),
    );
    return (
      !isMended &&
      !hasDiverged(origin, timeline) &&
      origin.position <= position &&
      timeline.hasLog(origin.position, position)
    );
  }

  async #advance(course: Course, through: number): Promise<void> {
    const { refresher, contents } = this.#opened;
    const { position, stamp } = this.origin as Fork;
    const { time, dataSets } = contents;
    this.#arriveAt(course.timeline.id, { point: { position, time, stamp: "" }, dataSets });
    await advance({
      ...course,
      target: refresher,
      from: { position, time, stamp },
      dataSets,
      through,
      inOneStep: this.#move.isMatched === true,
      report: this.#report,
      commit: (stage, state) => this.#commit(course, stage, state, false),
    });
  }

  #route({ access, history, timeline }: Course, plan: Plan): Route | undefined {
    const { origin } = this;
    const { differing, hasOwnChanges } = this.#opened.contents;
    if (!origin || origin.partial || differing === "unknown" || (hasOwnChanges && !differing))
      return undefined;
    const route = hasDiverged(origin, timeline)
      ? undefined
      : routeBetween(access, history, plan, origin);
    if (!route || !differing) return route;
    return {
      ...route,
      async *suspects() {
        yield* differing;
        yield* route.suspects();
      },
    };
  }

  async #rebuild(
    course: Course,
    plan: Plan,
    route: Route | undefined,
    isInDoubt = false,
  ): Promise<void> {
    const { refresher: target, contents } = this.#opened;
    const { origin } = this;
    const common = origin ? commonPosition(course.history, plan, origin) : -1;
    // An id is the position that created its data set, so past the common one it can mean another.
    const known = contents.dataSets.filter(({ id, pending }) => id <= common && !pending);
    const present = contents.dataSets.map(({ id }) => id);
    await using stage = new Stage(target);
    const [{ access }, report] = [course, this.#report];
    const state = await rebuild({ access, plan, target, stage, route, known, present, report });
    const isBehind = origin?.position === common && !hasDiverged(origin, course.timeline);
    await this.#commit(course, stage, state, isInDoubt || contents.hasOwnChanges || !isBehind);
  }

  async #commit(
    { history, timeline }: Course,
    stage: Stage,
    state: State,
    rewinds: boolean,
  ): Promise<void> {
    const open = this.#opened;
    const { position, time, stamp } = state.point;
    const heads = { ...history.headsOf(timeline.standing.member), [timeline.id]: timeline.head };
    const ancestry = forkFrom(timeline.id, timeline.standing.ancestry, position, heads, { stamp });
    let changed = 0;
    async function* changes(): ReturnType<Stage["changesTo"]> {
      changed = 0;
      for await (const writes of stage.changesTo(state)) {
        changed += writes.length;
        yield writes;
      }
    }
    try {
      const { beforeRemovals } = this.#move;
      await open.refresher.commit({ state, ancestry, rewinds, changes, beforeRemovals });
    } catch (error) {
      // Only opening it again tells whether the step was made.
      await this[Symbol.asyncDispose]().catch(() => {});
      throw error;
    }
    open.contents = { ancestry, time, dataSets: state.dataSets, hasOwnChanges: false };
    this.#arriveAt(timeline.id, state);
    this.#announce(changed);
  }

  #arriveAt(fromTimeline: string, { point: { position, time }, dataSets }: State): void {
    const counts = dataSets.map(({ name, count }) => ({ name, count }));
    this.standing = { position, time, fromTimeline, dataSets: counts };
    this.pending = dataSets.filter(({ pending }) => pending);
  }

  #announce(changedRecords: number): void {
    const { position, time, fromTimeline } = this.standing as Standing;
    this.changedRecords += changedRecords;
    this.#options.onEvent?.({ type: "applied", position, time, fromTimeline, changedRecords });
  }
}

function courseOf({ access, plan: { history, timeline } }: Reading): Course {
  return { access, history, timeline };
}

/** Whether the target has a shipment that was taken back (invariant 7), as far as the timeline's end shows. */
function hasDiverged(origin: Fork, { id, end }: Timeline): boolean {
  const isAtEnd = origin.timeline === id && origin.position === end.position;
  return isAtEnd && origin.stamp !== undefined && origin.stamp !== end.stamp;
}
