// Many databases under one process: what they cost while idle, and how soon a busy one's commits are shipped.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { alternate, type Bench, check, percentile, type Suite } from "./bench.js";
import { childrenOf, cpuMsOfChildren, has, run, STILLOPEN } from "./programs.js";
import { openSqlite } from "./sqlite.js";
import { ENV, namesIn } from "./sqlite-log/sidecar.js";

const MIB = 2 ** 20;
const COMMITS_A_SECOND = 3;
const GIVE_UP_MS = 300_000;
const PROGRESS_EVERY = 200;

interface Event {
  readonly time: string;
  readonly event: string;
  readonly source: string;
  readonly position: number;
}

export const idleFleet: Suite = async (bench) => {
  const names = has(bench, "litestream") ? ["StillOpen", "Litestream"] : ["StillOpen"];
  const found = await alternate(bench, names, async (name) => {
    const folder = makeTenants(bench, bench.fleet.few);
    const running = await (name === "StillOpen" ? protect : replicate)(bench, folder);
    await setTimeout(bench.warmUpSeconds * 3000);
    // Long enough for a heartbeat, and for whatever else comes each minute.
    const cost = await costWhile(running.child, () => setTimeout(bench.seconds * 8000));
    await running.stop([0]);
    return cost;
  });
  const [ours, peer] = [found.StillOpen as Cost, found.Litestream];
  const work = `${bench.fleet.few} idle databases`;
  return [
    {
      work: `${work}: memory`,
      ours: `${Math.round(ours.mebibytes)} MiB`,
      ...(peer && { peer: `Litestream ${Math.round(peer.mebibytes)} MiB` }),
      target: { text: "150 MiB", met: ours.mebibytes <= 150 },
    },
    {
      work: `${work}: share of a core`,
      ours: `${ours.percent.toFixed(2)}%`,
      ...(peer && { peer: `Litestream ${peer.percent.toFixed(2)}%` }),
      target: { text: "1%", met: ours.percent <= 1 },
    },
  ];
};

export const busyFleet: Suite = async (bench) => {
  const { few, many } = bench.fleet;
  const { StillOpen: ours } = await alternate(bench, ["StillOpen"], async () => {
    const folder = makeTenants(bench, many);
    const started = performance.now();
    const { child, events, stop } = await protect(bench, folder);
    const startSeconds = (performance.now() - started) / 1000;
    bench.say(`  ${many} first backups took ${startSeconds.toFixed(1)} s`);
    await setTimeout(bench.warmUpSeconds * 3000);
    const busy = Array.from({ length: few }, (_, index) => index * Math.floor(many / few));
    const commitTimes = busy.map((): number[] => []);
    const cost = await costWhile(child, () => write(bench, folder, busy, commitTimes));
    const createdAt = Date.now();
    makeTenant(folder, many);
    const isNoticed = ({ event, source }: Event): boolean =>
      event === "added" && source === nameOf(many);
    await until(child, "it noticed a new database", () => events.some(isNoticed));
    const noticedMs = Date.parse(events.find(isNoticed)?.time ?? "") - createdAt;
    await setTimeout(bench.warmUpSeconds * 500);
    const peak = `${Math.round(cost.mebibytes)} MiB`;
    bench.say(`  the commits are made, at ${peak}; stopping protect and checking restores`);
    await stop([0, busy.at(-1) ?? 0, many]);
    const lags = busy.flatMap((tenant, index) =>
      lagsOf(events, nameOf(tenant), commitTimes[index] ?? []),
    );
    const [medianLagMs, lagMs] = [percentile(lags, 0.5), percentile(lags, 0.99)];
    return { ...cost, startSeconds, noticedMs, medianLagMs, lagMs };
  });
  const work = `${many} databases, ${few} of them busy`;
  return [
    {
      work: `${work}: memory`,
      ours: `${Math.round(ours.mebibytes)} MiB`,
      target: { text: "300 MiB", met: ours.mebibytes <= 300 },
    },
    {
      work: `${work}: 99% of commits shipped within`,
      ours: `${ours.lagMs} ms`,
      target: { text: "2 s", met: ours.lagMs <= 2000 },
    },
    {
      work: `${work}: a new one noticed within`,
      ours: `${ours.noticedMs} ms`,
      target: { text: "2 s", met: ours.noticedMs <= 2000 },
    },
    { work: `${work}: share of a core`, ours: `${ours.percent.toFixed(1)}%` },
    { work: `${work}: all first backups`, ours: `${ours.startSeconds.toFixed(1)} s` },
  ];
};

const nameOf = (tenant: number): string => `tenant-${tenant}.db`;

function makeTenants(bench: Bench, count: number): string {
  const folder = bench.folder("tenants");
  for (let tenant = 0; tenant < count; tenant++) makeTenant(folder, tenant);
  return folder;
}

function makeTenant(folder: string, tenant: number): void {
  const database = openSqlite(join(folder, nameOf(tenant)));
  database.exec(`PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; BEGIN; CREATE TABLE notes (text);
    WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500)
    INSERT INTO notes SELECT hex(randomblob(50)) FROM n; COMMIT`);
  database.close();
}

/** The busy ones take turns, at an even pace. */
async function write(
  bench: Bench,
  folder: string,
  busy: number[],
  times: number[][],
): Promise<void> {
  const databases = busy.map((tenant) => openSqlite(join(folder, nameOf(tenant))));
  const [start, gapMs] = [performance.now(), 1000 / COMMITS_A_SECOND / busy.length];
  for (const database of databases) database.exec("PRAGMA synchronous = NORMAL");
  for (let commit = 0; commit * gapMs < bench.seconds * 4000; commit++) {
    await setTimeout(Math.max(start + commit * gapMs - performance.now(), 0));
    databases[commit % busy.length]?.exec("INSERT INTO notes VALUES (hex(randomblob(50)))");
    times[commit % busy.length]?.push(Date.now());
  }
  for (const database of databases) database.close();
}

/** Each commit is the next position after the first backup's. */
function lagsOf(events: readonly Event[], name: string, times: readonly number[]): number[] {
  const own = events.filter(({ source }) => source === name);
  const base = own.find(({ event }) => event === "backup")?.position ?? Number.NaN;
  return times.map((time, index) => {
    const shipment = own.find(
      ({ event, position }) => event === "shipped" && position > base + index,
    );
    check(shipment !== undefined, `a commit of ${name} was never shipped`);
    return Date.parse(shipment?.time ?? "") - time;
  });
}

async function protect(bench: Bench, folder: string) {
  const repository = bench.folder("repository");
  const child = spawn(
    process.execPath,
    [STILLOPEN, "protect", `sqlite:${folder}/*.db`, repository],
    {
      env: { ...process.env, ...ENV },
      stdio: ["ignore", "ignore", "pipe"],
    },
  );
  const [events, closed] = [[] as Event[], once(child, "close")];
  // A failed check must not leave it running.
  process.once("exit", () => child.kill("SIGKILL"));
  let backups = 0;
  createInterface(child.stderr).on("line", (line) => {
    if (!line.startsWith("{")) return bench.say(line);
    const event: Event = JSON.parse(line);
    events.push(event);
    if (event.event === "problem") bench.say(line);
    if (event.event === "backup" && ++backups % PROGRESS_EVERY === 0)
      bench.say(`  ${backups} backups`);
  });
  await until(child, "it was ready", () => events.some(({ event }) => event === "ready"));
  /** It ends with a restore of these, and a comparison. */
  const stop = async (compared: readonly number[]): Promise<void> => {
    child.kill("SIGTERM");
    check((await closed)[0] === 0, "protect did not ship its tail");
    const restored = bench.folder("restored");
    for (const name of compared.map(nameOf)) {
      const to = join(restored, name);
      await run(
        process.execPath,
        [STILLOPEN, "restore", repository, `sqlite:${to}`, "--source", name],
        ENV,
      );
      check(textIn(to) === textIn(join(folder, name)), `${name} differs`);
    }
  };
  return { child, events, stop };
}

async function until(child: ChildProcess, what: string, isSo: () => boolean): Promise<void> {
  for (const start = performance.now(); !isSo(); await setTimeout(50)) {
    check(child.exitCode === null && child.signalCode === null, `protect ended before ${what}`);
    check(performance.now() - start < GIVE_UP_MS, `five minutes passed before ${what}`);
  }
}

async function replicate(bench: Bench, folder: string) {
  const [replica, config] = [
    bench.folder("replica"),
    join(bench.folder("config"), "litestream.yml"),
  ];
  const dbs = [
    { dir: folder, pattern: "*.db", watch: true, replica: { type: "file", path: replica } },
  ];
  writeFileSync(config, JSON.stringify({ dbs }));
  const child = spawn("litestream", ["replicate", "-config", config], { stdio: "ignore" });
  const closed = once(child, "close");
  while (namesIn(replica).filter((name) => name.endsWith(".ltx")).length < bench.fleet.few) {
    check(child.exitCode === null, "Litestream ended before its first copies");
    await setTimeout(100);
  }
  const stop = async (): Promise<void> => {
    child.kill("SIGTERM");
    await closed;
  };
  return { child, stop };
}

function textIn(path: string): unknown {
  const database = openSqlite(path);
  try {
    return database.prepare("SELECT group_concat(text) AS text FROM notes").get()?.text;
  } finally {
    database.close();
  }
}

type Cost = { mebibytes: number; percent: number };

/** The peak of the proportional memory of a process and its children, and their share of a core. */
async function costWhile({ pid = 0 }: ChildProcess, work: () => Promise<unknown>): Promise<Cost> {
  const memoryOf = (each: number | string): number =>
    childrenOf(each).reduce(
      (sum, child) => sum + memoryOf(child),
      1024 * Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${each}/smaps_rollup`, "utf8"))?.[1]),
    );
  let bytes = memoryOf(pid);
  const sampler = setInterval(() => {
    bytes = Math.max(bytes, memoryOf(pid));
  }, 2000);
  const [cpuBefore, start] = [cpuMsOfChildren(process.pid), performance.now()];
  await work().finally(() => clearInterval(sampler));
  const percent = (100 * (cpuMsOfChildren(process.pid) - cpuBefore)) / (performance.now() - start);
  return { mebibytes: bytes / MIB, percent };
}
