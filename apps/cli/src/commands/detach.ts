import { detach } from "@stillopen/backup";
import { isStillOpenError } from "@stillopen/core";
import { addStoreOptions, type StoreFlags } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";

export const define: Definition = (program, action) => {
  addStoreOptions(program.command("detach"))
    .description("stop a store keeping its log for a repository")
    .argument("<store>")
    .argument("<repo>", "its location or its id, or a hold's --copy-at label; it is not contacted")
    .action(action(run));
};

async function run(
  context: Context,
  store: string,
  repo: string,
  flags: StoreFlags,
): Promise<Outcome> {
  const source = await context.source(store, flags);
  // An id or a hold's label counts as it is typed; a location is known by its full form.
  const result = await detach(source, repo).catch(async (error: unknown) => {
    if (!isStillOpenError(error, "REPOSITORY_NOT_FOUND")) throw error;
    const driver = await context.locations.driver(repo).catch(() => Promise.reject(error));
    return detach(source, driver);
  });
  return {
    result,
    lines: [
      ...result.detached.map((each) => `Detached ${each.location} (${each.repository}).`),
      "The store no longer keeps its log for it. Commits that it lacks may not be recoverable from there.",
      ...result.remaining.map((each) => `Still attached: ${each.location} (${each.repository}).`),
    ],
  };
}
