import { list } from "@stillopen/backup";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { EXIT } from "../failure.js";
import { withIsoTimes } from "../output/format.js";
import { linesOfListing } from "../output/listing.js";

export const define: Definition = (program, action) => {
  program
    .command("list")
    .description("show a repository's backups, marks, timelines and restorable ranges")
    .argument("<repo>")
    .action(action(run));
};

async function run(context: Context, repo: string): Promise<Outcome> {
  await using repository = await context.repository(repo);
  const listing = await list(repository, { signal: context.signal });
  return {
    result: withIsoTimes(listing),
    lines: linesOfListing(listing),
    exitCode: listing.problems.length > 0 ? EXIT.damaged : EXIT.done,
  };
}
