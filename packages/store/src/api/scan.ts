import { setImmediate } from "node:timers/promises";
import {
  checkOptions,
  flagSchema,
  type KeyRange,
  refusePromise,
  type StoredRecord,
  successorOf,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { decodeKey, encodeBounds, type Key, type KeyBounds } from "../encoding/keys.js";
import { decodeValue } from "../encoding/values.js";
import { type OwnWritesIn, RangeReader, type ScanPlan } from "../updater/range-reader.js";
import type { View } from "../updater/view.js";

export interface ScanOptions<K extends Key = Key> extends KeyBounds<K> {
  /** The same records, last first. */
  readonly reverse?: boolean | undefined;
  readonly limit?: number | undefined;
}

export interface Entry<K extends Key = Key, V = unknown> {
  readonly key: K;
  readonly value: V;
}

/** Local reads need no I/O wait, so a long walk would otherwise keep timers and commits waiting. */
const YIELD_AFTER_MS = 4;

const scanEntries = {
  start: v.optional(v.unknown()),
  end: v.optional(v.unknown()),
  prefix: v.optional(v.union([v.string(), v.array(v.unknown()), v.instance(Uint8Array)])),
  reverse: flagSchema,
  limit: v.optional(v.union([v.pipe(v.number(), v.integer(), v.minValue(0)), v.literal(Infinity)])),
};

export function planScan(dataSet: number, options: ScanOptions, call = "scan"): ScanPlan {
  refusePromise("The range", options);
  checkOptions(call, scanEntries, options);
  const { reverse = false, limit = Number.POSITIVE_INFINITY } = options;
  return { range: encodeBounds(dataSet, options), reverse, limit };
}

/** The part of a plan's range that has been gone through once a record is reached. */
export function rangeThrough({ range, reverse }: ScanPlan, key: Uint8Array): KeyRange {
  return reverse ? { start: key, end: range.end } : { start: range.start, end: successorOf(key) };
}

/**
 * Goes through a plan's records without decoding them, and waits for `visit` where that gives a promise.
 * Returns how many there were, and the part of the range on which that depends.
 */
export async function walk(
  view: View,
  plan: ScanPlan,
  own?: OwnWritesIn,
  visit?: (record: StoredRecord) => Promise<void> | undefined,
): Promise<{ count: number; range: KeyRange }> {
  if (plan.limit === 0) return { count: 0, range: { ...plan.range, end: plan.range.start } };
  let count = 0;
  let yieldedAt = performance.now();
  for (const reader = new RangeReader(view, plan, own); !reader.done; ) {
    for (const record of await reader.next()) {
      const visiting = visit?.(record);
      if (visiting) await visiting;
      if (++count >= plan.limit) return { count, range: rangeThrough(plan, record.key) };
    }
    if (performance.now() - yieldedAt < YIELD_AFTER_MS) continue;
    await setImmediate();
    yieldedAt = performance.now();
  }
  return { count, range: plan.range };
}

export function keyOf<K extends Key>({ key }: StoredRecord): K {
  return decodeKey(key) as K;
}

export function entryOf<K extends Key, V>({ key, value }: StoredRecord): Entry<K, V> {
  return { key: decodeKey(key) as K, value: decodeValue(value) as V };
}
