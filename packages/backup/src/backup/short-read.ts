import {
  compareKeys,
  type DataSetState,
  damaged,
  isStillOpenError,
  type KeyRange,
  type ShortRead,
  StillOpenError,
} from "@stillopen/core";
import type { OpenSource } from "../sources/open-source.js";

export const BAD_SOURCE_HINT =
  "Nothing was published. For a store, restore an earlier backup with its logs as surviving logs: that loses no commit. For a database, check the file and its disk: the next backup takes it as it is, after a gap.";

/** One read of the source, checked for what no digest would show. */
export async function shortRead(
  session: OpenSource,
  { name }: DataSetState,
  range: KeyRange,
  recoveryTime: number,
): Promise<ShortRead> {
  const shown = JSON.stringify(name);
  const inDataSet = (problem: string, cause?: unknown): Error =>
    damaged(`Data set ${shown} is damaged at the source. ${problem}`, {
      cause,
      hint: BAD_SOURCE_HINT,
      details: { dataSet: name },
    });
  const page = await session.read(range).catch((error) => {
    throw isStillOpenError(error, "DAMAGED") ? inDataSet(error.message, error) : error;
  });
  if (page.watermark < recoveryTime) {
    throw new StillOpenError(
      "NO_ANSWER",
      `Storage has data set ${shown} only up to position ${page.watermark}, short of the Recovery Time ${recoveryTime}.`,
      {
        hint: "Nothing was published. A participant answered without writing back, or was left out.",
      },
    );
  }
  let previous: Uint8Array | undefined;
  for (const { key } of page.records) {
    const ordered = previous ? compareKeys(previous, key) < 0 : compareKeys(range.start, key) <= 0;
    if (!ordered) throw inDataSet("Its records are out of order.");
    previous = key;
  }
  return page;
}
