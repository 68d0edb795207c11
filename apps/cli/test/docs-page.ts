import { mkdirSync, writeFileSync } from "node:fs";
import { codeBlocksOf } from "../../../tools/end-to-end/harness/pages.js";
import { MAIN } from "./command-line.js";

/** A page's shell blocks, under the headings that have any. */
export function scriptsOf(page) {
  const scripts = {};
  for (const { heading, language, code } of codeBlocksOf(`docs/${page}`))
    if (["sh", "bash"].includes(language)) scripts[heading] = [...(scripts[heading] ?? []), code];
  return scripts;
}

/** A PATH on which `stillopen` is the built command. */
export function pathWithCommand(folder) {
  mkdirSync(folder);
  const command = `NODE_OPTIONS='${process.env.NODE_OPTIONS}' exec '${process.execPath}' '${MAIN}'`;
  const script = `#!/bin/sh\n${command} "$@"\n`;
  writeFileSync(`${folder}/stillopen`, script, { mode: 0o755 });
  return `${folder}:${process.env.PATH}`;
}
