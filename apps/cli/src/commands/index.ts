import type { Command } from "commander";
import type { Action, Definition } from "../command.js";

import { TASKS } from "./tasks.js";

/** Loads only the command that the words name. The help, and the advice on a mistyped name, need all. */
export async function addCommands(
  program: Command,
  words: readonly string[],
  action: Action,
): Promise<void> {
  const first = firstAfterGlobalOptions(program, words);
  if (first === "--version" || first === "-V") return;
  const all = Object.entries(TASKS).flatMap(([task, examples]) =>
    Object.entries(examples).map(([name, example]) => ({ task, name, example })),
  );
  const named = all.filter(({ name }) => name === first);
  for (const { task, name, example } of named.length > 0 ? named : all) {
    const { define }: { define: Definition } = await import(`../commands/${name}.js`);
    define(program, action);
    const command = program.commands.at(-1) as Command;
    const line = `$ stillopen ${name} ${example}`;
    command
      .helpGroup(`${task}:`)
      .summary(`${command.description()}\n${line}`)
      .addHelpText("after", `\nExample:\n  ${line}`);
  }
}

function firstAfterGlobalOptions(program: Command, words: readonly string[]): string | undefined {
  const [word, ...rest] = words;
  const name = word?.split("=")[0];
  const option = name && program.options.find(({ long, short }) => name === long || name === short);
  if (!option || option.name() === "version") return word;
  return firstAfterGlobalOptions(program, rest.slice(option.required && name === word ? 1 : 0));
}
