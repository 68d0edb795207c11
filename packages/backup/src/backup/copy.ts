import { setImmediate } from "node:timers/promises";
import {
  type DataSetState,
  damaged,
  isStillOpenError,
  type KeyRange,
  rangeOfDataSet,
  type ShortRead,
  type SourceSession,
  type State,
  StillOpenError,
  successorOf,
} from "@stillopen/core";
import { type Run, type RunWriter, rawBytesOf } from "@stillopen/objects";
import type { Report } from "../long-call.js";
import type { CopyCheck } from "./copy-check.js";

export const BAD_SOURCE_HINT =
  "Nothing was published. Restore an earlier backup with the store's logs as surviving logs: that loses no commit.";

/** The fuzzy copy: each data set in key order, in short reads, while updates go on. */
export async function copyDataSets(
  session: SourceSession,
  { point, dataSets }: State,
  writer: RunWriter,
  check: CopyCheck,
  report: Report,
): Promise<Run> {
  const total = dataSets.reduce((sum, { count }) => sum + count, 0);
  let [done, bytes] = [0, 0];
  await report({ step: "copy", done, total, unit: "records", bytes });
  for (const dataSet of dataSets) {
    for (let range: KeyRange | undefined = rangeOfDataSet(dataSet.id); range; ) {
      const { records, more, watermark }: ShortRead = await read(session, dataSet, range);
      if (watermark < point.position) throw behindError(dataSet, watermark, point.position);
      check.noteRead(range.start, watermark);
      check.count(records);
      await writer.add(records);
      const last = records.at(-1);
      range = more && last ? { start: successorOf(last.key), end: range.end } : undefined;
      done += records.length;
      bytes += rawBytesOf(records);
      await report({ step: "copy", done, total: Math.max(total, done), unit: "records", bytes });
      // Local reads never wait, and the app may be in this process.
      await setImmediate();
    }
  }
  return writer.finish();
}

async function read(
  session: SourceSession,
  { name }: DataSetState,
  range: KeyRange,
): Promise<ShortRead> {
  const inDataSet = (problem: string, cause?: unknown): Error =>
    damaged(`Data set ${JSON.stringify(name)} is damaged at the source. ${problem}`, {
      cause,
      hint: BAD_SOURCE_HINT,
      details: { dataSet: name },
    });
  const page = await session.read(range).catch((error) => {
    throw isStillOpenError(error, "DAMAGED") ? inDataSet(error.message, error) : error;
  });
  // A digest does not depend on order, but a run does, and so does the end of this loop.
  let previous: Uint8Array | undefined;
  for (const { key } of page.records) {
    const ordered = previous
      ? Buffer.compare(previous, key) < 0
      : Buffer.compare(range.start, key) <= 0;
    if (!ordered) throw inDataSet("Its records are out of order.");
    previous = key;
  }
  return page;
}

function behindError({ name }: DataSetState, watermark: number, recoveryTime: number): Error {
  return new StillOpenError(
    "NO_ANSWER",
    `Storage has data set ${JSON.stringify(name)} only up to position ${watermark}, short of the Recovery Time ${recoveryTime}.`,
    {
      hint: "Nothing was published. A participant answered without writing back, or was left out.",
    },
  );
}
