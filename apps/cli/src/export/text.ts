import type { Entry } from "@stillopen/store";
import { formatRecord } from "../json-lines/record.js";
import { printable } from "../output/printable.js";

const CHUNK_LENGTH = 2 ** 18;

/** JSON Lines in chunks of whole lines. `onChunk` is told how many records there have been. */
export async function* textOfRecords(
  records: AsyncIterable<Entry>,
  forTerminal: boolean,
  onChunk: (records: number) => void,
): AsyncGenerator<string> {
  let [chunk, count] = ["", 0];
  for await (const record of records) {
    const line = formatRecord(record);
    chunk += `${forTerminal ? printable(line) : line}\n`;
    count++;
    if (chunk.length < CHUNK_LENGTH) continue;
    onChunk(count);
    yield chunk;
    chunk = "";
  }
  onChunk(count);
  yield chunk;
}
