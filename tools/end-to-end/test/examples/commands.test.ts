import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { pathWithCommand } from "../../../../apps/cli/test/docs-page.js";
import { hasShell } from "../../../../packages/sqlite/test/writers.js";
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

const WALK_THROUGH = "Try it in ten minutes";
const FIRST_GUIDES = ["docs/guides/sqlite.md", "docs/guides/store.md"];

function isOfAStory({ page, heading, language, code }) {
  if (language !== "sh" || heading === WALK_THROUGH) return false;
  if (FIRST_GUIDES.includes(page)) return true;
  return page.endsWith("README.md") && /stillopen (backup|protect)/.test(code);
}

const scripts = new Map();
for (const block of BLOCKS.filter(isOfAStory))
  scripts.set(block.page, (scripts.get(block.page) ?? PRELUDE) + adapted(block.code));

test.each([...scripts])("the commands of %s work, in their order", async (_, script) => {
  const path = scratch();
  createAppDatabase(path());
  const options = { cwd: path(), env: { PATH: pathWithCommand(path("bin")) } };
  const { stdout } = await promisify(execFile)("bash", ["--norc", "-c", script], options);
  expect(stdout).toMatch(/restored/i);
});

test.runIf(hasShell())("the README's walk-through works as it is typed", async () => {
  const path = scratch();
  const blocks = BLOCKS.filter(({ heading }) => heading === WALK_THROUGH);
  // After a failure, the `protect` that the README left in the background must not stay behind.
  const prelude = "set -euo pipefail; trap 'kill $(jobs -p) 2> /dev/null || true' EXIT\n";
  const script = prelude + blocks.map(({ code }) => code).join("");
  const options = { cwd: path(), env: { PATH: pathWithCommand(path("bin")) } };
  const { stdout } = await promisify(execFile)("bash", ["--norc", "-c", script], options);
  const orders = "1|tea\n2|rice\n3|salt\n9|figs\n";
  const [beforeTheLoss, restored] = stdout.split(/^Restored/m);
  expect(beforeTheLoss).toContain("3 deleted");
  expect(beforeTheLoss).toContain(orders);
  expect(restored).toContain(orders);
});
