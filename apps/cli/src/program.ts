import { Command, CommanderError } from "commander";
import { description, version } from "./about.js";
import { addGlobalOptions, checkAsOf, type GlobalOptions } from "./arguments/global-flags.js";
import { checkNoValueIsMissing } from "./arguments/missing-value.js";
import type { Action, Outcome } from "./command.js";
import { addCommands } from "./commands/index.js";
import type { Run } from "./config/runs.js";
import { EXIT, type Failure, failureOf, usageError } from "./failure.js";
import { paceCollections } from "./heap.js";
import { ClosedPipe, standardError, standardOutput } from "./output/channel.js";
import { HELP_LAYOUT } from "./output/help.js";
import { printFailure, printOutcome } from "./output/print.js";

/** Runs one command line, prints how it went, and returns the exit code. */
export async function runProgram(words: readonly string[], signal: AbortSignal): Promise<number> {
  const exitCode = await runEach(words, signal);
  await Promise.all([standardOutput.settle(), standardError.settle()]);
  return exitCode;
}

/** A configuration file can make several runs of one command line. */
async function runEach(words: readonly string[], signal: AbortSignal): Promise<number> {
  const own = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  if (!own.some((word) => /^--config(=|$)/.test(word))) return runOnce(words, signal);
  try {
    const { runsOf } = await import("./config/runs.js");
    let exitCode: number = EXIT.done;
    for (const run of await runsOf(words)) {
      if (exitCode === EXIT.done || !signal.aborted)
        exitCode = Math.max(exitCode, await runOnce(run.words, signal, run));
    }
    return exitCode;
  } catch (error) {
    const failure = failureOf(error);
    printFailure(failure, own.includes("--json"));
    return failure.exitCode;
  }
}

async function runOnce(
  words: readonly string[],
  signal: AbortSignal,
  fromFile?: Run,
): Promise<number> {
  const program = new Command("stillopen")
    .description(description)
    .version(version)
    .configureHelp(HELP_LAYOUT)
    .commandsGroup("Help:")
    .helpCommand("help [command]", "show a command's arguments and options")
    .configureOutput({
      writeOut: (text) => standardOutput.post(text),
      writeErr: (text) => standardError.post(text),
      outputError: () => {},
    })
    .hook("preAction", (_, command) => checkNoValueIsMissing(command, words))
    .hook("preAction", (_, command) => checkAsOf(command, options()))
    .hook("preAction", (_, command) => paceCollections(command))
    .exitOverride();
  addGlobalOptions(program);
  const options = (): GlobalOptions => program.opts<GlobalOptions>();

  let exitCode: number = EXIT.done;
  const action: Action =
    (run) =>
    async (...given) => {
      const { Context } = await import("./context.js");
      const context = await Context.create(options(), signal, fromFile?.configured);
      let outcome: Outcome;
      try {
        const runIt = (): Promise<Outcome> => run(context, ...given);
        if (options().asOf === undefined) outcome = await runIt();
        else {
          const { warningOfExpired } = await import("./past/as-of.js");
          // Commander gives an action its command last.
          outcome = await warningOfExpired(context, given.at(-1) as Command, runIt);
        }
      } catch (error) {
        throw await context.explain(error);
      } finally {
        await context.close();
      }
      exitCode = outcome.failure?.exitCode ?? outcome.exitCode ?? EXIT.done;
      await printOutcome(outcome, options().json);
    };

  try {
    await addCommands(program, words, action);
    fromFile?.applyTo(program);
    await program.parseAsync(words, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof ClosedPipe) return exitCode;
    if (error instanceof CommanderError && error.exitCode === 0) return EXIT.done;
    const failure = error instanceof CommanderError ? usageErrorOf(error) : failureOf(error);
    printFailure(failure, options().json);
    return failure.exitCode;
  }
}

function usageErrorOf({ code, message }: CommanderError): Failure {
  const help = "Add --help to see what the command takes.";
  if (code === "commander.help") return usageError("Name a command.", help);
  const [problem = "", suggestion] = message.replace(/^error: /, "").split(/\n(?=\(Did you mean)/);
  // The value of an unknown option may be a secret, as in --passphrase=...
  const shown = code === "commander.unknownOption" ? problem.replace(/=.*/s, "'") : problem;
  return usageError(shown, suggestion?.slice(1, -1) ?? help);
}
