import { type Source, StillOpenError } from "@stillopen/core";
import type { Wanted } from "../repository/placement.js";
import type { Repository } from "../repository/repository.js";
import { type GivenPattern, nameTaken } from "../sources/given.js";
import type { OpenSource } from "../sources/open-source.js";
import { Departures } from "./departures.js";
import type { GuardEvent } from "./events.js";
import { asOurs } from "./health.js";
import type { Member, MemberParts } from "./member.js";

/** All that a member has of its own. The rest it shares with the others. */
export interface Recruit extends Pick<MemberParts, "name" | "after" | "waits" | "open"> {
  readonly wanted: (session: OpenSource) => Wanted;
}

/** A source that was given by its own location. */
export interface Single extends Pick<Recruit, "name" | "waits" | "wanted"> {
  readonly source: Source;
}

export interface RosterParts {
  readonly singles: readonly Single[];
  readonly patterns: readonly GivenPattern[];
  readonly repository: Repository;
  readonly memberOf: (recruit: Recruit) => Member;
  readonly onGone: (name: string) => void;
  readonly tell: (event: GuardEvent) => void;
}

/** One pattern, and the members for what it matched when it was last scanned. */
interface Watch extends GivenPattern {
  readonly members: Map<string, { readonly file: string; readonly member: Member }>;
  readonly departures: Departures;
  folder: string | undefined;
  failure: StillOpenError | undefined;
}

/** Which sources a fleet has: those that were given by themselves, and what its patterns match now. */
export class Roster {
  readonly singles: readonly Member[];
  readonly #parts: RosterParts;
  readonly #watches: readonly Watch[];
  /** Who has each name and each location, since two patterns can match the same. */
  readonly #owners = new Map<string, Single | Watch>();
  #scanning: Promise<void> | undefined;
  #hasStoppedAdding = false;

  constructor(parts: RosterParts) {
    const { singles, patterns, repository, memberOf, tell } = parts;
    this.#parts = parts;
    for (const single of singles) {
      const { location } = single.source;
      if (this.#owners.has(`at ${location}`))
        throw new StillOpenError("INVALID_ARGUMENT", `One source was given twice: ${location}.`);
      this.#own(single, location, single.name);
    }
    this.singles = singles.map(({ source, ...rest }) =>
      memberOf({ ...rest, after: Promise.resolve(), open: async () => ({ source }) }),
    );
    this.#watches = patterns.map((given) => ({
      ...given,
      members: new Map(),
      departures: new Departures(repository, (source) => tell({ type: "removed", source })),
      folder: undefined,
      failure: undefined,
    }));
  }

  get members(): Member[] {
    const matches = this.#watches.flatMap(({ members }) => [...members.values()]);
    return [...this.singles, ...matches.map(({ member }) => member)];
  }

  get size(): number {
    return this.#watches.reduce((sum, { members }) => sum + members.size, this.singles.length);
  }

  /** The sources that went with their folder, or whose pattern cannot be scanned, each count with its error's code. */
  get unreachable(): [code: string, count: number][] {
    return this.#watches.flatMap(({ departures, folder, failure, members }) => {
      const lost: [string, number] = ["STORE_NOT_FOUND", departures.countLost(folder)];
      return failure ? [lost, [failure.code, members.size || 1]] : [lost];
    });
  }

  scan(): Promise<void> {
    this.#scanning ??= Promise.all(this.#watches.map((watch) => this.#scanOne(watch))).then(() => {
      this.#scanning = undefined;
    });
    return this.#scanning;
  }

  /** A scan that is under way may have begun before what the caller has seen. */
  async scanAfresh(): Promise<void> {
    await this.#scanning;
    await this.scan();
  }

  /** Later scans still notice what has gone. */
  stopAdding(): void {
    this.#hasStoppedAdding = true;
  }

  /** Begins to record the deletions that are due. */
  recordDueDeletions(signal: AbortSignal): void {
    for (const { departures, folder, failure } of this.#watches)
      if (!failure) void departures.record(folder, false, signal);
  }

  async recordAllDeletions(signal: AbortSignal): Promise<void> {
    for (const { departures, folder } of this.#watches)
      await departures.record(folder, true, signal);
  }

  /** For a source that the repository has as live: takes it for deleted if its pattern's folder no longer has it. */
  noteIfGone(name: string, folder: string | undefined): void {
    for (const watch of this.#watches) {
      const { pattern, prefix, members, departures } = watch;
      const match = name.slice(prefix.length);
      const isOurs =
        folder !== undefined &&
        folder === watch.folder &&
        name.startsWith(prefix) &&
        pattern.matches(match);
      if (isOurs && !members.has(match) && !this.#isOthers(`as ${name}`, watch))
        departures.add(name, { folder, pulse: undefined, work: Promise.resolve() });
    }
  }

  async #scanOne(watch: Watch): Promise<void> {
    const { pattern, members, departures, prefix } = watch;
    const { onGone, tell } = this.#parts;
    try {
      const { folder, matches } = await pattern.scan();
      for (const [match, { file, member }] of members) {
        if (matches.get(match) === file) continue;
        members.delete(match);
        onGone(member.name);
        const pulse = member.guard?.pulse?.pulse;
        const work = member.abandon();
        if (this.#owners.get(`as ${member.name}`) === watch)
          departures.add(member.name, { folder: watch.folder, pulse, work });
      }
      watch.folder = folder;
      for (const [match, file] of matches) {
        if (members.has(match) || this.#hasStoppedAdding) continue;
        const member = this.#memberFor(watch, match, departures.cancel(prefix + match));
        members.set(match, { file, member });
      }
      if (watch.failure) tell({ type: "recovered", task: "start" });
      watch.failure = undefined;
    } catch (error) {
      if (!watch.failure) tell({ type: "problem", task: "start", error: asOurs(error) });
      watch.failure = asOurs(error);
    }
  }

  #memberFor(watch: Watch, match: string, after: Promise<unknown>): Member {
    const { pattern, prefix, folder } = watch;
    const name = prefix + match;
    const open: Recruit["open"] = async () => {
      const source = await pattern.open(match);
      // It is protected as another source, for as long as that has it.
      if (this.#isOthers(`at ${source.location}`, watch))
        throw new StillOpenError("STORE_NOT_FOUND", `${source.location} was given twice.`);
      if (this.#isOthers(`as ${name}`, watch)) throw nameTaken(name);
      this.#own(watch, source.location, name);
      return { source, close: () => source.close() };
    };
    const wanted = { name, match: { folder, pattern: pattern.location } };
    return this.#parts.memberOf({ name, wanted: () => wanted, after, waits: true, open });
  }

  #own(owner: Single | Watch, location: string, name: string): void {
    this.#owners.set(`at ${location}`, owner).set(`as ${name}`, owner);
  }

  #isOthers(key: string, watch: Watch): boolean {
    return (this.#owners.get(key) ?? watch) !== watch;
  }
}
