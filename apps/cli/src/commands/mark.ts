import type { Store } from "@stillopen/store";
import { addStoreOptions, type StoreFlags } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { isoOf } from "../output/format.js";

export const markCommand: Definition = (program, action) => {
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
  const database = await context.database(location, flags);
  await using store = database ? undefined : await context.openStore(location, flags);
  const source = database ?? (store as Store);
  const { position, time } = await source.mark(name);
  return {
    result: { store: source.location, name, position, time: isoOf(time) },
    lines: [
      `Marked position ${position} as ${JSON.stringify(name)}. It reaches a repository with the next backup, or by protect.`,
    ],
  };
}
