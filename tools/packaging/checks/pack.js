import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PUBLISHED } from "../published.js";

/** Packs every package once, and gives the checks each one's file by name. */
export default function pack({ provide }) {
  const packs = mkdtempSync(join(tmpdir(), "stillopen-packs-"));
  const files = {};
  for (const { name, folder } of PUBLISHED) {
    files[name] = join(packs, `${name.split("/").at(-1)}.tgz`);
    execFileSync("pnpm", ["pack", "--out", files[name]], { cwd: folder, stdio: "pipe" });
  }
  provide("packed", files);
  return () => rmSync(packs, { recursive: true });
}
