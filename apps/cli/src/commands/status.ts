import { freshness, status } from "@stillopen/backup";
import {
  type OptionsOf,
  oneSourceEntries,
  statusEntries,
} from "@stillopen/backup/internal/options";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import { addStoreOptions, type StoreFlags } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { EXIT } from "../failure.js";
import { withIsoTimes } from "../output/format.js";
import { linesOfFreshness, linesOfPatternStatus, linesOfStatus } from "../output/status.js";

export const define: Definition = (program, action) => {
  addStoreOptions(addSdkFlags(program.command("status"), { ...statusEntries, ...oneSourceEntries }))
    .description("show how well a source or a repository is protected; exits 1 if it is unhealthy")
    .argument("<store-or-repo>", "a repository needs no passphrase")
    .option("--repository <location>", "also check that it still has all that was shipped to it")
    .action(action(run));
};

async function run(
  context: Context,
  store: string,
  flags: StoreFlags & OptionsOf<typeof statusEntries> & { repository?: string; source?: string },
): Promise<Outcome> {
  if (!context.locations.openerOf(store) && (await context.isRepository(store))) {
    await using repository = await context.lockedRepository(store);
    const found = await freshness(repository, {
      maxLag: flags.maxLag,
      source: flags.source,
      signal: context.signal,
    });
    return { ...outcomeOf(found, linesOfFreshness(found)), warnings: found.warnings };
  }
  const source = await context.sourceOrPattern(store, flags);
  await using whole = await context.optionalRepository(flags.repository);
  if ("scan" in source) {
    const found = await status(source, { maxLag: flags.maxLag, repository: whole });
    return outcomeOf(found, linesOfPatternStatus(found));
  }
  const repository = flags.source === undefined ? whole : whole?.source(flags.source);
  const found = await status(source, { maxLag: flags.maxLag, repository });
  return outcomeOf(found, linesOfStatus(found));
}

function outcomeOf(found: { readonly healthy: boolean }, lines: string[]): Outcome {
  return { result: withIsoTimes(found), lines, exitCode: found.healthy ? EXIT.done : EXIT.failed };
}
