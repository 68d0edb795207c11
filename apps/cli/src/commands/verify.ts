import { verify } from "@stillopen/backup";
import prettyBytes from "pretty-bytes";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { countOf } from "../output/format.js";

export const verifyCommand: Definition = (program, action) => {
  program
    .command("verify")
    .description("read and check every byte of a repository")
    .argument("<repo>")
    .action(action(run));
};

async function run(context: Context, repo: string): Promise<Outcome> {
  await using repository = await context.repository(repo);
  const result = await verify(repository, context.longCall);
  const { backups, records, commits, bytes } = result;
  const checked = `${countOf(backups, "backup")} with ${countOf(records, "record")}, and ${countOf(commits, "archived commit")}`;
  return {
    result,
    lines: [`No damage in ${repository.location}: ${checked} (${prettyBytes(bytes)}).`],
    warnings: backups === 0 ? ["The repository holds no backup."] : [],
  };
}
