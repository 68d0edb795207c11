import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Bench, check, PASSPHRASE } from "../bench.js";
import { destinationOn, litestreamConfig } from "../bulk/tools.js";
import { anonymousBytesOf, type Ran, run, STILLOPEN } from "../programs.js";

export const ENV = { STILLOPEN_PASSPHRASE: PASSPHRASE };

/** Our `protect` or Litestream's `replicate`, with its defaults, shipping a database to a folder. */
export interface Sidecar {
  readonly folder: string;
  /** Lets it ship what is left. Gives the peak of its anonymous memory, with its children's. */
  stop(): Promise<number>;
  restore(to: string): Promise<Ran>;
}

/** Resolves once it has made its first copy. */
export async function startSidecar(
  bench: Bench,
  name: "StillOpen" | "Litestream",
  path: string,
): Promise<Sidecar> {
  const destination = destinationOn(bench, undefined);
  const folder = destination.url;
  const config = litestreamConfig(path, destination, bench.folder("config"));
  const isOurs = name === "StillOpen";
  const program = isOurs ? process.execPath : "litestream";
  const start = isOurs
    ? [STILLOPEN, "protect", `sqlite:${path}`, folder]
    : ["replicate", ...config];
  const child = spawn(program, start, { env: { ...process.env, ...ENV }, stdio: "ignore" });
  const exited = once(child, "exit");
  const firstSign = isOurs ? /^published\/.+\// : /\.ltx$/;
  while (!namesIn(folder).some((each) => firstSign.test(each))) {
    check(child.exitCode === null, `${name} ended before its first copy`);
    await setTimeout(50);
  }
  let memory = 0;
  const sampler = setInterval(() => {
    memory = Math.max(memory, anonymousBytesOf(child.pid));
  }, 20);
  return {
    // Litestream's other levels repeat what this one has.
    folder: isOurs ? folder : join(folder, "ltx", "0"),
    async stop() {
      child.kill("SIGTERM");
      await exited;
      clearInterval(sampler);
      return memory;
    },
    restore: (to) =>
      run(
        program,
        isOurs
          ? [STILLOPEN, "restore", folder, `sqlite:${to}`]
          : ["restore", ...config, "-o", to, path],
        ENV,
      ),
  };
}

export function namesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" });
}
