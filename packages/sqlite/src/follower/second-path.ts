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
import { wait } from "@stillopen/objects/internal";
import { isWritable, visible } from "@stillopen/source-kit/files";
import type { Layout } from "../layout.js";
import { type Connections, LOCKS_DIRECTLY } from "./connections.js";
import type { DatabaseFile } from "./database-file.js";
import { hasConnection, isIndexInUse } from "./presence.js";
import { lockHolders, openFilesOf, otherProcesses, SEES_EVERY_LOCK } from "./processes.js";

/** A process that is closing the database has, for a moment, an index that is no longer in place. */
const SECOND_LOOK_MS = 50;
/** A connection that is opening or closing also has the database and no index, but not for this long. */
const STRANGER_MS = 2000;
const MOUNTS_MS = 1000;
/** Reading the table of locks holds up every lock on the machine for a moment, the app's too. */
const ROUNDS_FOR_LOCKS = 10;
/** While every database is being written to by our path, the tables are read only in one of so many rounds. */
const ROUNDS_WHILE_IN_USE = 30;
const MANY = 16;

interface Mount {
  readonly pid: string;
  readonly source: string;
  readonly at: string;
  readonly isReadOnly: boolean;
}

interface Watched {
  readonly connections: Connections | undefined;
  readonly refuse: (why: unknown) => void;
  isSuspected: boolean;
  /** That of the WAL's index, in the last round. */
  progress: string | undefined;
}

const watched = new Map<DatabaseFile, Watched>();
let timer: NodeJS.Timeout | undefined;
let rounds = 0;
let lastLocks: { at: number; holders?: ReturnType<typeof lockHolders> } = { at: -Infinity };
/** By process. */
let namespaces = new Map<string, { name: string | undefined; isSettled: boolean }>();
/** By namespace. Reading a table costs far less than parsing it. */
let tables = new Map<string, { text: string; mounts: Mount[] }>();
/** Counts the readings that found a table new or changed. */
let mountChanges = 0;
let checkedChanges = 0;

/** Cheap enough for every look at the WAL. */
export function checkLinks(file: DatabaseFile, layout: Layout): void {
  if (fstatSync(file.fd).nlink <= 1) return;
  const stats = fstatSync(file.fd, { bigint: true });
  const ours = linksOfRestores(layout).filter((path) => isAt(path, stats)).length;
  // A restore may have removed its link meanwhile.
  if (fstatSync(file.fd).nlink - ours <= 1) return;
  throw refusal(
    `${file.path} has another hard link`,
    `Remove the other link, which \`find / -xdev -samefile ${file.path}\` shows. A symbolic link does no harm.`,
  );
}

/** Has `checkOtherPaths` run from time to time, until the returned function is called. */
export function watchOtherPaths(
  file: DatabaseFile,
  connections: Connections | undefined,
  refuse: (why: unknown) => void,
): () => void {
  if (watched.size === 0) timer = setInterval(checkWatched, MOUNTS_MS);
  watched.set(file, { connections, refuse, isSuspected: false, progress: undefined });
  return () => {
    watched.delete(file);
    if (watched.size === 0) clearInterval(timer);
  };
}

/** One reading of the system's tables serves every database. */
function checkWatched(): void {
  if (++rounds % ROUNDS_WHILE_IN_USE !== 0 && areAllInUse()) return;
  const isThorough = rounds % ROUNDS_FOR_LOCKS === 0;
  const mounts = allMounts(isThorough);
  let locks = isThorough ? readLocks() : undefined;
  const isNew = isThorough || mountChanges !== checkedChanges;
  checkedChanges = mountChanges;
  for (const [file, each] of watched) {
    if (isNew) check(file, mounts, isThorough ? locks : undefined).catch(each.refuse);
    const isUnvisited = (): boolean => watched.has(file) && !!each.connections?.isUnvisited;
    const isDue = isThorough || !SEES_EVERY_LOCK || watched.size < MANY;
    if (each.isSuspected || !isDue || !visible(isUnvisited)) continue;
    each.isSuspected = true;
    if (SEES_EVERY_LOCK) locks ??= readLocks();
    checkNoStranger(file, isUnvisited, locks).then(() => (each.isSuspected = false), each.refuse);
  }
}

/** Then the app's own locks do to a second path whatever ours would, so there is no hurry to let go. */
function areAllInUse(): boolean {
  for (const [file, each] of watched) {
    const before = each.progress;
    each.progress = visible(() => file.progress);
    if (each.progress === before) return false;
  }
  return true;
}

/** Looks for mounts of the file, and for other WALs. Call it before taking any lock. */
export async function checkOtherPaths(file: DatabaseFile): Promise<void> {
  // Each database adds its locks to the table, so reading that for each of many would take ever longer.
  const mayReuse =
    watched.size >= MANY && performance.now() - lastLocks.at < ROUNDS_FOR_LOCKS * MOUNTS_MS;
  const locks = mayReuse ? lastLocks.holders : readLocks();
  await check(file, allMounts(!mayReuse), locks);
  const { path } = file;
  if (LOCKS_DIRECTLY && file.isWalMode && isWritable(path))
    await checkNoStranger(file, () => visible(() => isIndexInUse(file)) === false, locks);
}

function readLocks(): ReturnType<typeof lockHolders> {
  const holders = lockHolders();
  lastLocks = { at: performance.now(), holders };
  return holders;
}

/**
 * A connection that has no lock on our index has another. Where the system's table has every lock, that tells
 * of connections. Elsewhere only taking their lock does, since locks reach into every container.
 */
async function checkNoStranger(
  file: DatabaseFile,
  isIndexUnused: () => boolean,
  locks: ReturnType<typeof lockHolders> | undefined,
): Promise<void> {
  if (!isIndexUnused()) return;
  const stats = fstatSync(file.fd, { bigint: true });
  const holdersIn = async (table = lockHolders()): Promise<string[]> =>
    [...(await table)(stats)].filter((pid) => Number(pid) !== process.pid);
  const isSuspect = async (table?: typeof locks): Promise<boolean> =>
    SEES_EVERY_LOCK
      ? (await holdersIn(table)).length > 0 && isIndexUnused()
      : isIndexUnused() && hasConnection(file);
  if (!(await isSuspect(locks))) return;
  // One that may not write to the index holds no lock on it either. Where we can see its files, those decide.
  const hasItOpen = (pid: string): boolean =>
    openFilesOf(pid).some(({ handle }) => isAt(handle, stats));
  if ((await holdersIn()).some(hasItOpen)) return;
  for (const end = performance.now() + STRANGER_MS; performance.now() < end; ) {
    await wait(SECOND_LOOK_MS);
    if (!(await isSuspect())) return;
  }
  // The table goes by inode numbers, which files on other volumes have too.
  if (!hasConnection(file)) return;
  throw refusal(
    `A process, perhaps in another container, uses ${file.path} with a WAL that is not the one beside it`,
    "Stop that process cleanly, so that it saves its commits. Mount the folder that holds the database, and not the file.",
  );
}

/** Goes by the processes that Linux lets us see. */
async function check(
  file: DatabaseFile,
  mounts: readonly Mount[],
  locks: ReturnType<typeof lockHolders> | undefined,
): Promise<void> {
  const mount = mountOf(file, mounts);
  if (mount) throw refusal(mount, "Mount the folder that holds the database, and not the file.");
  if (!locks) return;
  const stats = fstatSync(file.fd, { bigint: true });
  if (!file.isWalMode || !userOfOtherWal(file.path, stats, await locks)) return;
  await wait(SECOND_LOOK_MS);
  const pid = userOfOtherWal(file.path, stats, await lockHolders());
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

function mountOf({ path, fd }: DatabaseFile, mounts: readonly Mount[]): string | undefined {
  const name = basename(path);
  for (const { pid, source, at, isReadOnly } of mounts) {
    if (pid === "self" && at === path) return `${path} is itself a mount`;
    if (isReadOnly || !source.endsWith(name) || basename(source) !== name) continue;
    const there = `/proc/${pid}/root${at}`;
    if (!isAt(there, fstatSync(fd, { bigint: true }))) continue;
    // A sandbox may mount a file on itself, which leaves its WAL where it is.
    const folder = statSync(dirname(path), { bigint: true });
    if (basename(at) === name && isAt(dirname(there), folder)) continue;
    return `${path} is also mounted at ${at}${pid === "self" ? "" : ` for process ${pid}`}`;
  }
  return undefined;
}

/** Those of each mount namespace, once. A process that changes its namespace mostly does so as it starts. */
function allMounts(isThorough: boolean): Mount[] {
  const earlier = isThorough ? undefined : namespaces;
  namespaces = new Map();
  const earlierTables = tables;
  tables = new Map();
  for (const pid of ["self", ...otherProcesses()]) {
    const known = earlier?.get(pid);
    const name = known?.isSettled ? known.name : visible(() => readlinkSync(`/proc/${pid}/ns/mnt`));
    namespaces.set(
      pid,
      known?.isSettled ? known : { name, isSettled: isThorough || known !== undefined },
    );
    if (name === undefined || tables.has(name)) continue;
    const text = visible(() => readFileSync(`/proc/${pid}/mountinfo`, "utf8")) ?? "";
    const last = earlierTables.get(name);
    const isSame = last?.text === text && last.mounts[0]?.pid === pid;
    if (!isSame) mountChanges++;
    tables.set(name, isSame ? last : { text, mounts: mountsIn(text, pid) });
  }
  return [...tables.values()].flatMap(({ mounts }) => mounts);
}

function mountsIn(table: string, pid: string): Mount[] {
  const unescaped = (field: string): string =>
    field.replaceAll(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  return table.split("\n").map((line) => {
    const [, , , source = "", at = "", options = ""] = line.split(" ", 6).map(unescaped);
    return { pid, source, at, isReadOnly: options.startsWith("ro") };
  });
}

/** A connection in WAL mode keeps a lock on the database, and one on the index of its WAL. */
function userOfOtherWal(
  path: string,
  stats: BigIntStats,
  holdersOf: Awaited<ReturnType<typeof lockHolders>>,
): string | undefined {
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
