import { isDeepStrictEqual } from "node:util";
import type { Entry, Key, Store } from "@stillopen/store";
import type { Attempt, Witness } from "./witness.js";

const DIFFERENCES_SHOWN = 10;

export interface Target {
  /** What was asked for. The default is the last commit. */
  readonly time?: number | undefined;
  /** What the restore says that it reached. */
  readonly position: number;
}

export interface Match {
  readonly counts: Readonly<Record<string, number>>;
  /** The unanswered moves that turned out to have committed. */
  readonly landed: readonly Attempt[];
}

/**
 * Throws unless the store holds exactly what the witness expects. An unanswered move committed if
 * its entry is in `moves`: then both cities must show it, and it must account for a position.
 */
export async function compare(store: Store, witness: Witness, target: Target): Promise<Match> {
  const moves = await store.dataSet("moves", { create: false });
  const landed: Attempt[] = [];
  for (const attempt of witness.unanswered) {
    if ((await moves.get(attempt.id)) !== undefined) landed.push(attempt);
  }
  const { contents, position } = witness.expectedAt(target.time ?? Infinity, landed);

  const differences: string[] = [];
  if (target.position !== position) {
    differences.push(`the position is ${target.position}, not ${position}`);
  }
  for (const { name } of await store.listDataSets()) {
    if (!Object.hasOwn(contents, name)) differences.push(`extra data set ${name}`);
  }
  const counts: Record<string, number> = {};
  for (const [name, expected] of Object.entries(contents)) {
    const records = (await store.dataSet(name, { create: false })).scan();
    for await (const each of differencesIn(records, expected)) differences.push(`${name}: ${each}`);
    counts[name] = expected.size;
  }
  if (differences.length === 0) return { counts, landed };
  const heading = `The store differs from what was committed (differences: ${differences.length}).`;
  throw new Error([heading, ...differences.slice(0, DIFFERENCES_SHOWN)].join("\n  "));
}

async function* differencesIn(
  records: AsyncIterable<Entry>,
  expected: ReadonlyMap<Key, unknown>,
): AsyncGenerator<string> {
  const unseen = new Map(expected);
  const show = JSON.stringify;
  for await (const { key, value } of records) {
    const wanted = unseen.get(key);
    if (!unseen.delete(key)) yield `extra record ${show(key)}`;
    else if (!isDeepStrictEqual(value, wanted)) {
      yield `wrong record ${show(key)}: ${show(value)}, not ${show(wanted)}`;
    }
  }
  for (const key of unseen.keys()) yield `missing record ${show(key)}`;
}
