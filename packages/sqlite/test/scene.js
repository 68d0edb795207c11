import { existsSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { list, openRepository, protect, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { onTestFinished, vi } from "vitest";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { closing, scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { PLAIN } from "../../../tools/end-to-end/test/backup/scene.js";
import { journalOf } from "./journal.js";
import { SCHEMA, sqlOf } from "./transactions.js";

export { failure, PLAIN } from "../../../tools/end-to-end/test/backup/scene.js";

export const LONG = process.env.STILLOPEN_LONG === "1";

export const until = (check) => vi.waitUntil(check, { timeout: 60_000, interval: 10 });

/** An app in this process, and the record of what it has committed. */
export class App {
  record = [];

  constructor(file, pragmas = ["journal_mode = WAL"]) {
    this.file = file;
    for (const pragma of pragmas) this.db.pragma(pragma);
    this.db.exec(SCHEMA);
    onTestFinished(() => this.close());
  }

  get db() {
    if (!this.connection) {
      this.connection = new Database(this.file, { timeout: 60_000 });
      this.connection.pragma("synchronous = OFF");
    }
    return this.connection;
  }

  /** Returns the record as it is afterwards. */
  commit(count = 1) {
    for (let done = 0; done < count; done++) {
      const token = this.record.length + 1;
      this.db.exec(sqlOf(token));
      this.record.push(token);
    }
    return [...this.record];
  }

  close() {
    this.connection?.close();
    this.connection = undefined;
  }
}

/** A database with a few commits, and a repository that has no backup yet. */
export async function scene(pragmas = undefined, volume = undefined) {
  const path = scratch();
  const file = (volume ?? path)("app.db");
  const app = new App(file, pragmas);
  app.commit(3);
  const source = closing(await sqlite(file));
  const repository = await openRepository(local(path("repository")), PLAIN);
  let restores = 0;

  /** Restores to a new file, and returns its journal. */
  async function restored(options = {}, from = repository) {
    const folder = path(`restored-${++restores}`);
    await restore(from, await sqlite(`${folder}/app.db`), options);
    const journal = journalOf(`${folder}/app.db`);
    rmSync(folder, { recursive: true });
    return journal;
  }

  async function guarding(options = {}, from = source, to = repository) {
    const guard = closing(await protect(from, to, { shipEvery: 100, ...options }));
    await guard.ready;
    return guard;
  }

  /** The restorable ranges of the newest timeline, as pairs of positions. */
  async function ranges(from = repository) {
    const { timelines } = await list(from);
    return timelines.at(-1).ranges.map(({ from, to }) => [from.position, to.position]);
  }

  return { path, file, app, source, repository, restored, guarding, ranges };
}

/** The child of a process that follows a database, once there is one. */
export function followerOf(file, parent = process.pid) {
  const read = (path) => {
    try {
      return readFileSync(path, "utf8");
    } catch {
      return "";
    }
  };
  const hasItOpen = (pid) => {
    try {
      const fds = readdirSync(`/proc/${pid}/fd`);
      return fds.some((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`) === file);
    } catch {
      return false;
    }
  };
  const isIt = (pid) =>
    read(`/proc/${pid}/cmdline`).includes("follower/main.js\0") &&
    read(`/proc/${pid}/status`).includes(`\nPPid:\t${parent}\n`) &&
    hasItOpen(pid);
  return until(() => readdirSync("/proc").find(isIt)).then(Number);
}

export const LISTS_PROCESSES = existsSync("/proc/self/cmdline");

/** An orphan that nobody has reaped has no descriptors, and no command line. */
export function hasEnded(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`).length === 0;
  } catch {
    return true;
  }
}
