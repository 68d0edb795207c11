import { resolve } from "node:path";
import { StillOpenError, throwIfAborted } from "@stillopen/core";
import { pointOf } from "../arguments/point-flags.js";
import { addReadArguments } from "../arguments/read-arguments.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { textOfRecords } from "../export/text.js";
import { writeWholeFile } from "../export/whole-file.js";
import { standardOutput } from "../output/channel.js";
import { countOf, withIsoTimes } from "../output/format.js";
import { type ReadFlags, type Records, readDataSet } from "../past/reading.js";

interface Flags extends ReadFlags {
  readonly output?: string;
}

export const define: Definition = (program, action) => {
  addReadArguments(program.command("export"))
    .description("print a data set as JSON Lines, in key order, as of one position")
    .option("-o, --output <file>", "write this file, whole or not at all, for its owner only")
    .action(action(run));
};

async function run(
  context: Context,
  location: string,
  dataSet: string,
  flags: Flags,
): Promise<Outcome> {
  const point = pointOf(flags);
  const output = flags.output === "-" ? undefined : flags.output;
  // A bar would tear the records, and a log line would land among them under `2>&1`.
  const showsProgress = output !== undefined || (process.stderr.isTTY && !process.stdout.isTTY);
  let printed = false;

  async function read({ count: total, scan }: Records): Promise<number> {
    if (printed) {
      throw new StillOpenError(
        "CONFLICT",
        "The store let go of the position that was being exported.",
        {
          hint: "Discard what was printed. With --output, an export starts again by itself.",
        },
      );
    }
    let records = 0;
    const chunks = textOfRecords(scan(), (done) => {
      throwIfAborted(context.signal);
      records = done;
      if (showsProgress) context.progress.show("Exporting", { done, total, unit: "records" });
    });
    if (output !== undefined) await writeWholeFile(output, chunks);
    else {
      for await (const chunk of chunks) {
        printed = true;
        await standardOutput.write(chunk, context.signal);
      }
    }
    return records;
  }

  const {
    value: records,
    from,
    ...when
  } = await readDataSet(context, { location, dataSet, flags, point, read });
  const done = `Exported ${countOf(records, "record")} of ${JSON.stringify(dataSet)} at position ${when.position}`;
  if (output === undefined) return { result: undefined, lines: [...point.lines, `${done}.`] };
  return {
    result: withIsoTimes({
      ...from,
      dataSet,
      records,
      ...when,
      at: point.at,
      output: resolve(output),
    }),
    lines: [...point.lines, `${done} to ${output}.`],
  };
}
