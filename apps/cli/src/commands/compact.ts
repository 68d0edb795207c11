import { compact } from "@stillopen/backup";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { countOf } from "../output/format.js";

export const define: Definition = (program, action) => {
  program
    .command("compact")
    .description("merge a repository's small log objects, losing no restore point")
    .argument("<repo>")
    .action(action(run));
};

async function run(context: Context, repo: string): Promise<Outcome> {
  await using repository = await context.repository(repo);
  const result = await compact(repository, context.longCall);
  const done = `Wrote ${countOf(result.written, "log object")} and removed ${result.removed}.`;
  return { result, lines: [result.removed > 0 ? done : "There is nothing to compact."] };
}
