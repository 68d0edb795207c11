import type { Key } from "../encoding/keys.js";
import type { DataSet } from "./data-set.js";
import type { Entry, ScanOptions } from "./scan.js";

/** Reads the store at one position, under its own writes. Good only until its callback returns. */
export interface Transaction {
  /** Undefined if there is no such record. */
  get<K extends Key, V, In>(dataSet: DataSet<K, V, In>, key: K): Promise<V | undefined>;
  /** Sees the writes that were made before the call. So do `keys` and `count`. */
  scan<K extends Key, V, In>(
    dataSet: DataSet<K, V, In>,
    range?: ScanOptions<K>,
  ): AsyncGenerator<Entry<K, V>>;
  keys<K extends Key, V, In>(dataSet: DataSet<K, V, In>, range?: ScanOptions<K>): AsyncGenerator<K>;
  count<K extends Key, V, In>(dataSet: DataSet<K, V, In>, range?: ScanOptions<K>): Promise<number>;
  put<K extends Key, V, In>(dataSet: DataSet<K, V, In>, key: NoInfer<K>, value: NoInfer<In>): void;
  delete<K extends Key, V, In>(dataSet: DataSet<K, V, In>, key: K): void;
}
