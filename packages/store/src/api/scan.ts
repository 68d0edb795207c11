import {
  checkOptions,
  flagSchema,
  type KeyRange,
  type StoredRecord,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { decodeKey, encodeBounds, type Key, type KeyBounds } from "../encoding/keys.js";
import { decodeValue } from "../encoding/values.js";

export interface ScanOptions<K extends Key = Key> extends KeyBounds<K> {
  /** The same records, last first. */
  readonly reverse?: boolean | undefined;
  readonly limit?: number | undefined;
}

export interface Entry<K extends Key = Key, V = unknown> {
  readonly key: K;
  readonly value: V;
}

export interface ScanPlan {
  readonly range: KeyRange;
  readonly reverse: boolean;
  readonly limit: number;
}

const scanEntries = {
  start: v.optional(v.unknown()),
  end: v.optional(v.unknown()),
  prefix: v.optional(v.union([v.string(), v.array(v.unknown())])),
  reverse: flagSchema,
  limit: v.optional(v.union([v.pipe(v.number(), v.integer(), v.minValue(0)), v.literal(Infinity)])),
};

export function planScan(dataSet: number, options: ScanOptions): ScanPlan {
  checkOptions("scan", scanEntries, options);
  const { reverse = false, limit = Number.POSITIVE_INFINITY } = options;
  return { range: encodeBounds(dataSet, options), reverse, limit };
}

export function entryOf<K extends Key, V>({ key, value }: StoredRecord): Entry<K, V> {
  return { key: decodeKey(key) as K, value: decodeValue(value) as V };
}
