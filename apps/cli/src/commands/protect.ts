import { protectEntries } from "@stillopen/backup/internal/options";
import { parseAddress } from "../arguments/address.js";
import { parseTimeoutMs } from "../arguments/amounts.js";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import { addStoreOptions, enableWalOption } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { EXIT, failureOf, usageError } from "../failure.js";
import { errorOf } from "../output/print.js";
import { log } from "../protect/log.js";
import { restoreIfAbsent } from "../protect/restore-first.js";
import { type ProtectFlags, Protection } from "../protect/run.js";
import { supervise } from "../protect/supervise.js";

export const define: Definition = (program, action) => {
  const command = program
    .command("protect")
    .description("back up a store and ship its log, until stopped")
    .usage("[options] <store> <repo> [-- <command...>]")
    .argument("<store>")
    .argument("<repo>", "created by its first backup")
    .argument("[command...]", "the app: it gets our signals, and we end with its status")
    .option("--wait", "wait for a store that does not exist yet")
    .option(
      "--metrics <address>",
      "serve Prometheus metrics at HOST:PORT, or PORT on loopback",
      parseAddress,
    )
    .option(
      "--stop-timeout <duration>",
      "after SIGTERM, keep trying to ship for this long",
      parseTimeoutMs,
    );
  addStoreOptions(addSdkFlags(command, protectEntries))
    .addOption(enableWalOption)
    .action(action(run));
};

async function run(
  context: Context,
  store: string,
  repo: string,
  command: string[],
  flags: ProtectFlags,
): Promise<Outcome> {
  if (command.length > 0 && process.argv.at(-command.length - 1) !== "--") {
    throw usageError(
      "protect takes one store and one repository.",
      "An app's command follows them, after --.",
    );
  }
  const locations = [store, repo] as const;
  let status = 0;
  try {
    if (flags.restoreIfAbsent) await restoreIfAbsent(context, locations, flags);
    const app = command.length > 0 && (await supervise(context, locations, flags, command));
    if (app) status = app.status;
    const result = await (app
      ? app.stopped
      : (await Protection.open(context, locations, flags, context.signal)).run());
    log("info", "stopped", result);
    return { result, lines: [], exitCode: status };
  } catch (error) {
    const failure = failureOf(error);
    if (failure.exitCode === EXIT.usage && status === 0) throw failure;
    // Whatever collects the log gets nothing but JSON.
    const result = { error: errorOf(failure) };
    log("error", "failed", result);
    return { result, lines: [], exitCode: status || failure.exitCode };
  }
}
