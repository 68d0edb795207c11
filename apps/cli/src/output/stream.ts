// Output of any length, which is printed while it is being read.
import type { Outcome } from "../command.js";
import { failureOf } from "../failure.js";
import { ClosedPipe, standardOutput } from "./channel.js";
import { errorOf } from "./print.js";
import { printable } from "./printable.js";
import { tableOf } from "./table.js";

const CHUNK_LENGTH = 2 ** 18;
/** A table's columns are as wide as each stretch of this many rows needs. */
const TABLE_ROWS = 1000;

/** Nothing is printed of output that fails within its first chunk. Returns a failure that came later. */
async function print(
  texts: AsyncIterable<string>,
  signal: AbortSignal,
): Promise<Outcome["failure"]> {
  let [chunk, hasBegun] = ["", false];
  try {
    for await (const text of texts) {
      chunk += text;
      if (chunk.length < CHUNK_LENGTH) continue;
      const whole = chunk;
      [chunk, hasBegun] = ["", true];
      await standardOutput.write(whole, signal);
    }
  } catch (error) {
    if (!hasBegun || error instanceof ClosedPipe) throw error;
    standardOutput.post(chunk);
    return failureOf(error);
  }
  await standardOutput.write(chunk, signal);
  return undefined;
}

/** The lines have been made printable, or are meant to be exact. */
export async function printLines(
  lines: AsyncIterable<string>,
  signal: AbortSignal,
): Promise<Outcome> {
  async function* ended(): AsyncGenerator<string> {
    for await (const line of lines) yield `${line}\n`;
  }
  return { result: undefined, lines: [], failure: await print(ended(), signal) };
}

/** One JSON object, with the items under a name. `last` gives fields that are known only after them. */
export async function printJson(
  first: object,
  name: string,
  items: AsyncIterable<object | string>,
  signal: AbortSignal,
  last: () => object = () => ({}),
): Promise<Outcome> {
  async function* texts(): AsyncGenerator<string> {
    yield printable(JSON.stringify({ ...first, [name]: [] }).slice(0, -"]}".length));
    let comma = "";
    for await (const item of items) {
      yield comma + printable(JSON.stringify(item));
      comma = ",";
    }
  }
  const failure = await print(texts(), signal);
  const fields = JSON.stringify({ ...last(), ...(failure && { error: errorOf(failure) }) }).slice(
    1,
  );
  await standardOutput.write(`]${fields === "}" ? "" : ","}${printable(fields)}\n`);
  return { result: undefined, lines: [], failure };
}

export interface TableRow {
  /** Rows under one title and one head make one table. */
  readonly title?: string;
  readonly head: string[];
  readonly cells: string[];
}

export async function* tablesOf(rows: AsyncIterable<TableRow>): AsyncGenerator<string> {
  let first: TableRow | undefined;
  let waiting: string[][] = [];
  for await (const row of rows) {
    const isNew =
      !first || row.title !== first.title || row.head.join("\0") !== first.head.join("\0");
    if (first && (isNew || waiting.length >= TABLE_ROWS)) {
      yield* tableOf(first.head, waiting);
      waiting = [];
    }
    if (isNew && row.title !== undefined && row.title !== first?.title) yield printable(row.title);
    if (isNew) first = row;
    waiting.push(row.cells);
  }
  if (first) yield* tableOf(first.head, waiting);
}
