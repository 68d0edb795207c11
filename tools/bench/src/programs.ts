import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Bench } from "./bench.js";

const PACKAGES = { restic: "restic", litestream: "litestream", minio: "minio-server" } as const;

export const STILLOPEN = fileURLToPath(
  new URL("../node_modules/stillopen/dist/main.js", import.meta.url),
);

/** Whether a peer is on the PATH. If not, says how to get it. */
export function has(bench: Bench, program: keyof typeof PACKAGES): boolean {
  if (!spawnSync(program, ["--help"], { stdio: "ignore" }).error) return true;
  bench.say(
    `${program} is missing, so its rows are left out. Install it, for example with\n` +
      `  micromamba create -y -p .tools -c conda-forge ${Object.values(PACKAGES).join(" ")} && export PATH="$PATH:$PWD/.tools/bin"`,
  );
  return false;
}

export interface Ran {
  readonly seconds: number;
  /** The peak of anonymous resident memory, since LMDB maps its file, with any child processes. Linux only. */
  readonly memory: number;
  readonly output: string;
}

/** With `stopAt`, the program is timed until it prints that, and is then asked to stop. */
export async function run(
  command: string,
  args: readonly string[],
  env: Record<string, string> = {},
  stopAt?: RegExp,
): Promise<Ran> {
  const started = performance.now();
  const child = spawn(command, args, {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let [memory, output, errors] = [0, "", ""];
  child.stdout.setEncoding("utf8").on("data", (text) => {
    output += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text) => {
    errors += text;
  });
  let ended: number | undefined;
  for (const stream of stopAt ? [child.stdout, child.stderr] : []) {
    stream.on("data", () => {
      if (ended !== undefined || !stopAt?.test(output + errors)) return;
      ended = performance.now();
      child.kill("SIGTERM");
    });
  }
  const sampler = setInterval(() => {
    memory = Math.max(memory, anonymousBytesOf(child.pid));
  }, 20);
  const [code] = await once(child, "close").finally(() => clearInterval(sampler));
  if (code !== 0) throw new Error(`${command} ${args.join(" ")} failed:\n${output}${errors}`);
  return { seconds: ((ended ?? performance.now()) - started) / 1000, memory, output };
}

export function anonymousBytesOf(pid: number | string | undefined): number {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    const own = 1024 * Number(/RssAnon:\s+(\d+)/.exec(status)?.[1] ?? 0);
    // Until a new child runs its own program, it shows its parent's pages.
    const commandOf = (each: typeof pid): string => readFileSync(`/proc/${each}/cmdline`, "utf8");
    return children
      .filter((child) => commandOf(child) !== commandOf(pid))
      .reduce((sum, child) => sum + anonymousBytesOf(child), own);
  } catch {
    return 0;
  }
}

function ofThreads(pid: number | string, file: string): string[] {
  return readdirSync(`/proc/${pid}/task`).map((id) =>
    readFileSync(`/proc/${pid}/task/${id}/${file}`, "utf8"),
  );
}

/** Linux only. */
export function childrenOf(pid: number | string): string[] {
  return process.platform === "linux"
    ? (ofThreads(pid, "children").join(" ").match(/\d+/g) ?? [])
    : [];
}

/** Of every thread of every descendant. */
export function cpuMsOfChildren(pid: number | string): number {
  let ms = 0;
  for (const child of childrenOf(pid)) {
    for (const line of ofThreads(child, "schedstat")) ms += Number.parseInt(line, 10) / 1e6;
    ms += cpuMsOfChildren(child);
  }
  return ms;
}

function filesAt(path: string): string[] {
  if (statSync(path).isFile()) return [path];
  return readdirSync(path, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
}

export function bytesIn(folder: string): number {
  return filesAt(folder).reduce((sum, file) => sum + statSync(file).size, 0);
}

/**
 * Brings files into the page cache, so that no contender is timed on a colder one than another.
 * Another process reads them: closing a database's file in this one would drop SQLite's locks.
 */
export function warmUp(path: string): void {
  spawnSync("cat", filesAt(path), { stdio: "ignore" });
}

/** So that one contender does not pay for the last one's unwritten pages. */
export function flushDisk(): void {
  spawnSync("sync");
}

/** The seconds that the disk needs for these bytes, with no other work. */
export async function copyAndSync(bench: Bench, from: string): Promise<number> {
  const to = join(bench.folder("plain"), "copy");
  flushDisk();
  warmUp(from);
  const { seconds } = await run("dd", [`if=${from}`, `of=${to}`, "bs=4194304", "conv=fsync"]);
  rmSync(to);
  return seconds;
}
