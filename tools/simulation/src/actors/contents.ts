import type { Store, Transaction } from "@stillopen/store";
import type { Records } from "../model/records.js";
import { SECRET } from "../scene.js";
import { Violation } from "../violation.js";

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
  reverse = false,
): Promise<Records> {
  const records = new Map<string, string>();
  let last: string | undefined;
  for await (const { key, value } of entries) {
    if (last !== undefined && (reverse ? key >= last : key <= last))
      throw new Violation("serializability", `A scan of ${set.name} gave ${key} after ${last}.`);
    last = key;
    records.set(nameOf(set, key), value);
  }
  return records;
}

/** Every record of a store that nobody else is changing, but for data sets that are pending. */
export async function contentsOf(store: Store): Promise<{ value: Records; position: number }> {
  const sets: TextSet[] = [];
  for (const { name, pending } of await store.listDataSets())
    if (!pending) sets.push(await dataSetOf(store, name));
  return store.transaction(async (tx: Transaction) => {
    const records = new Map<string, string>();
    for (const set of sets)
      for (const [name, value] of await collect(set, tx.scan(set))) records.set(name, value);
    return records;
  });
}
