import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { pathWithCommand } from "../../../../apps/cli/test/docs-page.js";
import { scratch } from "../../harness/scratch.js";
import { createAppDatabase } from "./app-database.js";
import { BLOCKS } from "./pages.js";

/** `protect` runs until it is stopped. Here it is stopped once it is ready, and has to end well. */
const PRELUDE = `
set -euo pipefail
stillopen() {
  if [ "$1" != protect ]; then command stillopen "$@"; return; fi
  env stillopen "$@" 2> protect.log &
  until grep -qs '"ready"' protect.log; do kill -0 $!; sleep 0.1; done
  kill $!
  wait $!
}
npx() { "$@"; }
`;

/** A folder stands in for a bucket, and a test has no past to go back to. Installing is checked elsewhere. */
function adapted(code) {
  return code
    .replace(/\b(s3|az):\/\//g, "./")
    .replace(/--at "[^"]* ago"/g, "")
    .replace(/^(npm|pnpm|git) .*/gm, "");
}

const scripts = new Map();
for (const { page, language, code } of BLOCKS) {
  if (!page.endsWith("README.md") || language !== "sh" || !/stillopen (backup|protect)/.test(code))
    continue;
  scripts.set(page, (scripts.get(page) ?? PRELUDE) + adapted(code));
}

test.each([...scripts])("the commands of %s work, in their order", async (_, script) => {
  const path = scratch();
  createAppDatabase(path());
  const options = { cwd: path(), env: { PATH: pathWithCommand(path("bin")) } };
  const { stdout } = await promisify(execFile)("bash", ["--norc", "-c", script], options);
  expect(stdout).toMatch(/restored/i);
});
