import { spawn } from "node:child_process";
import { once } from "node:events";
import { messageOf, throwIfAborted } from "@stillopen/core";
import { Failure } from "../failure.js";

export interface CommandOptions {
  /** Sends the command's output to standard error, where standard output is for the result. */
  readonly outputAside: boolean;
  readonly signal: AbortSignal;
}

/** Runs a program with no shell, and throws unless it ends well. It never returns before the program ends. */
export async function runCommand(
  [program = "", ...words]: readonly string[],
  { outputAside, signal }: CommandOptions,
): Promise<void> {
  throwIfAborted(signal);
  const name = JSON.stringify(program);
  let status: number | null;
  let endedBy: string | null;
  try {
    const child = spawn(program, words, { stdio: [0, outputAside ? 2 : 1, 2] });
    signal.addEventListener("abort", () => child.kill("SIGTERM"));
    [status, endedBy] = await once(child, "exit");
  } catch (error) {
    throw new Failure({
      code: "COMMAND_FAILED",
      message: `Cannot run ${name}: ${messageOf(error)}.`,
      hint: "Give the program and each argument as a word of its own. For a pipeline, use -- sh -c '...'.",
    });
  }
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
