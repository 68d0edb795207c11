import type { Command } from "commander";
import type { Context } from "./context.js";
import type { Failure } from "./failure.js";

/** How a command went. Commands print nothing themselves, so all text is made safe in one place. */
export interface Outcome {
  /** What --json prints. Undefined where the command has used standard output for its data. */
  readonly result: object | undefined;
  /** What is printed otherwise. */
  readonly lines: readonly string[];
  readonly warnings?: readonly string[];
  /** Lines for standard error, where standard output is for data. --json has them in the result. */
  readonly notes?: readonly string[];
  readonly exitCode?: number;
  /** For a command that failed, yet has a result to show. It decides the exit code. */
  readonly failure?: Failure | undefined;
}

/** Makes a commander action of a function that takes a context, then the arguments and options. */
export type Action = <Given extends unknown[]>(
  run: (context: Context, ...given: Given) => Promise<Outcome>,
) => (...given: Given) => Promise<void>;

/** What each file in commands/ exports, as `define`. */
export type Definition = (program: Command, action: Action) => void;
