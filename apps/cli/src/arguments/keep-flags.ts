import type { Command } from "commander";
import { parseCount, parseDuration } from "./amounts.js";

const PERIODS = {
  hourly: "hours",
  daily: "days",
  weekly: "weeks",
  monthly: "months",
  yearly: "years",
};

/** They arrive under the names of the SDK's `Policy`. */
export function addKeepOptions(command: Command): Command {
  command
    .option("--keep-within <duration>", "every point of this last stretch of time", parseDuration)
    .option("--keep-last <count>", "that many backups, and every point since", parseCount);
  for (const [rule, periods] of Object.entries(PERIODS)) {
    const meaning = `the last backup in each of that many ${periods}`;
    command.option(`--keep-${rule} <count>`, meaning, parseCount);
  }
  return command;
}
