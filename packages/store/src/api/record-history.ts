import {
  type Batch,
  changesIn,
  type DataSetState,
  dataSetOf,
  ID_BYTES,
  wholeImage,
} from "@stillopen/core/internal";
import { encodeKey, type Key } from "../encoding/keys.js";
import { decodeValue } from "../encoding/values.js";

export interface RecordChange {
  readonly position: number;
  readonly time: number;
  readonly updater: string;
  /** "drop" and "load" are of the whole data set, and say nothing of the record's values. */
  readonly action: "put" | "delete" | "drop" | "load";
  readonly before?: unknown;
  readonly after?: unknown;
}

/** One record's changes in a stretch of log. `known` names the data sets that were created before it. */
export async function* changesTo(
  name: string,
  key: Key,
  known: readonly DataSetState[],
  batches: AsyncIterable<Batch>,
): AsyncGenerator<RecordChange> {
  const wanted = encodeKey(0, key).subarray(ID_BYTES);
  const ids = new Set(known.flatMap((dataSet) => (dataSet.name === name ? [dataSet.id] : [])));
  const decode = (image: unknown): unknown =>
    image instanceof Uint8Array ? decodeValue(image) : undefined;
  for await (const { commits, time, updater } of batches) {
    for (const commit of commits) {
      const { position, events, tallies } = commit;
      const at = { position, time, updater };
      // A load also drops what it replaces, which needs no line of its own.
      const event = events.at(-1);
      if (event && "dataSet" in event && "name" in event && event.name === name)
        ids.add(event.dataSet);
      if ((event?.type === "load" || event?.type === "drop") && ids.has(event.dataSet))
        yield { ...at, action: event.type };
      if (!tallies.some(({ dataSet }) => ids.has(dataSet))) continue;
      for await (const parts of changesIn([commit])) {
        for (const change of parts.flatMap(({ changes }) => changes)) {
          if (wanted.compare(change.key, ID_BYTES) !== 0 || !ids.has(dataSetOf(change.key)))
            continue;
          yield {
            ...at,
            action: change.after ? "put" : "delete",
            before: decode(change.before),
            after: decode(wholeImage(change.after)),
          };
        }
      }
    }
  }
}
