import { isStillOpenError, type PatternMatch, StillOpenError } from "@stillopen/core";
import { forEachSource, type Outcomes } from "../each-source.js";
import type { Repository } from "../repository/repository.js";
import { type GivenAlone, type GivenPattern, nameTaken } from "../sources/given.js";
import { type OpenSource, openSource } from "../sources/open-source.js";

const PARALLEL_BACKUPS = 4;
/** All of a group's sources are open at once. */
const MOST_IN_GROUP = 100;

export interface OpenMatch {
  readonly source: PatternMatch;
  readonly session: OpenSource;
  readonly name: string;
  readonly place: Repository;
}

/** What a backup's patterns match. One that is also among the `singles` is left out. */
export class Matches {
  readonly #patterns: readonly GivenPattern[];
  readonly #singles: readonly GivenAlone[];
  readonly #repository: Repository;

  constructor(
    patterns: readonly GivenPattern[],
    singles: readonly GivenAlone[],
    repository: Repository,
  ) {
    this.#patterns = patterns;
    this.#singles = singles;
    this.#repository = repository;
  }

  /**
   * Opens them for a group, unless there are too many. The caller closes each session and source. One that cannot
   * be opened is passed over, and fails when it is backed up on its own.
   */
  async openAll(): Promise<OpenMatch[]> {
    const opened: OpenMatch[] = [];
    try {
      const found = await this.#find();
      if (found.length > MOST_IN_GROUP) return [];
      await this.#visit(found, async (source, name, place) => {
        opened.push({ source, session: await openSource(source, "backup"), name, place });
        return "kept open";
      });
      return opened.sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      await closeAll(opened);
      if (isStillOpenError(error, "STORE_NOT_FOUND")) return [];
      throw error;
    }
  }

  /** Backs up each on its own, but for those that are `done`. */
  async backUpEach<Result>(
    done: ReadonlySet<string>,
    backUp: (source: PatternMatch, place: Repository) => Promise<Result>,
  ): Promise<Outcomes<Result>> {
    const results = new Map<string, Result>();
    const found = await this.#find();
    const { failures } = await this.#visit(found, async (source, name, place) => {
      if (!done.has(source.location)) results.set(name, await backUp(source, place));
    });
    const names = [...new Set(found.map(({ name }) => name))];
    return { results: names.flatMap((name) => results.get(name) ?? []), failures };
  }

  async #find(): Promise<Found[]> {
    const found: Found[] = [];
    const isOnlySource = this.#patterns.length + this.#singles.length === 1;
    for (const { pattern, prefix } of this.#patterns) {
      const { folder, matches } = await pattern.scan();
      if (folder === undefined || (matches.size === 0 && isOnlySource)) {
        throw new StillOpenError("STORE_NOT_FOUND", `Nothing matches ${pattern.location}.`, {
          hint: "Check the path. Only * and ** stand for other characters.",
        });
      }
      for (const match of [...matches.keys()].sort())
        found.push({ pattern, match, folder, name: prefix + match });
    }
    return found;
  }

  #visit(
    found: readonly Found[],
    work: (
      source: PatternMatch,
      name: string,
      place: Repository,
    ) => Promise<"kept open" | undefined>,
  ): Promise<Outcomes<void>> {
    const names = new Set(this.#singles.map(({ name }) => name));
    const locations = new Set(this.#singles.map(({ source }) => source.location));
    return forEachSource(
      found,
      PARALLEL_BACKUPS,
      ({ name }) => name,
      async ({ pattern, match, folder, name }) => {
        const source = await pattern.open(match);
        let outcome: "kept open" | undefined;
        try {
          if (locations.has(source.location)) return;
          if (names.has(name)) throw nameTaken(name);
          locations.add(source.location);
          names.add(name);
          const wanted = { name, match: { folder, pattern: pattern.location } };
          outcome = await work(source, name, this.#repository.handleFor(wanted));
        } finally {
          if (!outcome) await source.close();
        }
      },
    );
  }
}

interface Found {
  readonly pattern: GivenPattern["pattern"];
  readonly match: string;
  readonly folder: string;
  readonly name: string;
}

export async function closeAll(matches: readonly OpenMatch[]): Promise<void> {
  await Promise.all(
    matches.map(({ session, source }) => session.close().finally(() => source.close())),
  );
}
