import type { Store } from "@stillopen/store";
import { addStoreOptions, type StoreFlags } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { Failure } from "../failure.js";
import { isoOf } from "../output/format.js";

export const define: Definition = (program, action) => {
  addStoreOptions(program.command("mark"))
    .description("name this point, for --mark")
    .argument("<store>")
    .argument("<name>")
    .action(action(run));
};

async function run(
  context: Context,
  location: string,
  name: string,
  flags: StoreFlags,
): Promise<Outcome> {
  const plugged = await context.pluginSource(location, flags);
  await using store = plugged ? undefined : await context.openStore(location, flags);
  const source = plugged ?? (store as Store);
  if (!source.mark) {
    throw new Failure({
      code: "UNSUPPORTED",
      message: `${source.location} is of a kind that has no marks.`,
      hint: "Take a backup now, and restore it with --backup ID.",
    });
  }
  const { position, time } = await source.mark(name);
  return {
    result: { store: source.location, name, position, time: isoOf(time) },
    lines: [
      `Marked position ${position} as ${JSON.stringify(name)}. It reaches a repository with the next backup, or by protect.`,
    ],
  };
}
