import { join } from "node:path";
import { BEST_CODEC } from "@stillopen/objects/internal";
import { startMinio, type TestServer } from "@stillopen/test-servers";
import { alternate, type Bench, check, median, type Row, type Suite } from "../bench.js";
import { copyAndSync, flushDisk, has, type Ran, run, warmUp } from "../programs.js";
import { against, mebibytes, seconds } from "../table.js";
import { sqliteSubject, storeSubject } from "./subjects.js";
import {
  type Destination,
  destinationOn,
  litestream,
  restic,
  stillOpen,
  type Tool,
} from "./tools.js";

const MEMORY_LIMIT = 256 * 2 ** 20;

/** How many times as fast as each peer we mean to be. */
const LEAST = {
  folder: {
    store: {
      restic: { full: 2, incremental: 10, restore: 1 },
      litestream: { full: 2, restore: 3 },
    },
    SQLite: { restic: { full: 2, restore: 1.25 }, litestream: { full: 2, incremental: 2 } },
  },
  minio: {
    store: { restic: { full: 1.5, restore: 0.9 }, litestream: { full: 1.5 } },
    SQLite: { restic: {}, litestream: {} },
  },
} as const;

type Figures = Record<
  | "full"
  | "incremental"
  | "restore"
  | "durableRestore"
  | "fullBytes"
  | "addedBytes"
  | "copyShare"
  | "backupMemory"
  | "restoreMemory",
  number
>;

/** A full backup, a change to 1%, another backup, and a restore, which is checked and so proves both. */
async function cycle(
  bench: Bench,
  name: string,
  destination: Destination,
  tool: Tool,
): Promise<Figures> {
  const prepare = (input: string | undefined): void => {
    flushDisk();
    if (input) warmUp(input);
  };
  prepare(tool.subject.path);
  const full = await tool.full();
  const fullBytes = await destination.bytes();
  await tool.subject.change();
  prepare(tool.subject.path);
  const incremental = await tool.incremental();
  const addedBytes = (await destination.bytes()) - fullBytes;
  prepare(destination.server ? undefined : destination.url);
  const restore = await tool.restore(bench.folder("restored"));
  // restic ends with its file still in the page cache.
  const flush = await run("sync", []);
  await tool.subject.expect(restore.restored, name);
  bench.folder("restored");
  await tool.forget();
  await destination.remove();
  return {
    full: full.seconds,
    incremental: incremental.seconds,
    restore: restore.seconds,
    durableRestore: restore.seconds + flush.seconds,
    fullBytes,
    addedBytes,
    copyShare: name.startsWith("StillOpen") ? shareOf(incremental, full) : Number.NaN,
    backupMemory: Math.max(full.memory, incremental.memory),
    restoreMemory: restore.memory,
  };
}

/** Where it cannot take an increment, our command takes a full backup. That is not what the row says. */
function shareOf(incremental: Ran, full: Ran): number {
  const { copyBytes, fullBecause } = JSON.parse(incremental.output);
  check(!fullBecause, `the increment was a full backup, because ${fullBecause}`);
  return copyBytes / JSON.parse(full.output).copyBytes;
}

function memoryOf({ backupMemory, restoreMemory }: Figures): string {
  return `${mebibytes(backupMemory)} and ${mebibytes(restoreMemory)}`;
}

function memoryRow(
  where: string,
  ours: Figures,
  peers: Record<string, Figures | undefined> = {},
): Row {
  const { backupMemory, restoreMemory } = ours;
  const target = { text: "256 MiB", met: Math.max(backupMemory, restoreMemory) < MEMORY_LIMIT };
  check(backupMemory > 0 && restoreMemory > 0, "memory could not be measured");
  return {
    work: `Memory of backup and restore, ${where}`,
    ours: memoryOf(ours),
    peer: Object.entries(peers)
      .flatMap(([name, each]) => (each ? `${name} ${memoryOf(each)}` : []))
      .join("; "),
    target,
  };
}

function rowsOf(
  where: string,
  ours: Figures,
  name: string,
  peer: Figures,
  least: Partial<Figures>,
): Row[] {
  const row = (
    work: string,
    figure: "full" | "incremental" | "restore" | "durableRestore",
    bytes?: "fullBytes" | "addedBytes",
  ): Row => {
    const shown = (each: Figures): string =>
      seconds(each[figure]) + (bytes ? `, ${mebibytes(each[bytes])}` : "");
    return {
      work: `${work}, ${where}`,
      ours: shown(ours),
      peer: `${name} ${shown(peer)}`,
      ...against(peer[figure] / ours[figure], least[figure]),
    };
  };
  return [
    row("Full backup", "full", "fullBytes"),
    row("Backup after a 1% change", "incremental", "addedBytes"),
    row("Restore", "restore"),
    ...(name === "restic" ? [row("Restore and sync", "durableRestore")] : []),
  ];
}

async function compare(
  bench: Bench,
  where: string,
  server: TestServer | undefined,
): Promise<Row[]> {
  const store = await storeSubject(bench.folder("store"), bench.records);
  const file = sqliteSubject(join(bench.folder("sqlite"), "records.db"), bench.records);
  const tools: Record<string, (destination: Destination) => Tool | Promise<Tool>> = {
    StillOpen: (to) => stillOpen(store, to, ""),
    ...(!server &&
      BEST_CODEC !== "lz4" && {
        "StillOpen with lz4": (to: Destination) =>
          stillOpen(store, to, "", ["--compressor", "lz4"]),
      }),
    "StillOpen on SQLite": (to) => stillOpen(file, to, "sqlite:"),
    ...(has(bench, "restic") && {
      restic: (to: Destination) => restic(file, to, bench.folder("cache")),
    }),
    ...(has(bench, "litestream") && {
      Litestream: (to: Destination) => litestream(file, to, bench.folder("config")),
    }),
  };
  const plainCopies: number[] = [];
  const results = await alternate(bench, Object.keys(tools), async (name) => {
    const destination = destinationOn(bench, server);
    file.checkpoint();
    if (name === "StillOpen" && !server) plainCopies.push(await copyAndSync(bench, file.path));
    return cycle(
      bench,
      name,
      destination,
      await (tools[name] as (typeof tools)[string])(destination),
    );
  }).finally(file.close);

  const { restic: ofRestic, Litestream: ofLitestream, "StillOpen with lz4": withLz4 } = results;
  const [ofStore, ofSqlite] = [
    results.StillOpen as Figures,
    results["StillOpen on SQLite"] as Figures,
  ];
  const least = server ? LEAST.minio : LEAST.folder;
  const beside = (name: string, peer: Figures | undefined, subject: keyof typeof least): Row[] => {
    const ours = subject === "store" ? ofStore : ofSqlite;
    const targets = name === "restic" ? least[subject].restic : least[subject].litestream;
    return peer ? rowsOf(`${subject}, ${where}`, ours, name, peer, targets) : [];
  };
  return [
    ...(["store", "SQLite"] as const).flatMap((subject) => [
      ...beside("restic", ofRestic, subject),
      ...beside("Litestream", ofLitestream, subject),
    ]),
    ...(withLz4 && ofRestic
      ? rowsOf("store, with lz4", withLz4, "restic", ofRestic, {}).slice(0, 1)
      : []),
    memoryRow(`store, ${where}`, ofStore, { restic: ofRestic, Litestream: ofLitestream }),
    memoryRow(`SQLite, ${where}`, ofSqlite),
    ...(server ? [] : rowsOfFolder(ofStore, ofSqlite, ofRestic, median(plainCopies))),
  ];
}

/** What does not depend on where the repository is, and the least time that the disk allows. */
function rowsOfFolder(
  store: Figures,
  sqlite: Figures,
  restic: Figures | undefined,
  plainCopy: number,
): Row[] {
  const size = restic && Math.max(store.fullBytes, sqlite.fullBytes) / restic.fullBytes;
  const sizeRow = size && {
    work: "Size of a full backup, the larger of the two",
    ours: `${size.toFixed(2)} times restic's`,
    ...(BEST_CODEC === "zstd" && { target: { text: "1.1 times", met: size <= 1.1 } }),
  };
  return [
    ...(sizeRow ? [sizeRow] : []),
    {
      work: "Increment's size, archived log aside",
      ours: `${(store.copyShare * 100).toFixed(2)}% of the full`,
      target: { text: "1.5%", met: store.copyShare < 0.015 },
    },
    {
      work: "Full backup, store, folder",
      ours: seconds(store.full),
      peer: `copy and sync ${seconds(plainCopy)}`,
      ...against(plainCopy / store.full),
    },
  ];
}

export const toFolder: Suite = (bench) => compare(bench, "folder", undefined);

export const toMinio: Suite = async (bench) => {
  if (!has(bench, "minio")) return [];
  const server = await startMinio();
  return compare(bench, "MinIO", server).finally(() => server.stop());
};

/** One run at each of two sizes: memory must stand still, and time grow no faster than the data. */
export const tenfold: Suite = async (bench) => {
  const results: Figures[] = [];
  for (const times of [1, 10]) {
    const store = await storeSubject(bench.folder("store"), bench.records * times);
    const destination = destinationOn(bench, undefined);
    results.push(await cycle(bench, "StillOpen", destination, stillOpen(store, destination, "")));
  }
  const [small, large] = results as [Figures, Figures];
  const growth = (work: string, figure: "full" | "restore"): Row => {
    const factor = large[figure] / small[figure];
    return {
      work,
      ours: `${seconds(large[figure])}: ${factor.toFixed(1)} times as long`,
      target: { text: "12 times", met: factor <= 12 },
    };
  };
  return [
    growth("Full backup of ten times the data, one run", "full"),
    growth("Restore of ten times the data, one run", "restore"),
    memoryRow("ten times the data", large),
  ];
};
