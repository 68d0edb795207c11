// SQLite keeps a WAL beside the name by which a database was opened. Whoever opens the file by another
// name has a WAL that we do not see, and our lock would keep their last close from saving it.

import {
  type BigIntStats,
  fstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { StillOpenError } from "@stillopen/core";
import { wait } from "@stillopen/objects";
import { visible } from "@stillopen/source-kit/files";
import type { Layout } from "../layout.js";
import type { DatabaseFile } from "./database-file.js";
import { lockHolders, openFilesOf, otherProcesses } from "./processes.js";

/** A process that is closing the database has, for a moment, an index that is no longer in place. */
const SECOND_LOOK_MS = 50;

/** Cheap enough for every look at the WAL. */
export function checkLinks(file: DatabaseFile, layout: Layout): void {
  const stats = fstatSync(file.fd, { bigint: true });
  if (stats.nlink <= 1n) return;
  const ours = linksOfRestores(layout).filter((path) => isAt(path, stats)).length;
  // A restore may have removed its link meanwhile.
  if (fstatSync(file.fd).nlink - ours <= 1) return;
  throw refusal(
    `${file.path} has another hard link`,
    `Remove the other link, which \`find / -xdev -samefile ${file.path}\` shows. A symbolic link does no harm.`,
  );
}

/** Looks for mounts of the file, and for other WALs, in the processes that Linux lets us see. */
export async function checkOtherPaths(file: DatabaseFile): Promise<void> {
  const stats = fstatSync(file.fd, { bigint: true });
  const mount = mountOf(file.path, stats);
  if (mount) throw refusal(mount, "Mount the folder that holds the database, and not the file.");
  if (!file.isWalMode || !(await userOfOtherWal(file.path, stats))) return;
  await wait(SECOND_LOOK_MS);
  const pid = await userOfOtherWal(file.path, stats);
  if (!pid) return;
  throw refusal(
    `Process ${pid} uses ${file.path} with a WAL that is not the one beside it`,
    "Stop that process cleanly, so that it saves its commits, and have it open the database by this path.",
  );
}

function refusal(finding: string, hint: string): StillOpenError {
  const message = `${finding}. Commits made by a second path cannot be seen, so it is not backed up.`;
  return new StillOpenError("UNSUPPORTED", message, { hint });
}

/** A restore links the new file into place and the old one aside, and a kill can leave either link. */
function linksOfRestores({ database, restoredFile, asidePrefix }: Layout): string[] {
  const folder = dirname(database);
  const asides = readdirSync(folder).filter((name) => join(folder, name).startsWith(asidePrefix));
  return [restoredFile, ...asides.map((name) => join(folder, name, basename(database)))];
}

function mountOf(path: string, stats: BigIntStats): string | undefined {
  if (mountsOf("self").some(({ at }) => at === path)) return `${path} is itself a mount`;
  const folder = statSync(dirname(path), { bigint: true });
  const namespaces = new Set<string>();
  for (const pid of ["self", ...otherProcesses()]) {
    const namespace = visible(() => readlinkSync(`/proc/${pid}/ns/mnt`));
    if (namespace === undefined || namespaces.has(namespace)) continue;
    namespaces.add(namespace);
    for (const { source, at, isReadOnly } of mountsOf(pid)) {
      const there = `/proc/${pid}/root${at}`;
      if (isReadOnly || basename(source) !== basename(path) || !isAt(there, stats)) continue;
      // A sandbox may mount a file on itself, which leaves its WAL where it is.
      if (basename(at) === basename(path) && isAt(dirname(there), folder)) continue;
      return `${path} is also mounted at ${at}${pid === "self" ? "" : ` for process ${pid}`}`;
    }
  }
  return undefined;
}

function mountsOf(pid: string): { source: string; at: string; isReadOnly: boolean }[] {
  const table = visible(() => readFileSync(`/proc/${pid}/mountinfo`, "utf8")) ?? "";
  const unescaped = (field: string): string =>
    field.replaceAll(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  return table.split("\n").map((line) => {
    const [, , , source = "", at = "", options = ""] = line.split(" ", 6).map(unescaped);
    return { source, at, isReadOnly: options.startsWith("ro") };
  });
}

/** A connection in WAL mode keeps a lock on the database, and one on the index of its WAL. */
async function userOfOtherWal(path: string, stats: BigIntStats): Promise<string | undefined> {
  const holdersOf = await lockHolders();
  const index = statSync(`${path}-shm`, { bigint: true, throwIfNoEntry: false });
  const onIndex = holdersOf(index);
  return [...holdersOf(stats)].find((pid) => {
    if (onIndex.has(pid) || Number(pid) === process.pid) return false;
    const files = openFilesOf(pid);
    const isOfAnotherDatabase = (name: string): boolean =>
      files.some((each) => `${each.name}-shm` === name && !isAt(each.handle, stats));
    return (
      files.some(({ handle }) => isAt(handle, stats)) &&
      files.some(
        ({ name, handle }) =>
          name.endsWith("-shm") && !(index && isAt(handle, index)) && !isOfAnotherDatabase(name),
      )
    );
  });
}

function isAt(path: string, { dev, ino }: BigIntStats): boolean {
  const found = visible(() => statSync(path, { bigint: true }));
  return found?.dev === dev && found.ino === ino;
}
