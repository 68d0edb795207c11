import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { messageOf } from "@stillopen/core/internal";
import { Failure } from "./failure.js";

export interface Ending {
  /** One of the two is null. */
  readonly status: number | null;
  readonly signal: NodeJS.Signals | null;
}

/** Runs the user's program with no shell, and resolves once it has ended. */
export async function runToEnd(
  [program = "", ...words]: readonly string[],
  stdio: StdioOptions,
  onStart: (child: ChildProcess) => void,
): Promise<Ending> {
  try {
    const child = spawn(program, words, { stdio });
    onStart(child);
    const [status, signal] = await once(child, "exit");
    return { status, signal };
  } catch (error) {
    throw new Failure({
      code: "COMMAND_FAILED",
      message: `Cannot run ${JSON.stringify(program)}: ${messageOf(error)}.`,
      hint: "Give the program and each argument as a word of its own. For a pipeline, use -- sh -c '...'.",
    });
  }
}
