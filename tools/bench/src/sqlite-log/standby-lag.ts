import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { startMinio, type TestServer } from "@stillopen/test-servers";
import { alternate, type Bench, check, median, type Row, type Suite } from "../bench.js";
import { destinationOn } from "../bulk/tools.js";
import { has, STILLOPEN } from "../programs.js";
import { openSqlite } from "../sqlite.js";
import { seconds } from "../table.js";
import { ENV } from "./sidecar.js";

const LIMIT_SECONDS = 2;
/** The pauses between commits: a busy app, and one that lets the standby slow down to its idle pace. */
const PAUSES_MS = { "100 commits a second": 10, "one commit every 10 s": 10_300 };

/** From when `protect` has stored a shipment until a connection that stays open reads it in the standby. */
export const standbyLag: Suite = async (bench) => {
  const server = has(bench, "minio") ? await startMinio() : undefined;
  try {
    const names = Object.keys(PAUSES_MS) as (keyof typeof PAUSES_MS)[];
    const results = await alternate(bench, names, (name) =>
      measure(bench, server, PAUSES_MS[name]),
    );
    return names.map((name): Row => {
      const { typical, worst } = results[name];
      return {
        work: `A standby's lag behind ${server ? "MinIO" : "a folder"}, at ${name}: median and worst`,
        ours: `${seconds(typical)}, ${seconds(worst)}`,
        target: { text: `${LIMIT_SECONDS} s`, met: worst <= LIMIT_SECONDS },
      };
    });
  } finally {
    await server?.stop();
  }
};

async function measure(
  bench: Bench,
  server: TestServer | undefined,
  pauseMs: number,
): Promise<{ typical: number; worst: number }> {
  const [path, copy] = ["primary", "standby"].map((name) => join(bench.folder(name), "app.db")) as [
    string,
    string,
  ];
  const app = openSqlite(path, 60_000);
  app.exec("PRAGMA journal_mode = WAL; CREATE TABLE events (id INTEGER PRIMARY KEY, body BLOB)");
  const { url } = destinationOn(bench, server);
  const shipments: { position: number; at: number }[] = [];
  const primary = await start(["protect", `sqlite:${path}`, url], ({ event, position, time }) => {
    if (event === "shipped") shipments.push({ position, at: Date.parse(time) });
  });
  const standby = await start(["restore", url, `sqlite:${copy}`, "--follow"]);
  const reader = openSqlite(copy);
  const last = reader.prepare("SELECT coalesce(max(id), 0) AS id FROM events");
  // Each commit adds one row, and takes one position.
  const seenAt: number[] = [];
  const watcher = setInterval(() => {
    const { id } = last.get() as { id: number };
    while (seenAt.length < id) seenAt.push(Date.now());
  }, 5);
  let commits = 0;
  try {
    const end = Date.now() + 4000 * bench.seconds;
    do {
      await setTimeout(Math.min(pauseMs, 1500 * bench.seconds));
      app.exec("INSERT INTO events (body) VALUES (randomblob(200))");
      commits++;
    } while (Date.now() < end);
    for (const deadline = Date.now() + 60_000; seenAt.length < commits; await setTimeout(20))
      check(Date.now() < deadline, "the standby did not catch up");
  } finally {
    clearInterval(watcher);
    await Promise.all([primary.stop(), standby.stop()]);
  }
  const [wanted, found] = [app, reader].map((each) => {
    const rows = JSON.stringify(each.prepare("SELECT id, hex(body) FROM events").all());
    each.close();
    return rows;
  });
  check(wanted === found, "the standby has other rows");
  const lags = shipments.flatMap(({ position, at }) => {
    const seen = seenAt[position - primary.position - 1];
    return seen === undefined ? [] : [Math.max(seen - at, 0) / 1000];
  });
  check(lags.length > 0, "no shipment was logged");
  return { typical: median(lags), worst: Math.max(...lags) };
}

interface Logged {
  readonly event: string;
  readonly time: string;
  readonly position: number;
}

/** Resolves once the command has logged that it is ready. */
async function start(
  words: readonly string[],
  onLine?: (line: Logged) => void,
): Promise<{ position: number; stop(): Promise<unknown> }> {
  const env = { ...process.env, ...ENV };
  const child = spawn(process.execPath, [STILLOPEN, ...words], {
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const closed = once(child, "close");
  const position = await new Promise<number>((resolve, reject) => {
    createInterface(child.stderr).on("line", (text) => {
      const line = text.startsWith("{") ? (JSON.parse(text) as Logged) : undefined;
      if (line?.event === "ready") resolve(line.position);
      if (line) onLine?.(line);
    });
    void closed.then(() => reject(new Error(`${words[0]} ended before it was ready.`)));
  });
  const stop = (): Promise<unknown> => {
    child.kill("SIGTERM");
    return closed;
  };
  return { position, stop };
}
