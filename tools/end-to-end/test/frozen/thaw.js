import { readFileSync } from "node:fs";
import { join } from "node:path";
import { restore } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { openStore } from "@stillopen/store";
import { onTestFinished, vi } from "vitest";
import { filesIn } from "../backup/scene.js";
import { contentsOf, PLAIN } from "./record.js";

/** A folder's files, by name. */
export function readFiles(folder) {
  return new Map(filesIn(folder).map((name) => [name, readFileSync(join(folder, name))]));
}

/** A new location in memory that holds these files. */
export async function bucketOf(files) {
  const driver = memory();
  await Promise.all([...files].map(([name, bytes]) => driver.objects.create(name, bytes, {})));
  return driver;
}

/** Restores to memory, and reads everything there. */
export async function restored(repository, options) {
  const target = memory();
  const { position } = await restore(repository, target, { ...PLAIN, ...options });
  return { position, contents: await contentsOf(openStore(target, { ...PLAIN, readOnly: true })) };
}

/** Sets this test's clock to soon after the freeze, since an interrupted backup is kept for a day. */
export function returnToTimeOf(record) {
  vi.useFakeTimers({ toFake: ["Date"], now: record.at(-1).time + 60_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}
