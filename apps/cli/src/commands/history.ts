import type { RecordChange } from "@stillopen/store";
import { keyHint, parseKey, parseRowKey, storeKeyText } from "../arguments/key.js";
import { pointOf } from "../arguments/point-flags.js";
import { type RecordRequest, recordCommand } from "../arguments/read-arguments.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { toPlain, withTypes } from "../json-lines/types.js";
import { isoOf, withIsoTimes } from "../output/format.js";
import { keyTextOf } from "../output/rows.js";
import { tableOf } from "../output/table.js";
import { readChanges } from "../past/changes.js";
import { rowChanges } from "../past/rows.js";
import { kindAt, STORE_KIND } from "../past/subject.js";

const MAX_VALUE_LENGTH = 200;

export const define: Definition = recordCommand(
  "history",
  "list a record's or a row's changes, with the positions that `undo` takes",
  run,
);

async function run(context: Context, request: RecordRequest): Promise<Outcome> {
  const { location, dataSet, text, flags } = request;
  const { at, lines } = pointOf(flags);
  if ((await kindAt(context, location, flags)) !== STORE_KIND) {
    const key = parseRowKey(text);
    const changes = await rowChanges(context, location, dataSet, key, flags);
    const rows = changes.map((change) => rowOf(change).toSpliced(2, 1));
    const none = `The log at hand has no change to row ${keyTextOf(key)}.`;
    return {
      result: {
        ...withTypes({ table: dataSet, key }),
        ...withIsoTimes({ at }),
        changes: changes.map(plainOf),
      },
      lines: [
        ...lines,
        ...(rows.length > 0 ? tableOf(["Position", "Time", "Action", "Row"], rows) : [none]),
      ],
    };
  }
  const key = await parseKey(text);
  const {
    changes: all,
    markPosition,
    warnings,
  } = await readChanges(context, { location, dataSet, key, flags });
  const last = flags.position ?? markPosition;
  const changes = all.filter(
    ({ position, time }) => position <= (last ?? position) && time <= (at?.time ?? time),
  );
  const table = tableOf(["Position", "Time", "Updater", "Action", "Value"], changes.map(rowOf));
  const none = `The log at hand has no change to ${await storeKeyText(key)}. ${keyHint(key)}`;
  return {
    result: {
      ...withIsoTimes({ dataSet, ...withTypes({ key }), at, warnings }),
      changes: changes.map(plainOf),
    },
    lines: [...lines, ...(changes.length > 0 ? table : [none])],
    warnings,
  };
}

function rowOf({ position, time, updater, action, after }: RecordChange): (string | number)[] {
  const value = action === "put" ? JSON.stringify(toPlain(after)?.plain ?? after) : "";
  const shown = value.length > MAX_VALUE_LENGTH ? `${value.slice(0, MAX_VALUE_LENGTH)}...` : value;
  return [position, isoOf(time), updater, action, shown];
}

function plainOf({ before, after, time, ...rest }: RecordChange): object {
  const images = Object.entries({ before, after }).filter(([, image]) => image !== undefined);
  return withTypes({ ...rest, time: isoOf(time), ...Object.fromEntries(images) });
}
