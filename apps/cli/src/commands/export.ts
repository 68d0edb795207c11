import { resolve } from "node:path";
import { StillOpenError, throwIfAborted } from "@stillopen/core";
import { type DataSetInfo, openStore } from "@stillopen/store";
import { logsOption, movedOption, type StoreFlags } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { textOfRecords } from "../export/text.js";
import { writeWholeFile } from "../export/whole-file.js";
import { standardOutput } from "../output/channel.js";
import { countOf } from "../output/format.js";

interface Flags extends StoreFlags {
  readonly output?: string;
}

const MAX_NAMES_SHOWN = 20;

export const exportCommand: Definition = (program, action) => {
  program
    .command("export")
    .description("print a data set as JSON Lines, in key order, as of one position")
    .argument("<store>")
    .argument("<data-set>")
    .option("-o, --output <file>", "write this file, whole or not at all, for its owner only")
    .addOption(logsOption)
    .addOption(movedOption)
    .action(action(run));
};

async function run(
  context: Context,
  location: string,
  name: string,
  flags: Flags,
): Promise<Outcome> {
  const { driver, options } = await context.store(location, flags);
  await using store = await openStore(driver, { ...options, moved: flags.moved, readOnly: true });
  const total = find(await store.listDataSets(), name).count;
  const output = flags.output === "-" ? undefined : flags.output;
  const toTerminal = output === undefined && process.stdout.isTTY;
  let records = 0;
  const chunks = textOfRecords((await store.dataSet(name)).scan(), toTerminal, (done) => {
    throwIfAborted(context.signal);
    records = done;
    // A bar would tear the records, and a log line would follow them into `2>&1`.
    if (output !== undefined || (process.stderr.isTTY && !toTerminal)) {
      context.progress.show("Exporting", { done, total, unit: "records" });
    }
  });
  if (output === undefined) {
    for await (const chunk of chunks) await standardOutput.write(chunk, context.signal);
    return { result: undefined, lines: [] };
  }
  await writeWholeFile(output, chunks);
  return {
    result: { store: store.location, dataSet: name, records, output: resolve(output) },
    lines: [`Exported ${countOf(records, "record")} of ${JSON.stringify(name)} to ${output}.`],
  };
}

function find(dataSets: readonly DataSetInfo[], name: string): DataSetInfo {
  const found = dataSets.find((each) => each.name === name);
  if (found) return found;
  const names = dataSets.slice(0, MAX_NAMES_SHOWN).map((each) => JSON.stringify(each.name));
  if (dataSets.length > names.length) names.push("and more");
  throw new StillOpenError("DATA_SET_NOT_FOUND", `There is no data set ${JSON.stringify(name)}.`, {
    hint: `The store has ${names.join(", ") || "none"}.`,
  });
}
