import { type ListOptions, list } from "@stillopen/backup";
import { oneSourceEntries } from "@stillopen/backup/internal/options";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { EXIT } from "../failure.js";
import { withIsoTimes } from "../output/format.js";
import { linesOfListing } from "../output/listing.js";

export const define: Definition = (program, action) => {
  addSdkFlags(program.command("list"), oneSourceEntries)
    .description("show a repository's backups, marks, timelines and restorable ranges")
    .argument("<repo>")
    .action(action(run));
};

async function run(context: Context, repo: string, flags: ListOptions): Promise<Outcome> {
  await using repository = await context.repository(repo);
  const listing = await list(repository, { ...flags, signal: context.signal });
  return {
    result: withIsoTimes(listing),
    lines: linesOfListing(listing),
    exitCode: listing.problems.length > 0 ? EXIT.damaged : EXIT.done,
  };
}
