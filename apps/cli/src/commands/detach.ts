import { detach } from "@stillopen/backup";
import { idSchema } from "@stillopen/core";
import * as v from "valibot";
import { logsOption, movedOption, type StoreFlags } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";

export const detachCommand: Definition = (program, action) => {
  program
    .command("detach")
    .description("stop a store keeping its log for a repository")
    .argument("<store>")
    .argument("<repo>", "its location or its id; it is not contacted")
    .addOption(logsOption)
    .addOption(movedOption)
    .action(action(run));
};

async function run(
  context: Context,
  store: string,
  repo: string,
  flags: StoreFlags,
): Promise<Outcome> {
  const repository = v.is(idSchema, repo) ? repo : await context.locations.driver(repo);
  const result = await detach(await context.source(store, flags), repository);
  return {
    result,
    lines: [
      ...result.detached.map((each) => `Detached ${each.location} (${each.repository}).`),
      "The store no longer keeps its log for it, so another backup there may leave a gap.",
      ...result.remaining.map((each) => `Still attached: ${each.location} (${each.repository}).`),
    ],
  };
}
