import { asOfWarnings } from "@stillopen/backup";
import { isStillOpenError } from "@stillopen/core";
import type { Command } from "commander";
import type { Outcome } from "../command.js";
import type { Context } from "../context.js";
import { printWarnings } from "../output/print.js";

/** These get the warning with their results, for just the point or the sources that they are about. */
const WARNED_ALREADY = ["restore", "status"];

/** Runs a command that was given --as-of, and warns where the bucket may lack versions that have expired. */
export async function warningOfExpired(
  context: Context,
  command: Command,
  run: () => Promise<Outcome>,
): Promise<Outcome> {
  if (WARNED_ALREADY.includes(command.name())) return run();
  const options = { source: command.opts<{ source?: string }>().source, signal: context.signal };
  let found: string[] = [];
  context.onRepository = async (repository) => {
    // The command meets the same error, and has more to say of it.
    found = await asOfWarnings(repository, options).catch((error) => {
      if (!isStillOpenError(error)) throw error;
      return [];
    });
  };
  try {
    const outcome = await run();
    if (found.length === 0) return outcome;
    const warnings = [...(outcome.warnings ?? []), ...found];
    return { ...outcome, warnings, result: outcome.result && { ...outcome.result, warnings } };
  } catch (error) {
    // Expired versions may be why a record or a position was not found.
    printWarnings(found);
    throw error;
  }
}
