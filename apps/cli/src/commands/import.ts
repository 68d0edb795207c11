import { openStore } from "@stillopen/store";
import { checkDataSetName } from "@stillopen/store/internal";
import { addStoreOptions, type StoreFlags } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { usageError } from "../failure.js";
import { type Input, openInput } from "../import/input.js";
import { Loader } from "../import/loader.js";
import { recordsOf } from "../import/records.js";
import { UnloggedLoader } from "../import/unlogged-loader.js";
import { countOf } from "../output/format.js";

export const define: Definition = (program, action) => {
  const command = program
    .command("import")
    .description("put JSON Lines of keys and values in a data set")
    .argument("<store>", "created if absent")
    .argument("<data-set>", "created if absent")
    .argument("[file]", "the default is standard input")
    .option("--unlogged", "replace the data set in one step, and log only that this happened");
  addStoreOptions(command).action(action(run));
};

async function run(
  context: Context,
  location: string,
  dataSet: string,
  file: string | undefined,
  flags: StoreFlags & { readonly unlogged?: boolean },
): Promise<Outcome> {
  checkDataSetName(dataSet);
  if (file === undefined && /\.(?:jsonl?|ndjson)$/i.test(dataSet)) {
    throw usageError(
      `${dataSet} looks like the file, so the data set's name is missing.`,
      "Name the store, the data set and then the file. For a data set of that name, give - as the file.",
    );
  }
  const { driver, options } = await context.store(location, flags, { creates: true });
  const open = () => openStore(driver, { ...options, moved: flags.moved });
  const loader = new (flags.unlogged ? UnloggedLoader : Loader)(open, dataSet, context.signal);
  try {
    const input = await openInput(file, context.signal);
    if (input.size !== undefined) {
      for await (const _ of recordsOf(withProgress(context, "Checking", input)));
    }
    await loader.load(recordsOf(withProgress(context, "Importing", input)));
  } catch (error) {
    throw loader.explain(error);
  }
  const { records, position } = loader;
  const warnings = records === 0 ? ["The input holds no records."] : [];
  if (flags.unlogged)
    warnings.push("These records are in no log. Take a backup, unless protect is running.");
  if (context.passphrases.hasPassphraseFile && options.passphrase === undefined)
    warnings.push("The store is not encrypted, so --passphrase-file had no effect.");
  const into = `${JSON.stringify(dataSet)} at ${driver.location}`;
  return {
    result: { store: driver.location, dataSet, records, position, warnings },
    warnings,
    lines: [`Imported ${countOf(records, "record")} into ${into}.`],
  };
}

async function* withProgress(context: Context, label: string, input: Input): AsyncIterable<Buffer> {
  let done = 0;
  for await (const chunk of input.read()) {
    done += chunk.length;
    context.progress.show(label, { done, total: input.size, unit: "bytes" });
    yield chunk;
  }
}
