import type { Command } from "commander";
import { usageError } from "../failure.js";

/** With an empty variable, `--logs $LOGS --dry-run` would take the flag for a folder, and run for real. */
export function checkNoValueIsMissing(command: Command, words: readonly string[]): void {
  const options = [...command.options, ...command.createHelp().visibleGlobalOptions(command)];
  for (const [index, word] of words.entries()) {
    if (word === "--") return;
    const option = options.find(({ long, short }) => word === long || word === short);
    if (!option?.required || !words[index + 1]?.startsWith("--")) continue;
    throw usageError(
      `${word} has no value: another option follows it.`,
      `If the value is a variable, check that it is set. For one that starts with two dashes, write ${option.long}=VALUE.`,
    );
  }
}
