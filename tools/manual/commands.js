// The page of commands and flags, from the definitions that the built command itself parses with.
import { TASKS } from "../../apps/cli/modules/commands/tasks.js";
import { describedProgram } from "../../apps/cli/modules/config/shape.js";
import { page, prose, sentence, table } from "./markdown.js";

/** The section of the reference that explains each command. */
const EXPLAINED_IN = {
  protect: "protect.md",
  backup: "backup.md#backup",
  mark: "restore.md#marks",
  config: "configuration.md",
  restore: "restore.md",
  list: "restore.md#list",
  log: "past.md#log",
  diff: "past.md#diff",
  query: "past.md#query",
  history: "past.md#history",
  get: "past.md#get",
  undo: "past.md#undo",
  status: "monitoring.md#status",
  verify: "upkeep.md#verify",
  prune: "upkeep.md#retention",
  compact: "upkeep.md#compaction",
  fold: "upkeep.md#folding-a-chain",
  passphrase: "upkeep.md#changing-the-passphrase",
  detach: "backup.md#attaching-and-detaching",
  import: "import-export.md#import",
  export: "import-export.md#export",
  hold: "holds.md",
  recover: "holds.md#recovering-a-copy-of-the-data-alone",
  driver: "cli.md#checking-a-location",
};

/** A flag that this many commands have, with the same meaning, is explained once. */
const SHARED_BY = 3;

export async function commandsPage() {
  const program = await describedProgram();
  const shared = sharedRows(program.commands);
  const sectionOf = ([name, example]) =>
    section(
      program.commands.find((command) => command.name() === name),
      example,
      shared,
    );
  const links = (examples) => Object.keys(examples).map((name) => `[\`${name}\`](#${name})`);
  return page("the commands' definitions in apps/cli/src", [
    "# Commands and flags",
    "This page lists every command and flag. [The command line](cli.md) explains locations, passphrases, times, sizes\nand exit codes, and [SDK options](options.md) has the same options for a program.",
    table(
      ["Task", "Commands"],
      Object.entries(TASKS).map(([task, examples]) => [task, links(examples).join(", ")]),
    ),
    "## Flags of all commands",
    ...flagTable(rowsOf(program)),
    "## Flags of several commands",
    ...flagTable([...shared.values()]),
    ...Object.values(TASKS).flatMap(Object.entries).flatMap(sectionOf),
  ]);
}

/** By the flag's text. Where it has several common meanings, the others stay with their commands. */
function sharedRows(commands) {
  const rows = commands.flatMap(rowsOf);
  const usesOf = (row) => rows.filter((other) => isSame(row, other)).length;
  const common = rows.filter((row) => usesOf(row) >= SHARED_BY);
  return new Map(
    common
      .toSorted((one, other) => one.flags.localeCompare(other.flags) || usesOf(one) - usesOf(other))
      .map((row) => [row.flags, row]),
  );
}

const isSame = (row, other) => row.flags === other?.flags && row.meaning === other.meaning;

function section(command, example, shared) {
  const name = command.name();
  if (!EXPLAINED_IN[name]) throw new Error(`Add the command ${name} to EXPLAINED_IN.`);
  const runnable = command.commands.length > 0 ? command.commands : [command];
  return [
    `## ${name}`,
    ...runnable.flatMap((each) => [
      `${sentence(each.description())} [The reference](${EXPLAINED_IN[name]}) has the details.`,
      `\`\`\`text\nUsage:   ${each.createHelp().commandUsage(each)}\nExample: stillopen ${name} ${example}\n\`\`\``,
      ...each.registeredArguments
        .filter(({ description }) => description)
        .map((argument) => `\`${argument.name()}\`: ${prose(argument.description)}.`),
      ...flagsOf(each, shared),
    ]),
  ];
}

function flagsOf(command, shared) {
  const rows = rowsOf(command);
  const own = rows.filter((row) => !isSame(row, shared.get(row.flags)));
  const others = rows.filter((row) => !own.includes(row)).map(({ long }) => `\`${long}\``);
  const rest = `It ${own.length > 0 ? "also takes" : "takes"} [these](#flags-of-several-commands): ${others.join(", ")}.`;
  return [...flagTable(own), ...(others.length > 0 ? [rest] : [])];
}

function flagTable(rows) {
  const cells = rows.map(({ flags, meaning }) => [`\`${flags}\``, meaning]);
  return rows.length > 0 ? [table(["Flag", "Meaning"], cells)] : [];
}

function rowsOf({ options }) {
  return options
    .filter(({ hidden }) => !hidden)
    .map(({ flags, long, description, argChoices, conflictsWith }) => {
      const conflicts = options
        .filter((other) => conflictsWith.includes(other.attributeName()))
        .map(({ long }) => long);
      const sentences = [
        description,
        ...(argChoices ? [`it takes \`${argChoices.join("`, `")}\``] : []),
        ...(conflicts.length > 0 ? [`it does not go with ${conflicts.join(", ")}`] : []),
      ];
      return { flags, long, meaning: sentences.map(sentence).join(" ") };
    });
}
