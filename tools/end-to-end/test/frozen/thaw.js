import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openRepository, restore } from "@stillopen/backup";
import { memory, versionedMemoryObjects } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { folder } from "@stillopen/folder";
import { objectDriver } from "@stillopen/objects";
import { sqlite } from "@stillopen/sqlite";
import { openStore } from "@stillopen/store";
import { onTestFinished, vi } from "vitest";
import { Database } from "../../harness/database.js";
import { scratch } from "../../harness/scratch.js";
import { filesIn } from "../backup/scene.js";
import { contentsOf, frozenPath, PLAIN, treeOf } from "./record.js";

/** A folder's files, by name. */
export function readFiles(folder) {
  return new Map(filesIn(folder).map((name) => [name, readFileSync(join(folder, name))]));
}

/** A new location in memory that holds these files. */
export const bucketOf = (files) => filled(memory(), files);

/** The same, in one that can lock. */
export const lockingBucketOf = (files) =>
  filled(objectDriver(versionedMemoryObjects(), { location: "locking://bucket" }), files);

async function filled(driver, files) {
  await Promise.all([...files].map(([name, bytes]) => driver.objects.create(name, bytes, {})));
  return driver;
}

/** Restores to memory, and reads everything there. */
export async function restored(repository, options) {
  const target = memory();
  const { position } = await restore(repository, target, { ...PLAIN, ...options });
  return { position, contents: await contentsOf(openStore(target, { ...PLAIN, readOnly: true })) };
}

export function rowsOf(file) {
  const database = new Database(file, { fileMustExist: true });
  try {
    return database.prepare("select * from notes").all();
  } finally {
    database.close();
  }
}

/** Restores a database to a new file, and reads it. */
export async function restoredRows(repository, options) {
  const file = scratch()("app.db");
  await restore(repository, await sqlite(file), options);
  return rowsOf(file);
}

export async function restoredTree(repository, options) {
  const top = scratch()("uploads");
  await restore(repository, folder(top), options);
  return treeOf(top);
}

/** A copy on disk of a sample that has its repository within it. */
export async function copyOf(version, name) {
  const path = scratch();
  cpSync(frozenPath(version, name), path(), { recursive: true });
  return { path, repository: await openRepository(local(path("repository")), PLAIN) };
}

/** Sets this test's clock to soon after the freeze, since an interrupted backup is kept for a day. */
export function returnToTimeOf(record) {
  vi.useFakeTimers({ toFake: ["Date"], now: record.at(-1).time + 60_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}
