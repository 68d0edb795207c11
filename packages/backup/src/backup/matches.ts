import { type PatternMatch, StillOpenError } from "@stillopen/core";
import { forEachSource, type Outcomes } from "../each-source.js";
import type { Repository } from "../repository/repository.js";
import { type GivenAlone, type GivenPattern, nameTaken } from "../sources/given.js";

const PARALLEL_BACKUPS = 4;

/** Backs up what patterns match now, each match on its own. One that is also among `singles` is left out. */
export async function backUpMatches<Result>(
  patterns: readonly GivenPattern[],
  singles: readonly GivenAlone[],
  repository: Repository,
  backUp: (source: PatternMatch, place: Repository) => Promise<Result>,
): Promise<Outcomes<Result>> {
  const found = [];
  for (const { pattern, prefix } of patterns) {
    const { folder, matches } = await pattern.scan();
    if (folder === undefined || (matches.size === 0 && patterns.length + singles.length === 1)) {
      throw new StillOpenError("STORE_NOT_FOUND", `Nothing matches ${pattern.location}.`, {
        hint: "Check the path. Only * and ** stand for other characters.",
      });
    }
    for (const match of [...matches.keys()].sort())
      found.push({ pattern, match, folder, name: prefix + match });
  }
  const names = new Set(singles.map(({ name }) => name));
  const locations = new Set(singles.map(({ source }) => source.location));
  const { results, failures } = await forEachSource(
    found,
    PARALLEL_BACKUPS,
    ({ name }) => name,
    async ({ pattern, match, folder, name }) => {
      const source = await pattern.open(match);
      try {
        if (locations.has(source.location)) return [];
        if (names.has(name)) throw nameTaken(name);
        locations.add(source.location);
        names.add(name);
        return [
          await backUp(
            source,
            repository.handleFor({ name, match: { folder, pattern: pattern.location } }),
          ),
        ];
      } finally {
        await source.close();
      }
    },
  );
  return { results: results.flat(), failures };
}
