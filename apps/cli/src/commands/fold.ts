import { type FoldOptions, fold } from "@stillopen/backup";
import { foldEntries } from "@stillopen/backup/internal/options";
import prettyBytes from "pretty-bytes";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { contentsOf, withIsoTimes } from "../output/format.js";

export const define: Definition = (program, action) => {
  addSdkFlags(program.command("fold"), foldEntries)
    .description("merge a chain of increments into a new full backup, without the store")
    .argument("<repo>")
    .action(action(run));
};

async function run(context: Context, repo: string, flags: FoldOptions): Promise<Outcome> {
  await using repository = await context.repository(repo);
  const folded = await fold(repository, { ...flags, ...context.longCall });
  const { id, links, dataSets, position, copyBytes } = folded;
  const line =
    links === 1
      ? `Nothing was done: backup ${id} is a full one already.`
      : `Folded ${links} backups into the full backup ${id}: ${contentsOf(dataSets, folded.kind)} at position ${position}, ${prettyBytes(copyBytes)} stored.`;
  return { result: withIsoTimes(folded), lines: [line] };
}
