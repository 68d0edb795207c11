// Node takes about a millisecond for each module that it loads, and a backup needs some four hundred of ours.
// So tsc writes a package's modules to modules/, and this joins them into the few files of dist/, which is published.
// It works on the package in the working folder, and takes another place for dist/ as its argument.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { buildSync } from "esbuild";
import { manifestIn } from "./published.js";

/** What a worker or a child process runs. */
const SCRIPT = /main\.ts$/;

const filesIn = (folder, pattern) =>
  existsSync(folder)
    ? readdirSync(folder, { recursive: true }).filter((file) => pattern.test(file))
    : [];

const to = process.argv[2] ?? "dist";
// Each export and each script keeps its path. What they share, or load on demand, goes to files beside them.
const exported = Object.values(manifestIn(".").exports ?? {}).map((each) =>
  relative("dist", each.default),
);
const scripts = filesIn("src", SCRIPT).map((file) => file.replace(/ts$/, "js"));
for (const stale of filesIn(to, /\.js$/)) rmSync(join(to, stale));
buildSync({
  entryPoints: [...exported, ...scripts].map((file) => join("modules", file)),
  outbase: "modules",
  outdir: to,
  bundle: true,
  splitting: true,
  packages: "external",
  format: "esm",
  platform: "node",
});
