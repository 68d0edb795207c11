import { readFileSync } from "node:fs";
import { join } from "node:path";
import { memory } from "@stillopen/driver-kit";
import { filesIn } from "../backup/scene.js";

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
