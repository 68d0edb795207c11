import type { Command } from "commander";
import type { Context } from "./context.js";

/** How a command went. Commands print nothing themselves, so all text is made safe in one place. */
export interface Outcome {
  /** What --json prints. Undefined where the command has used standard output for its data. */
  readonly result: object | undefined;
  /** What is printed otherwise. */
  readonly lines: readonly string[];
  readonly warnings?: readonly string[];
  readonly exitCode?: number;
}

/** Makes a commander action of a function that takes a context, then the arguments and options. */
export type Action = <Given extends unknown[]>(
  run: (context: Context, ...given: Given) => Promise<Outcome>,
) => (...given: Given) => Promise<void>;

/** What each file in commands/ exports. */
export type Definition = (program: Command, action: Action) => void;
