import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { alternate, type Row, type Suite } from "../bench.js";
import { flushDisk, has, type Ran, run } from "../programs.js";
import { against, mebibytes, seconds } from "../table.js";
import { Records } from "./records.js";
import { destinationOn, restic, stillOpen } from "./tools.js";

const RECORDS_PER_FILE = 2 ** 20 / 20_000;
const FILES_PER_FOLDER = 100;
/** Most files are small, and most bytes are in the large ones. The mean is 1. */
const RELATIVE_SIZES = [0.02, 0.05, 0.08, 0.1, 0.15, 0.2, 0.3, 0.6, 1.5, 7];

/** Half of the files are text, and half are bytes that do not compress, as pictures are. */
function writeUploads(top: string, records: number): void {
  const text = new Records(2 * records).all();
  for (let file = 0; file < records / RECORDS_PER_FILE; file++) {
    const folder = join(top, String(Math.floor(file / FILES_PER_FOLDER)));
    const size = Math.round(
      1024 * RECORDS_PER_FILE * (RELATIVE_SIZES[(file >> 1) % RELATIVE_SIZES.length] as number),
    );
    const lines = (): Buffer[] =>
      Array.from({ length: Math.ceil(size / 1000) }, () => Buffer.from(text.next().value.value));
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, String(file)),
      file % 2 ? randomBytes(size) : Buffer.concat(lines(), size),
    );
  }
}

/** A folder of 20,000 files and 1 GiB, beside restic. */
export const uploads: Suite = async (bench) => {
  const path = join(bench.folder("app"), "uploads");
  writeUploads(path, bench.records);
  const subject = { path, checkpoint() {} };
  const names = has(bench, "restic")
    ? (["StillOpen", "restic"] as const)
    : (["StillOpen"] as const);
  const figures = await alternate<"StillOpen" | "restic", Record<Figure, number>>(
    bench,
    names,
    async (name) => {
      const destination = destinationOn(bench, undefined);
      const tool =
        name === "restic"
          ? await restic(subject, destination, bench.folder("cache"))
          : stillOpen(subject, destination, "folder:");
      const timed = async <T extends Ran>(input: string, work: () => Promise<T>): Promise<T> => {
        await run("sh", ["-c", 'find "$0" -type f -exec cat {} + > /dev/null', input]);
        flushDisk();
        return work();
      };
      const full = await timed(path, tool.full);
      const bytes = await destination.bytes();
      const unchanged = await timed(path, tool.incremental);
      const to = bench.folder("restored");
      const restore = await timed(destination.url, () => tool.restore(to));
      const flush = await run("sync", []);
      await run("diff", ["-r", path, restore.restored]);
      rmSync(`${path}-stillopen`, { recursive: true, force: true });
      return {
        full: full.seconds,
        unchanged: unchanged.seconds,
        restore: restore.seconds,
        durable: restore.seconds + flush.seconds,
        bytes,
        memory: Math.max(full.memory, unchanged.memory, restore.memory),
      };
    },
  );
  const row = (work: string, figure: Figure, least?: number, shown = seconds): Row => ({
    work: `${work}, a folder of files`,
    ours: shown(figures.StillOpen[figure]),
    ...(figures.restic && {
      peer: `restic ${shown(figures.restic[figure])}`,
      ...against(figures.restic[figure] / figures.StillOpen[figure], least),
    }),
  });
  return [
    row("Full backup", "full", 1.5),
    row("Unchanged backup", "unchanged", 1),
    row("Restore", "restore", 1),
    row("Restore and sync", "durable"),
    row("Size", "bytes", undefined, mebibytes),
    row("Memory", "memory", undefined, mebibytes),
  ];
};

type Figure = "full" | "unchanged" | "restore" | "durable" | "bytes" | "memory";
