import { addStoreOptions, type StoreFlags } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { runCommand } from "../hold/run-command.js";

interface Flags extends StoreFlags {
  readonly copyAt?: string;
}

export const define: Definition = (program, action) => {
  addStoreOptions(program.command("hold"))
    .description("keep a store's files still while another tool copies them; commits go on")
    .usage("[options] <store> -- <command...>")
    .argument("<store>")
    .argument("<command...>", "run with no shell; copy the data first, and the logs second")
    .option("--copy-at <label>", "record where the copy went, and keep its log until `detach`")
    .action(action(run));
};

async function run(
  context: Context,
  location: string,
  command: string[],
  flags: Flags,
): Promise<Outcome> {
  const { signal, json } = context;
  const { copyAt } = flags;
  await using store = await context.openStore(location, flags, { readOnly: true });
  const copy = (): Promise<void> => runCommand(command, { outputAside: json, signal });
  const { id, position, logAfter } = await store.hold(copy, { copyAt, signal });
  return {
    // The command may have written the copy itself to standard output, as tar does.
    result: json ? { store: store.location, id, position, logAfter, copyAt } : undefined,
    lines: [
      `Hold ${id} lasted until the command ended. A copy with its logs has every commit up to position ${position}; one of the data alone needs the log after position ${logAfter}.`,
      copyAt === undefined
        ? "The store does not keep that log for the copy. --copy-at would make it."
        : `The store keeps that log for ${JSON.stringify(copyAt)} until \`stillopen detach\`.`,
    ],
  };
}
