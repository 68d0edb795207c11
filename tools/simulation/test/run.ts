import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));

export const LONG = process.env.STILLOPEN_LONG === "1";

/** In a process of its own, since the simulation takes over the timers and the module loader. */
export function simulate(...args) {
  const options = { encoding: "utf8", maxBuffer: 2 ** 28, timeout: 30 * 60_000 };
  // Nearly all that a run allocates dies young.
  const command = ["--max-semi-space-size=64", MAIN, ...args];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, options);
  const lines = stdout.trimEnd().split("\n");
  const totals = lines.at(-1).startsWith("{") ? JSON.parse(lines.pop()) : undefined;
  return { status, stderr, lines, totals };
}
