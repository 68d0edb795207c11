import type { Outcome } from "../command.js";
import type { Failure } from "../failure.js";
import { standardError, standardOutput } from "./channel.js";
import { withIsoTimes } from "./format.js";
import { printable } from "./printable.js";

export async function printOutcome(outcome: Outcome, json = false): Promise<void> {
  const { result, lines, warnings = [] } = outcome;
  standardError.post(textOf(warnings.map((warning) => `Warning: ${warning}`)));
  if (result) await standardOutput.write(textOf(json ? [JSON.stringify(result)] : lines));
  else standardError.post(textOf(lines));
}

/** Standard error has it even with --json, since standard output may be what failed. */
export function printFailure({ code, message, hint, details }: Failure, json = false): void {
  standardError.post(textOf([`Error: ${message}`, ...(hint ? [`Hint: ${hint}`] : [])]));
  if (!json) return;
  const error = { code, message, hint, details: withIsoTimes(details) };
  standardOutput.post(textOf([JSON.stringify({ error })]));
}

function textOf(lines: readonly string[]): string {
  return lines.map((line) => `${printable(line)}\n`).join("");
}
