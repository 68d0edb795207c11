// An install from Git gets the root package alone, and npm knows nothing of pnpm's workspace. So this
// compiles our packages into a node_modules folder of their own, where they find each other. All else
// that they import comes from the root's dependencies.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { PUBLISHED, ROOT } from "./published.js";

// For an install from Git, npm runs this as `prepare` and pnpm as `prepack`. pnpm's `prepare` is that of
// any install in a checkout, which has no use for it.
const isPacking = process.env.npm_lifecycle_event === "prepack";
if (isPacking || !existsSync(join(ROOT, "node_modules/.pnpm"))) {
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  const joinModules = join(ROOT, "tools/packaging/join-modules.js");
  for (const { name, folder } of PUBLISHED) {
    const to = join(ROOT, "bundle/node_modules", name);

    for (const command of [
      [tsc, "--noCheck"],
      [joinModules, join(to, "dist")],
    ])
      execFileSync(process.execPath, command, { cwd: folder, stdio: "inherit" });
    copyFileSync(join(folder, "package.json"), join(to, "package.json"));
  }
}
