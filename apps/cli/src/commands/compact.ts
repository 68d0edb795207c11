import { type CompactOptions, compact } from "@stillopen/backup";
import { oneSourceEntries } from "@stillopen/backup/internal/options";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { countOf } from "../output/format.js";

export const define: Definition = (program, action) => {
  addSdkFlags(program.command("compact"), oneSourceEntries)
    .description("merge a repository's small log objects, losing no restore point")
    .argument("<repo>")
    .action(action(run));
};

async function run(context: Context, repo: string, flags: CompactOptions): Promise<Outcome> {
  await using repository = await context.repository(repo);
  const result = await compact(repository, { ...flags, ...context.longCall });
  const done = `Wrote ${countOf(result.written, "log object")} and removed ${result.removed}.`;
  return { result, lines: [result.removed > 0 ? done : "There is nothing to compact."] };
}
