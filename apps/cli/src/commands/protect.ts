import { protectEntries } from "@stillopen/backup/internal/options";
import { parseAddress } from "../arguments/address.js";
import { parseTimeoutMs } from "../arguments/amounts.js";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import { addStoreOptions, enableWalOption } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { EXIT, failureOf } from "../failure.js";
import { errorOf } from "../output/print.js";
import { log } from "../protect/log.js";
import { type ProtectFlags, protectUntilStopped } from "../protect/run.js";

export const define: Definition = (program, action) => {
  const command = program
    .command("protect")
    .description("back up a store and ship its log, until stopped")
    .argument("<store>")
    .argument("<repo>", "created by its first backup")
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
  flags: ProtectFlags,
): Promise<Outcome> {
  try {
    const result = await protectUntilStopped(context, store, repo, flags);
    log("info", "stopped", result);
    return { result, lines: [] };
  } catch (error) {
    const failure = failureOf(error);
    if (failure.exitCode === EXIT.usage) throw failure;
    // Whatever collects the log gets nothing but JSON.
    const result = { error: errorOf(failure) };
    log("error", "failed", result);
    return { result, lines: [], exitCode: failure.exitCode };
  }
}
