// A README's relative links lead nowhere once its package is installed. Only the release workflow knows
// the repository's address, so this runs there, in a checkout that is then thrown away.
import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { manifestIn, PUBLISHED, ROOT } from "./published.js";

const { GITHUB_SERVER_URL, GITHUB_REPOSITORY, GITHUB_SHA } = process.env;
if (!GITHUB_SERVER_URL || !GITHUB_REPOSITORY || !GITHUB_SHA)
  throw new Error("Release with the Release workflow, which gives the repository's address.");
const home = `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}`;

for (const { folder } of PUBLISHED) {
  const directory = relative(ROOT, folder);
  const repository = { type: "git", url: `git+${home}.git`, directory };
  const manifest = { ...manifestIn(folder), repository };
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);

  const readme = join(folder, "README.md");
  const absolute = (link) => new URL(link, `${home}/blob/${GITHUB_SHA}/${directory}/README.md`);
  writeFileSync(readme, readFileSync(readme, "utf8").replace(/(?<=\]\()[^)]+/g, absolute));
}
