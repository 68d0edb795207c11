// The samples of databases and folders. What they record is read from the app's own files.
import { once } from "node:events";
import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { backup, openRepository, protect, restore } from "@stillopen/backup";
import { folder } from "@stillopen/folder";
import { sqlite } from "@stillopen/sqlite";
import { Database } from "../../harness/database.js";
import { PLAIN, treeOf } from "./record.js";
import { FILES, LARGE_FILE, SQL } from "./steps.js";
import { at, bucket, copy, freeze, hideWorkshop } from "./workshop.js";

const rowsOf = (app) => app.prepare("select * from notes").all();

function newApp(file, pageBytes = 512) {
  mkdirSync(dirname(file), { recursive: true });
  const app = new Database(file);
  return app.exec(`pragma page_size = ${pageBytes}; pragma journal_mode = WAL; ${SQL[0]}`);
}

async function guarding(source, repository) {
  const guard = await protect(source, repository, { drillEvery: false });
  await guard.ready;
  return guard;
}

/** Runs statements, and returns their record. */
async function markEach(app, source, statements) {
  const record = [];
  for (const sql of statements) {
    const rows = rowsOf(app.exec(sql));
    const mark = `mark ${record.length + 1}`;
    record.push({ position: (await source.mark(mark)).position, mark, rows });
  }
  return record;
}

export async function freezeDatabaseRepository(name) {
  const repository = await openRepository(bucket(name), PLAIN);
  const [app, source] = [newApp(at("app.db")), await sqlite(at("app.db"))];
  await backup(source, repository);
  app.exec(SQL[1]);
  await backup(source, repository, { incremental: true });
  const guard = await guarding(source, repository);
  // Only a log object of some size gets Brotli.
  const long = "insert into notes values (4, printf('%.5000c', 'y'))";
  const record = await markEach(app, source, [...SQL.slice(2), long]);
  await guard.close();
  await source.close();
  app.close();
  freeze(name, record);
}

/** A commit that is too large for one frame. */
export async function freezeLargeCommit(name) {
  const repository = await openRepository(bucket(name), PLAIN);
  const [app, source] = [newApp(at("large.db"), 65_536), await sqlite(at("large.db"))];
  const guard = await guarding(source, repository);
  const large = `begin; create table zeros as select zeroblob(4.5e6); ${SQL[1]}; commit`;
  const record = await markEach(app, source, [large]);
  await guard.close();
  await source.close();
  app.close();
  freeze(name, record);
}

/** A database whose last commits are only in its state folder's spool, and its repository. */
export async function freezeDatabase(name) {
  const repository = await openRepository(bucket(`${name}/repository`), PLAIN);
  const [app, source] = [newApp(at(name, "app.db")), await sqlite(at(name, "app.db"))];
  await backup(source, repository, { attach: true });
  const record = await markEach(app, source, SQL.slice(1));
  await source.close();
  app.close();
  freeze(name, record);
}

/** A standby as a kill leaves it, and its repository, which has gone on since. */
export async function freezeStandby(name) {
  const repository = await openRepository(bucket(`${name}/repository`), PLAIN);
  const [app, source] = [newApp(at("primary.db")), await sqlite(at("primary.db"))];
  const guard = await guarding(source, repository);
  const [events, stopping] = [new EventTarget(), new AbortController()];
  const reaching = (wanted) => once(events, String(wanted));
  const ready = reaching("ready");
  const following = restore(repository, await sqlite(at(name, "standby.db")), {
    follow: true,
    signal: stopping.signal,
    onEvent: ({ type, position }) =>
      events.dispatchEvent(new Event(type === "applied" ? position : type)),
  });
  await ready;
  const [first] = await markEach(app, source, [SQL[1]]);
  await reaching(first.position);
  copy(name);
  stopping.abort();
  await following;
  const rows = rowsOf(app.exec(SQL[2]));
  const { position } = await guard.sync();
  await guard.close();
  await source.close();
  app.close();
  freeze(name, [first, { position, rows }], "repository");
}

/** Makes a step of `FILES`, and gives the tree as it is then. */
function change(top, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(`${top}/${path}`), { recursive: true });
    if (text === null) rmSync(`${top}/${path}`);
    else writeFileSync(`${top}/${path}`, text);
  }
  return treeOf(top);
}

async function shipEach(guard, top, steps) {
  const record = [];
  for (const files of steps) {
    const tree = change(top, files);
    record.push({ position: (await guard.sync()).position, tree });
  }
  await guard.close();
  return record;
}

/** A full backup, an increment and shipped log. */
export async function freezeFolderRepository(name) {
  const [repository, top] = [await openRepository(bucket(name), PLAIN), at("uploads")];
  mkdirSync(`${top}/empty folder`, { recursive: true, mode: 0o750 });
  symlinkSync("a.txt", `${top}/link`);
  const record = [];
  for (const files of [{ ...FILES[0], ...LARGE_FILE }, FILES[1]]) {
    const tree = change(top, files);
    const { position } = await backup(folder(top), repository, { incremental: true });
    record.push({ position, tree });
  }
  const guard = await guarding(folder(top), repository);
  freeze(name, [...record, ...(await shipEach(guard, top, FILES.slice(2)))]);
}

/** A folder whose last commits are only in its state folder's spool, and its repository. */
export async function freezeFolder(name) {
  const top = at(name, "uploads");
  const repository = await openRepository(bucket(`${name}/repository`), PLAIN);
  change(top, FILES[0]);
  await (await guarding(folder(top), repository)).close();
  // The commits go to another repository, and the spool keeps them for the first.
  const other = await guarding(folder(top), await openRepository(bucket("other"), PLAIN));
  freeze(name, await shipEach(other, top, FILES.slice(1)));
}

/** A database and a folder, twice at a common point. */
export async function freezeGroup(name) {
  const repository = await openRepository(bucket(name), PLAIN);
  const [file, top] = [at("shop", "app.db"), at("shop", "uploads")];
  const app = newApp(file);
  const record = [];
  for (const step of [0, 1]) {
    const [rows, tree] = [rowsOf(app.exec(SQL[step + 1])), change(top, FILES[step])];
    const [{ group }] = await backup([await sqlite(file), folder(top)], repository);
    record.push({ group, rows, tree });
  }
  app.close();
  freeze(name, record);
}

/** Two databases under one `protect`, one of which was deleted. */
export async function freezeFleet(name, options) {
  const repository = await openRepository(bucket(name), options);
  const tenants = at(`${name}-tenants`);
  const apps = ["eu/acme.db", "gone.db"].map((source) => [source, newApp(`${tenants}/${source}`)]);
  const fleet = await guarding([await sqlite(`${tenants}/**/*.db`)], repository);
  const record = apps.map(([source, app], index) => ({
    source,
    rows: rowsOf(app.exec(SQL[index + 2])),
  }));
  await fleet.sync();
  for (const [, app] of apps) app.close();
  const removed = once(fleet, "removed");
  for (const suffix of ["", "-wal", "-shm"]) rmSync(`${tenants}/gone.db${suffix}`, { force: true });
  await removed;
  await fleet.close();
  const names = readdirSync(at(name, "sources/names"), { recursive: true });
  for (const each of names.filter((path) => options === PLAIN && path.includes("/")))
    hideWorkshop(name, `sources/names/${each}`);
  record.at(-1).time = Date.now();
  freeze(name, record);
}
