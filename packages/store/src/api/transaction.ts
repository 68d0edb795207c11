import type { Key } from "../encoding/keys.js";
import type { DataSet } from "./data-set.js";
import type { Entry, ScanOptions } from "./scan.js";

/** Reads the store at one position, under its own writes. Good only until its callback returns. */
export interface Transaction {
  /** Undefined if there is no such record. */
  get<K extends Key, V>(dataSet: DataSet<K, V>, key: K): Promise<V | undefined>;
  /** Sees the writes that were made before the call. */
  scan<K extends Key, V>(
    dataSet: DataSet<K, V>,
    options?: ScanOptions<K>,
  ): AsyncGenerator<Entry<K, V>>;
  put<K extends Key, V>(dataSet: DataSet<K, V>, key: K, value: V): void;
  delete<K extends Key, V>(dataSet: DataSet<K, V>, key: K): void;
}
