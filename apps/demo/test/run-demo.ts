import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "stillopen-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs in a process group of its own, with `folder` as its home, working and temporary folder. */
export function startDemo(flags, env = {}) {
  const folder = scratchFolder();
  const child = spawn(process.execPath, [MAIN, ...flags], {
    cwd: folder,
    detached: true,
    // No cloud settings are inherited.
    env: { HOME: folder, TMPDIR: folder, AWS_EC2_METADATA_DISABLED: "true", ...env },
  });
  const demo = { child, folder, stdout: "", stderr: "", ended: once(child, "close") };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].on("data", (chunk) => {
      demo[stream] += chunk;
    });
  }
  onTestFinished(async () => {
    child.kill();
    await demo.ended;
  });
  return demo;
}

export async function runDemo(flags, env?) {
  const demo = startDemo(flags, env);
  const [code] = await demo.ended;
  return { ...demo, code };
}
