// The page of SDK options: the names and flags from the built schemas, and the meanings from their doc comments.
import { readdirSync, readFileSync } from "node:fs";
import { page, prose, table } from "./markdown.js";

const schemas = await import("../../packages/backup/modules/options/index.js");
const SOURCE = new URL("../../packages/backup/src/options/", import.meta.url);

/** Each call's signature, and the section of the reference that explains it. */
const CALLS = {
  protect: ["source, repository, options", "protect.md"],
  backup: ["source, repository, options", "backup.md#backup"],
  restore: ["repository, target, options", "restore.md"],
  status: ["source, options", "monitoring.md#status"],
  verify: ["repository, options", "upkeep.md#verify"],
  prune: ["repository, options", "upkeep.md#retention"],
  fold: ["repository, options", "upkeep.md#folding-a-chain"],
  log: ["of, options", "rows.md#from-a-program"],
  diff: ["of, commits, options", "rows.md#from-a-program"],
  undo: ["source, commits, options", "past.md#undo"],
};

const INTRODUCTION = `These are the options that each call of \`@stillopen/backup\` has of its own, with the [flag](commands.md) that sets each
on the command line. A size is a number of bytes. A duration is a number of milliseconds, or text such as \`"90s"\` or \`"7d"\`.

Some more options are shared between calls:

- Long calls take \`signal\` and \`onProgress\`. The work waits for a promise that \`onProgress\` returns.
- A call that is given a store's location also takes \`logs\`, \`passphrase\`, \`encryption\` and \`retry\`, as
  [\`openStore\`](store.md#opening) does, and \`moved\` unless it creates the store.
- \`log\`, \`diff\` and \`undo\` take \`repository\`, where a live source's backups and older log are.

[Repositories](backup.md#repositories) has the options of \`openRepository\`.`;

export function optionsPage() {
  const source = readdirSync(SOURCE)
    .map((name) => readFileSync(new URL(name, SOURCE), "utf8").replaceAll("\r\n", "\n"))
    .join("\n");
  const sections = Object.entries(CALLS).flatMap(([call, [parameters, explainedIn]]) => {
    const comments = commentsOf(`${call}Entries`, source);
    const rows = Object.entries(schemas[`${call}Entries`]).map(([name, { flag }]) => {
      if (!comments[name]) throw new Error(`The option ${name} of ${call} needs a doc comment.`);
      return [`\`${name}\``, flag ? `\`${flag.usage.split(" ")[0]}\`` : "", prose(comments[name])];
    });
    return [
      `## ${call}`,
      `\`${call}(${parameters})\` is explained in [the reference](${explainedIn}).`,
      table(["Option", "Flag", "Meaning"], rows),
    ];
  });
  return page("the schemas and doc comments in packages/backup/src/options", [
    "# SDK options",
    INTRODUCTION,
    ...sections,
  ]);
}

/** The doc comments of one exported object's keys, with those of the objects that are spread into it. */
function commentsOf(entries, source) {
  const [, body] = new RegExp(`^export const ${entries} = \\{$(.*?)^\\};`, "ms").exec(source);
  const comments = {};
  const members = /^ {2}(?:\.\.\.(\w+)|\/\*\*(.*?)\*\/\s+(\w+):)/gms;
  for (const [, spread, comment, name] of body.matchAll(members)) {
    if (spread) Object.assign(comments, commentsOf(spread, source));
    else comments[name] = comment.replace(/\s*\n\s*\*?\s*/g, " ").trim();
  }
  return comments;
}
