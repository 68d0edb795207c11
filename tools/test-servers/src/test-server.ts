import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp } from "node:fs/promises";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { freePort } from "./listen.js";

export type Environment = Record<string, string>;

export interface TestServer {
  /** A location in the server's bucket or container. The default prefix is new at each call. */
  url(prefix?: string): string;
  /** Such as `http://127.0.0.1:40123`. */
  readonly endpoint: string;
  /** What a driver with its default client needs in its environment. */
  readonly env: Environment;
  envThrough(proxyEndpoint: string): Environment;
  /** Ends the server and removes its folder. */
  stop(): Promise<void>;
}

export interface Recipe {
  readonly name: string;
  readonly rootUrl: string;
  readonly serverEnv: Environment;
  command(folder: string, port: number): string[];
  clientEnv(endpoint: string): Environment;
  /** Called until it succeeds, so it is the readiness check too. */
  makeBucket(endpoint: string, signal: AbortSignal): Promise<unknown>;
}

const KEEPER = fileURLToPath(new URL("../dist/keeper.js", import.meta.url));
const START_LIMIT_MS = 90_000;
const POLL_MS = 50;

/** Tries a few times, because another process can take the port before the server binds it. */
export async function startServer(recipe: Recipe, triesLeft = 3): Promise<TestServer> {
  const port = await freePort();
  const endpoint = `http://127.0.0.1:${port}`;
  const folder = await mkdtemp(join(tmpdir(), `stillopen-${recipe.name}-`));
  const keeper = spawn(process.execPath, [KEEPER, folder, ...recipe.command(folder, port)], {
    // Nothing else is inherited: a developer's own settings could point the server elsewhere.
    env: { PATH: process.env.PATH, HOME: folder, ...recipe.serverEnv },
    stdio: ["pipe", "ignore", "pipe"],
  });
  const closed = once(keeper, "close");
  let output = "";
  keeper.stderr.on("data", (chunk) => {
    output = `${output}${chunk}`.slice(-4000);
  });
  const handles = [keeper, keeper.stdin as Socket, keeper.stderr as Socket];

  async function stop(): Promise<void> {
    for (const handle of handles) handle.ref();
    keeper.stdin.destroy();
    await closed;
  }

  const deadline = AbortSignal.timeout(START_LIMIT_MS);
  for (;;) {
    try {
      await recipe.makeBucket(endpoint, deadline);
      break;
    } catch (cause) {
      if (keeper.exitCode !== null || deadline.aborted) {
        await stop();
        if (triesLeft > 1 && !deadline.aborted) return startServer(recipe, triesLeft - 1);
        throw new Error(`${recipe.name} did not start. ${output}`, { cause });
      }
      await sleep(POLL_MS);
    }
  }

  // A forgotten server must not keep its parent alive.
  for (const handle of handles) handle.unref();
  return {
    url: (prefix = randomUUID()) => `${recipe.rootUrl}/${prefix}`,
    endpoint,
    env: recipe.clientEnv(endpoint),
    envThrough: recipe.clientEnv,
    stop,
  };
}
