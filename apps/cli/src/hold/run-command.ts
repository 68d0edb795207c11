import { throwIfAborted } from "@stillopen/core";
import { runToEnd } from "../child-process.js";
import { Failure } from "../failure.js";

export interface CommandOptions {
  /** Sends the command's output to standard error, where standard output is for the result. */
  readonly outputAside: boolean;
  readonly signal: AbortSignal;
}

/** Runs a program with no shell, and throws unless it ends well. It never returns before the program ends. */
export async function runCommand(
  command: readonly string[],
  { outputAside, signal }: CommandOptions,
): Promise<void> {
  throwIfAborted(signal);
  const name = JSON.stringify(command[0]);
  const { status, signal: endedBy } = await runToEnd(
    command,
    [0, outputAside ? 2 : 1, 2],
    (child) => signal.addEventListener("abort", () => child.kill("SIGTERM")),
  );
  // A program that was told to stop may exit 0 with its work half done.
  if (status === 0 && !signal.aborted) return;
  const ending = endedBy ? `was ended by ${endedBy}` : `exited with status ${status}`;
  throw new Failure({
    code: signal.aborted ? "ABORTED" : "COMMAND_FAILED",
    message: `${signal.aborted ? "The hold was cancelled, and " : ""}${name} ${ending}. No copy was recorded.`,
    hint: "Discard what it copied, and make the copy again.",
    details: { status, signal: endedBy },
  });
}
