import { otherFormat } from "./diagnose.js";
import { LineGauge } from "./line-gauge.js";

/** No line shorter than this can strain the heap, so most are never measured. */
const MEASURED_FROM_BYTES = 2 ** 19;
const LF = 0x0a;

/** Splits bytes at each LF. The lines come in groups, since waiting for each would be slow. */
export async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer[]> {
  const unended = new UnendedLine();
  for await (const chunk of chunks) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(LF); end >= 0; end = chunk.indexOf(LF, start)) {
      const rest = chunk.subarray(start, end);
      lines.push(unended.bytes > 0 ? unended.end(rest) : rest);
      start = end + 1;
    }
    yield lines;
    unended.add(chunk.subarray(start));
  }
  if (unended.bytes > 0) yield [unended.end(Buffer.alloc(0))];
}

/** A line that runs over several chunks. It throws as soon as it is too much for a record. */
class UnendedLine {
  bytes = 0;
  #parts: Buffer[] = [];
  #gauge: LineGauge | undefined;

  add(part: Buffer): void {
    if (part.length === 0) return;
    this.#parts.push(part);
    this.bytes += part.length;
    if (this.bytes < MEASURED_FROM_BYTES) return;
    const unmeasured = this.#gauge ? part : Buffer.concat(this.#parts);
    this.#gauge ??= new LineGauge();
    const problem = this.#gauge.add(unmeasured);
    if (!problem) return;
    throw otherFormat(Buffer.concat(this.#parts, 10_000).toString().trimStart()) ?? problem;
  }

  end(last: Buffer): Buffer {
    this.add(last);
    const line = Buffer.concat(this.#parts);
    [this.#parts, this.bytes, this.#gauge] = [[], 0, undefined];
    return line;
  }
}
