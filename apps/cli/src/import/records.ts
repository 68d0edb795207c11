import { isStillOpenError } from "@stillopen/core";
import type { Entry } from "@stillopen/store";
import { checkRecord } from "@stillopen/store/internal";
import { Failure } from "../failure.js";
import { linesOf } from "../json-lines/lines.js";
import { parseRecord } from "../json-lines/record.js";

export interface NumberedRecord extends Entry {
  readonly line: number;
  /** What it adds to a transaction. */
  readonly bytes: number;
}

/** The records that a store can hold, in groups. All before a bad line come out before its error. */
export async function* recordsOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<NumberedRecord[]> {
  let line = 1;
  let records: NumberedRecord[] = [];
  try {
    for await (const lines of linesOf(chunks)) {
      for (const text of lines) {
        const record = parseRecord(text);
        if (record) {
          const { key, value } = record;
          records.push({ key, value, line, bytes: checkRecord(key, value) });
        }
        line++;
      }
      yield records;
      records = [];
    }
  } catch (error) {
    const isBadLine =
      isStillOpenError(error, "INVALID_ARGUMENT", "LIMIT_EXCEEDED") ||
      (error instanceof Failure && error.code === "BAD_INPUT");
    if (!isBadLine) throw error;
    yield records;
    const message = `Bad line ${line}: ${error.message}`;
    throw new Failure({ code: "BAD_INPUT", message, hint: error.hint, details: { line } });
  }
}
