import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { codeBlocksOf, ROOT } from "../../harness/pages.js";

const namesIn = (folder) => readdirSync(join(ROOT, folder)).map((name) => `${folder}/${name}`);

const PAGES = [
  "README.md",
  ...["packages", "drivers", "apps", "tools"]
    .flatMap(namesIn)
    .map((folder) => `${folder}/README.md`),
  ...["docs", "docs/guides", "docs/reference", "docs/internals"]
    .flatMap(namesIn)
    .filter((name) => name.endsWith(".md")),
].filter((page) => existsSync(join(ROOT, page)));

export const BLOCKS = PAGES.flatMap(codeBlocksOf);
