import type { Outcome } from "../command.js";
import type { Failure } from "../failure.js";
import { standardError, standardOutput } from "./channel.js";
import { withIsoTimes } from "./format.js";
import { printable } from "./printable.js";

export async function printOutcome(outcome: Outcome, json = false): Promise<void> {
  const { lines, warnings = [], notes = [], failure } = outcome;
  const result =
    outcome.result && failure ? { ...outcome.result, error: errorOf(failure) } : outcome.result;
  printWarnings(warnings);
  if (!json) standardError.post(textOf(notes));
  if (result) await standardOutput.write(textOf(json ? [JSON.stringify(result)] : lines));
  else standardError.post(textOf(lines));
  if (failure) printFailure(failure);
}

export function printWarnings(warnings: readonly string[]): void {
  standardError.post(textOf(warnings.map((warning) => `Warning: ${warning}`)));
}

/** Standard error has it even with --json, since standard output may be what failed. */
export function printFailure(failure: Failure, json = false): void {
  const { message, hint } = failure;
  standardError.post(textOf([`Error: ${message}`, ...(hint ? [`Hint: ${hint}`] : [])]));
  if (json) standardOutput.post(textOf([JSON.stringify({ error: errorOf(failure) })]));
}

export function errorOf({ code, message, hint, details }: Failure): object {
  return { code, message, hint, details: withIsoTimes(details) };
}

function textOf(lines: readonly string[]): string {
  return lines.map((line) => `${printable(line)}\n`).join("");
}
