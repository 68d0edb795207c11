import type { Entry } from "@stillopen/store";
import { formatRecord } from "../json-lines/record.js";
import { printable } from "../output/printable.js";

const CHUNK_LENGTH = 2 ** 18;

/** JSON Lines in chunks of whole lines. `onChunk` is told how many records there have been. */
export async function* textOfRecords(
  records: AsyncIterable<Entry>,
  onChunk: (records: number) => void,
): AsyncGenerator<string> {
  let [chunk, count] = ["", 0];
  for await (const record of records) {
    // A pipe or a file may end on a terminal too.
    chunk += `${printable(formatRecord(record))}\n`;
    count++;
    if (chunk.length < CHUNK_LENGTH) continue;
    onChunk(count);
    yield chunk;
    chunk = "";
  }
  onChunk(count);
  yield chunk;
}
