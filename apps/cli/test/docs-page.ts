import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { MAIN } from "./command-line.js";

/** A page's shell blocks, under the headings that have any. */
export function scriptsOf(page) {
  const text = readFileSync(new URL(`../../../docs/${page}`, import.meta.url), "utf8");
  const sections = text
    .split(/^## /m)
    .map((section) => [
      section.split("\n")[0],
      [...section.matchAll(/^```(?:ba)?sh\n(.*?)^```/gms)].map(([, script]) => script),
    ]);
  return Object.fromEntries(sections.filter(([, scripts]) => scripts.length > 0));
}

/** A PATH on which `stillopen` is the built command. */
export function pathWithCommand(folder) {
  mkdirSync(folder);
  const script = `#!/bin/sh\nexec '${process.execPath}' '${MAIN}' "$@"\n`;
  writeFileSync(`${folder}/stillopen`, script, { mode: 0o755 });
  return `${folder}:${process.env.PATH}`;
}
