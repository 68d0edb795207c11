import { changePassphrase, list } from "@stillopen/backup";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";

export const define: Definition = (program, action) => {
  program
    .command("passphrase")
    .description("change a repository's passphrase, without rewriting its data")
    .argument("<repo>")
    .option("--new-passphrase-file <file>", "read it here, not from STILLOPEN_NEW_PASSPHRASE")
    .action(action(run));
};

async function run(
  context: Context,
  repo: string,
  flags: { newPassphraseFile?: string },
): Promise<Outcome> {
  const { signal } = context;
  await using repository = await context.repository(repo);
  // Nobody should type a new passphrase for a mistyped location.
  if (!(await repository.exists({ signal }))) await list(repository, { signal });
  const next = await context.passphrases.next(repository.location, flags.newPassphraseFile);
  await changePassphrase(repository, next, { signal });
  return {
    result: { repository: repository.location, changed: true },
    lines: [
      `The passphrase of ${repository.location} is changed. Its master key is the same.`,
      "The old passphrase still opens all of it, new data too, for anyone who has the old key object: a versioned bucket and any copy keep that.",
      "If the old passphrase has leaked, back up to a new repository.",
    ],
  };
}
