import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { scratch } from "../../../tools/end-to-end/harness/scratch.js";

const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));

export const scratchFolder = () => scratch()();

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
