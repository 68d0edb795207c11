import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { scratch } from "./scratch.js";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

const namesIn = (folder) => readdirSync(join(ROOT, folder)).map((name) => `${folder}/${name}`);

/** The manual and the READMEs, by their paths in the checkout. */
export const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...["packages", "drivers", "apps", "tools"]
    .flatMap(namesIn)
    .map((folder) => `${folder}/README.md`),
  ...["docs", "docs/guides", "docs/reference", "docs/internals"].flatMap(namesIn),
].filter((page) => page.endsWith(".md") && existsSync(join(ROOT, page)));

/** The code blocks of a page, given by its path in the checkout. `heading` is of the second level. */
export function codeBlocksOf(page) {
  const text = readFileSync(join(ROOT, page), "utf8").replaceAll("\r\n", "\n");
  const blocks = [];
  let heading = "";
  for (const match of text.matchAll(/^## ([^\n]*)|^ *```(\w*)\n(.*?)^ *```/gms)) {
    const [, title, language, code] = match;
    const line = text.slice(0, match.index).split("\n").length;
    if (title === undefined) blocks.push({ page, line, heading, language, code });
    else heading = title;
  }
  return blocks;
}

/** As `scratch`, for a project in which our packages are installed. */
export function scratchProject() {
  const path = scratch();
  symlinkSync(join(ROOT, "tools/end-to-end/node_modules"), path("node_modules"), "junction");
  writeFileSync(path("package.json"), '{ "type": "module" }');
  return path;
}
