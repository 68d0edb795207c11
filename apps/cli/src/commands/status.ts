import { freshness, status } from "@stillopen/backup";
import { type OptionsOf, statusEntries } from "@stillopen/backup/internal/options";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import { addStoreOptions, type StoreFlags } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { EXIT } from "../failure.js";
import { withIsoTimes } from "../output/format.js";
import { linesOfFreshness, linesOfStatus } from "../output/status.js";

export const define: Definition = (program, action) => {
  addStoreOptions(addSdkFlags(program.command("status"), statusEntries))
    .description("show how well a store is protected; exits 1 if it is unhealthy")
    .argument("<store-or-repo>", "a repository needs no passphrase")
    .option("--repository <location>", "also check that it still has all that was shipped to it")
    .action(action(run));
};

async function run(
  context: Context,
  store: string,
  flags: StoreFlags & OptionsOf<typeof statusEntries> & { repository?: string },
): Promise<Outcome> {
  if (!context.locations.openerOf(store) && (await context.isRepository(store))) {
    await using repository = await context.lockedRepository(store);
    const found = await freshness(repository, { maxLag: flags.maxLag, signal: context.signal });
    return outcomeOf(found, linesOfFreshness(found));
  }
  const source = await context.source(store, flags);
  await using repository = await context.optionalRepository(flags.repository);
  const found = await status(source, { maxLag: flags.maxLag, repository });
  return outcomeOf(found, linesOfStatus(found));
}

function outcomeOf(found: { readonly healthy: boolean }, lines: string[]): Outcome {
  return { result: withIsoTimes(found), lines, exitCode: found.healthy ? EXIT.done : EXIT.failed };
}
