import type { DataSetState, StillOpenError } from "@stillopen/core";
import type { Vault } from "@stillopen/objects";
import type { LogObject } from "./log-object.js";
import type { LogReceipt, Manifest, Publication } from "./manifest.js";
import { type Removal, removalsOf } from "./removal-record.js";
import type { Timeline } from "./timeline.js";

export interface Unreadable extends Publication {
  readonly error: StillOpenError;
}

/** What is there besides the backups and log that count. */
export interface Leftovers {
  /** The final removal records. */
  readonly removals: readonly Removal[];
  /** The backups that those name. */
  readonly abandoned: ReadonlySet<string>;
  /** Backups whose manifests do not count, since the rest of their group was not published. */
  readonly awaitingGroup?: ReadonlySet<string>;
  /** Backups whose manifests do not count, since a prune with no room had taken their control records first. */
  readonly withoutControl?: ReadonlySet<string>;
  /** Every manifest that was listed, whether or not it counts. */
  readonly publications: readonly Publication[];
  readonly logReceipts: readonly LogReceipt[];
  /** Log objects that are there, and have been taken back. */
  readonly withdrawn: readonly LogObject[];
  /** Named like manifests, removal records or log receipts, and passed over since they do not open. */
  readonly unopened: readonly string[];
}

/** All that a repository holds, as of one listing. */
export class History {
  /** Oldest first. */
  readonly timelines: readonly Timeline[];
  /** What may be built on: the same, without the backups that a prune may yet take back. */
  readonly firm: readonly Timeline[];
  /** Manifests that are damaged or lost. One of them need not spoil the other backups. */
  readonly unreadable: readonly Unreadable[];
  /** Every log object that was listed, whether or not it counts. */
  readonly listedLog: readonly LogObject[];
  readonly leftovers: Leftovers;
  readonly #byId: ReadonlyMap<string, Timeline>;
  #current: readonly Timeline[] | undefined;

  constructor(
    timelines: readonly Timeline[],
    firm: readonly Timeline[],
    unreadable: readonly Unreadable[],
    listedLog: readonly LogObject[],
    leftovers: Leftovers,
  ) {
    // By epoch first, since a clock may have been wrong.
    const firstOf = ({ backups }: Timeline): Manifest => backups[0] as Manifest;
    this.timelines = timelines.toSorted(
      (a, b) => firstOf(a).epoch - firstOf(b).epoch || firstOf(a).startedAt - firstOf(b).startedAt,
    );
    this.#byId = new Map(timelines.map((timeline) => [timeline.id, timeline]));
    this.firm = firm;
    this.unreadable = unreadable;
    this.listedLog = listedLog;
    this.leftovers = leftovers;
  }

  /** Whether only the later part of some timeline's log was listed. */
  get isPartial(): boolean {
    return this.timelines.some(({ listedAfter }) => listedAfter > 0);
  }

  /** A sentence for each manifest and removal record that does not open. */
  problemsOf({ objects }: Vault): string[] {
    return [
      ...this.unreadable.map(({ error }) => error.message),
      ...this.leftovers.unopened.map(
        (name) =>
          `Object ${objects.describe(name)} is named like one of ours, but is damaged or was made without the key. It is passed over, and can be deleted.`,
      ),
    ];
  }

  find(id: string): Timeline | undefined {
    return this.#byId.get(id);
  }

  /** The timeline of the source that knows itself by this id. After a forked copy, the newest. */
  findBySource(id: string): Timeline | undefined {
    return this.timelines.findLast(({ latest }) => latest.source === id);
  }

  /** The highest term that a timeline's log or removal records show, or 0. */
  highestTermOf(id: string): number {
    const { removals, withdrawn } = this.leftovers;
    return [removalsOf("earlier-terms", removals), this.find(id)?.log ?? [], withdrawn]
      .flat()
      .reduce(
        (highest, { timeline, term = 0 }) => (timeline === id ? Math.max(highest, term) : highest),
        0,
      );
  }

  get backups(): Manifest[] {
    return this.timelines.flatMap(({ backups }) => backups);
  }

  /** The names of the sources. There are several only if they were backed up together. */
  get members(): string[] {
    return [...new Set(this.timelines.map(({ latest }) => latest.member))];
  }

  /** The timelines that no other has replaced as they now stand. Two of one source are a conflict. */
  get current(): readonly Timeline[] {
    this.#current ??= this.timelines.filter((each) => this.#replacing(each).length === 0);
    return this.#current;
  }

  /** When a timeline was last replaced, if only by restored sources that presumed its own to have stopped. */
  passedOverAt(timeline: Timeline): number | undefined {
    const others = this.#replacing(timeline);
    if (others.length === 0 || others.some(({ standing }) => !standing.presumes)) return undefined;
    return Math.max(...others.map(({ backups }) => (backups[0] as Manifest).startedAt));
  }

  #replacing({ id, head, standing }: Timeline): Timeline[] {
    return this.timelines.filter((other) => {
      const { epoch, replaces } = other.standing;
      return epoch > standing.epoch && (replaces[id] ?? -1) >= head;
    });
  }

  currentOf(member: string): Timeline[] {
    return this.current.filter(({ latest }) => latest.member === member);
  }

  /** How far each of a source's timelines has come. */
  headsOf(member: string): Record<string, number> {
    return Object.fromEntries(
      this.timelines.flatMap(({ id, head, latest }) =>
        latest.member === member ? [[id, head]] : [],
      ),
    );
  }

  /** The data sets that the backups of a timeline and of its ancestors know by name. */
  dataSetsOf(timeline: Timeline): DataSetState[] {
    return this.lineOf(timeline).flatMap(({ timeline: { backups }, shared }) =>
      backups.flatMap(({ dataSets }) => dataSets).filter(({ id }) => id <= shared),
    );
  }

  /** A timeline and those of its ancestors that are here, each with the last position that it shares. */
  lineOf(timeline: Timeline): { timeline: Timeline; shared: number }[] {
    const line = [{ timeline, shared: Number.POSITIVE_INFINITY }];
    let shared = Number.POSITIVE_INFINITY;
    for (const fork of timeline.standing.ancestry.ancestors) {
      shared = Math.min(shared, fork.position);
      const ancestor = this.find(fork.timeline);
      if (ancestor) line.push({ timeline: ancestor, shared });
    }
    return line;
  }
}
