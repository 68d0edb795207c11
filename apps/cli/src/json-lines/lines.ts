import { LIMITS } from "@stillopen/store";
import prettyBytes from "pretty-bytes";
import { badInput } from "../failure.js";
import { FORMAT_HINT, otherFormat } from "./diagnose.js";

/** Room for the largest value, even with every byte escaped or every element typed. */
const MAX_LINE_BYTES = 10 * LIMITS.valueBytes;
const LF = 0x0a;

/** Splits bytes at each LF. The lines come in groups, since waiting for each would be slow. */
export async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer[]> {
  let unended: Buffer[] = [];
  let unendedBytes = 0;
  for await (const chunk of chunks) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(LF); end >= 0; end = chunk.indexOf(LF, start)) {
      const rest = chunk.subarray(start, end);
      lines.push(unended.length > 0 ? Buffer.concat([...unended, rest]) : rest);
      [unended, unendedBytes, start] = [[], 0, end + 1];
    }
    unended.push(chunk.subarray(start));
    unendedBytes += chunk.length - start;
    yield lines;
    if (unendedBytes > MAX_LINE_BYTES) throw tooLong(unended);
  }
  if (unendedBytes > 0) yield [Buffer.concat(unended)];
}

function tooLong(parts: readonly Buffer[]): Error {
  const start = Buffer.concat(parts, 10_000).toString().trimStart();
  const limit = prettyBytes(MAX_LINE_BYTES, { binary: true });
  return otherFormat(start) ?? badInput(`It is longer than ${limit}.`, FORMAT_HINT);
}
