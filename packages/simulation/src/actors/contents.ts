import type { Store, Transaction } from "@stillopen/store";
import type { Records } from "../model/records.js";
import { SECRET } from "../scene.js";

export const SETS = {
  main: `${SECRET}-main`,
  /** Is dropped, and its name used again. */
  passing: `${SECRET}-passing`,
  receipts: `${SECRET}-receipts`,
};

export type TextSet = Awaited<ReturnType<typeof dataSetOf>>;

export function dataSetOf(store: Store, name: string) {
  return store.dataSet<string, string>(name);
}

export const nameOf = (set: TextSet, key = ""): string => `${set.name}/${key}`;

export async function collect(
  set: TextSet,
  entries: AsyncIterable<{ key: string; value: string }>,
  into = new Map<string, string>(),
): Promise<Records> {
  for await (const { key, value } of entries) into.set(nameOf(set, key), value);
  return into;
}

/** Every record of a store that nobody else is changing, but for data sets that are pending. */
export async function contentsOf(store: Store): Promise<{ value: Records; position: number }> {
  const sets: TextSet[] = [];
  for (const { name, pending } of await store.listDataSets())
    if (!pending) sets.push(await dataSetOf(store, name));
  return store.transaction(async (tx: Transaction) => {
    const records = new Map<string, string>();
    for (const set of sets) await collect(set, tx.scan(set), records);
    return records;
  });
}
