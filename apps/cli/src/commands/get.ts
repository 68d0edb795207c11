import { keyHint, parseKey, storeKeyText } from "../arguments/key.js";
import { pointOf } from "../arguments/point-flags.js";
import { type RecordRequest, recordCommand } from "../arguments/read-arguments.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { Failure } from "../failure.js";
import { withTypes } from "../json-lines/types.js";
import { withIsoTimes } from "../output/format.js";
import { type Records, readDataSet } from "../past/reading.js";
import { getRow } from "../past/rows.js";
import { kindAt, STORE_KIND } from "../past/subject.js";

export const define: Definition = recordCommand(
  "get",
  "print one record or row, as it is or as it was",
  run,
);

async function run(context: Context, request: RecordRequest): Promise<Outcome> {
  const { location, dataSet, text, flags } = request;
  if ((await kindAt(context, location, flags)) !== STORE_KIND)
    return getRow(context, location, dataSet, text, flags);
  const key = await parseKey(text);
  const point = pointOf(flags);
  const read = (records: Records): Promise<unknown> => records.get(key);
  const { value, from, ...when } = await readDataSet(context, {
    location,
    dataSet,
    flags,
    point,
    read,
  });
  const facts = { ...from, dataSet, ...when, at: point.at };
  if (value === undefined) {
    const absent = `${JSON.stringify(dataSet)} has no record ${await storeKeyText(key)} at position ${when.position}.`;
    const message = [...point.lines, absent].join(" ");
    throw new Failure({
      code: "RECORD_NOT_FOUND",
      message,
      hint: keyHint(key),
      details: { ...facts, ...withTypes({ key }) },
    });
  }
  return {
    result: { ...withTypes({ key, value }), ...withIsoTimes(facts) },
    lines: [JSON.stringify(withTypes({ key, value }))],
    notes: point.lines,
  };
}
