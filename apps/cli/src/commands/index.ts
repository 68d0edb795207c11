import type { Command } from "commander";
import type { Action, Definition } from "../command.js";
import { load } from "../load.js";

/** In the order of the help. Each is a file of this folder. */
const NAMES = [
  "import",
  "export",
  "backup",
  "restore",
  "list",
  "verify",
  "protect",
  "status",
  "prune",
  "compact",
  "fold",
  "mark",
  "log",
  "diff",
  "query",
  "get",
  "history",
  "undo",
  "hold",
  "recover",
  "detach",
  "passphrase",
  "driver",
  "config",
];

/** Loads only the command that the words name. The help, and the advice on a mistyped name, need all. */
export async function addCommands(
  program: Command,
  words: readonly string[],
  action: Action,
): Promise<void> {
  const first = firstAfterGlobalOptions(program, words);
  if (first === "--version" || first === "-V") return;
  for (const name of first !== undefined && NAMES.includes(first) ? [first] : NAMES)
    (await load<{ define: Definition }>(`./commands/${name}.js`)).define(program, action);
}

function firstAfterGlobalOptions(program: Command, words: readonly string[]): string | undefined {
  const [word, ...rest] = words;
  const name = word?.split("=")[0];
  const option = name && program.options.find(({ long, short }) => name === long || name === short);
  if (!option || option.name() === "version") return word;
  return firstAfterGlobalOptions(program, rest.slice(option.required && name === word ? 1 : 0));
}
