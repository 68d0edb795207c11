import { isStillOpenError } from "@stillopen/core";
import { GROUPS } from "../repository/groups.js";
import type { History } from "../repository/history.js";
import type { Manifest } from "../repository/manifest.js";
import type { Access, Repository } from "../repository/repository.js";
import { Needs } from "./needs.js";
import type { Match } from "./policy.js";
import type { Swept } from "./sweep.js";

/** A group stays whole as long as any of its sources keeps its backup in it, by a rule or as a parent. */
export class KeptGroups {
  readonly #repository: Repository;
  readonly #matchesIn: (history: History) => Match[];
  readonly #histories = new Map<string, Promise<History | undefined>>();

  /** `matchesIn` applies the rules to a source. */
  constructor(repository: Repository, matchesIn: (history: History) => Match[]) {
    this.#repository = repository.whole;
    this.#matchesIn = matchesIn;
  }

  /** The backups of this source that the other sources of its groups need it to keep. */
  async of(own: History, signal: AbortSignal | undefined): Promise<Match[]> {
    const names = new Set(own.backups.flatMap(({ together = [] }) => together));
    for (const name of own.members) names.delete(name);
    if (own.backups.every(({ together }) => !together)) return [];
    const others = await Promise.all([...names].map((name) => this.#historyOf(name, signal)));
    const histories = [own, ...others.flatMap((each) => each ?? [])];
    const kept = new Set<string | undefined>();
    const inKept = ({ backups }: History): Match[] =>
      backups.flatMap((each): Match[] =>
        each.together && kept.has(each.group) ? [[each, false]] : [],
      );
    for (let count = -1; count < kept.size; ) {
      count = kept.size;
      for (const history of histories)
        for (const { group } of needed(history, [...this.#matchesIn(history), ...inKept(history)]))
          kept.add(group);
    }
    return inKept(own);
  }

  #historyOf(name: string, signal: AbortSignal | undefined): Promise<History | undefined> {
    const read = ({ history }: Access): Promise<History> =>
      history({ from: Number.POSITIVE_INFINITY });
    const ifGone = (error: unknown): undefined => {
      if (!isStillOpenError(error, "OUT_OF_RANGE")) throw error;
    };
    const history =
      this.#histories.get(name) ?? this.#repository.source(name).require(signal).then(read, ifGone);
    this.#histories.set(name, history);
    return history;
  }
}

function needed(history: History, matches: readonly Match[]): Manifest[] {
  const needs = new Needs([]);
  needs.add({ history, unfinished: [] }, matches, () => false);
  return history.backups.filter(({ id }) => needs.backups.has(id));
}

/** A group's record matters only to a manifest with no receipt, so it goes once a prune has removed its backups. */
export async function forgetGroups({ top }: Access, results: readonly Swept[]): Promise<void> {
  const gone = new Set(
    results.flatMap(({ removed }) => removed.flatMap(({ group }) => group ?? [])),
  );
  if (gone.size > 0) await top.objects.delete([...gone].map((group) => GROUPS + group));
}
