import { backup } from "@stillopen/backup";
import { Option } from "commander";
import prettyBytes from "pretty-bytes";
import { logsOption, movedOption, type StoreFlags } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { contentsOf, withIsoTimes } from "../output/format.js";

interface Flags extends StoreFlags {
  readonly mode: "fuzzy" | "sharp";
  readonly attach: boolean;
  readonly takeOver?: boolean;
}

export const backupCommand: Definition = (program, action) => {
  program
    .command("backup")
    .description("back up a store, even while it is being updated")
    .argument("<store>")
    .argument("<repo>", "created by its first backup")
    .addOption(
      new Option("--mode <mode>", "fuzzy copies an open store; sharp locks a closed one")
        .choices(["fuzzy", "sharp"])
        .default("fuzzy"),
    )
    .option("--no-attach", "do not make the store keep its log for this repository")
    .option("--take-over", "make this store the repository's current one")
    .addOption(logsOption)
    .addOption(movedOption)
    .action(action(run));
};

async function run(context: Context, store: string, repo: string, flags: Flags): Promise<Outcome> {
  await using repository = await context.repository(repo, { creates: true });
  const source = await context.source(store, flags);
  const { mode, attach, takeOver } = flags;
  const made = await backup(source, repository, { mode, attach, takeOver, ...context.longCall });

  const size = prettyBytes(made.copyBytes + made.logBytes);
  const lines = [
    `Backup ${made.id} is done: ${contentsOf(made.dataSets)} at position ${made.position}, ${size} stored.`,
    made.attached
      ? "The repository is attached: the store keeps its log until the next backup archives it, so that every commit can be restored. The log grows until then; `stillopen detach` ends that."
      : "The repository is not attached: commits between this backup and the next may not be restorable.",
  ];
  if (made.createdRepository) lines.unshift(`Created the repository ${repository.location}.`);
  const result = withIsoTimes({ ...made, repository: repository.location });
  return { result, lines, warnings: made.warnings };
}
