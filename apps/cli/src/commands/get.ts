import type { Key } from "@stillopen/store";
import { keyHint } from "../arguments/key.js";
import { pointOf } from "../arguments/point-flags.js";
import { addRecordArguments } from "../arguments/read-arguments.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { Failure } from "../failure.js";
import { formatRecord, withTypes } from "../json-lines/record.js";
import { withIsoTimes } from "../output/format.js";
import { type ReadFlags, type Records, readDataSet } from "../past/reading.js";

export const define: Definition = (program, action) => {
  addRecordArguments(program.command("get"))
    .description("print one record, as it is or as it was")
    .action(action(run));
};

async function run(
  context: Context,
  location: string,
  dataSet: string,
  key: Key,
  flags: ReadFlags,
): Promise<Outcome> {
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
    const absent = `${JSON.stringify(dataSet)} has no record ${JSON.stringify(key)} at position ${when.position}.`;
    const message = [...point.lines, absent].join(" ");
    throw new Failure({
      code: "RECORD_NOT_FOUND",
      message,
      hint: keyHint(key),
      details: { ...facts, key },
    });
  }
  return {
    result: { ...withTypes({ key, value }), ...withIsoTimes(facts) },
    lines: [formatRecord({ key, value })],
    notes: point.lines,
  };
}
