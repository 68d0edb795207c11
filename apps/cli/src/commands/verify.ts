import { list, type VerifyOptions, verify } from "@stillopen/backup";
import { verifyEntries } from "@stillopen/backup/internal/options";
import { isStillOpenError } from "@stillopen/core";
import prettyBytes from "pretty-bytes";
import prettyMs from "pretty-ms";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { pendingFailure } from "../failure.js";
import { contentsOf, countOf, withIsoTimes } from "../output/format.js";

export const define: Definition = (program, action) => {
  addSdkFlags(program.command("verify"), verifyEntries)
    .description("read and check every byte of a repository")
    .argument("<repo>")
    .action(action(run));
};

async function run(context: Context, repo: string, flags: VerifyOptions): Promise<Outcome> {
  await using repository = await context.repository(repo);
  if (flags.drill) {
    const { timelines } = await list(repository, { source: flags.source, signal: context.signal });
    for (const { kind, current } of timelines) if (current) await context.locations.loadKind(kind);
  }
  const result = await verify(repository, { ...flags, ...context.longCall }).catch(
    (error: unknown) => {
      throw isStillOpenError(error, "RECOVERY_PENDING") ? pendingFailure(error) : error;
    },
  );
  const { backups, records, commits, bytes } = result;
  const checked = `${countOf(backups, "backup")} with ${countOf(records, "record")}, and ${countOf(commits, "archived commit")}`;
  return {
    result: withIsoTimes(result),
    lines: [
      `No damage in ${repository.location}: ${checked} (${prettyBytes(bytes)}).`,
      ...result.drills.map(
        ({ timeline, position, dataSets, kind, durationMs }) =>
          `The drill passed: timeline ${timeline} restores to position ${position}, ${contentsOf(dataSets, kind)}, in ${prettyMs(durationMs)}.`,
      ),
    ],
  };
}
