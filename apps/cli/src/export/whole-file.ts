import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { open, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { giveTo, ownerFor } from "@stillopen/driver-local/internal";
import { fileFailed, usageError } from "../failure.js";

/** Writes a file that only its owner can read. Until all of it is on disk, the path is as it was. */
export async function writeWholeFile(path: string, chunks: AsyncIterable<string>): Promise<void> {
  const failed = (error: unknown): never => {
    throw fileFailed(`write ${path}`, error);
  };
  const exists = existsSync(path);
  if (exists && !(await stat(path).catch(failed)).isFile()) {
    throw usageError(`${path} is not a regular file.`, "Name a file, or use standard output.");
  }
  // A link stays a link.
  const final = exists ? await realpath(path).catch(failed) : path;
  const draft = join(dirname(final), `.stillopen-${randomUUID()}.partial`);
  const file = await open(draft, "wx", 0o600).catch(failed);
  try {
    try {
      // Under sudo, a file that is replaced keeps its owner, and a new one gets its folder's.
      giveTo(file.fd, ownerFor(final, final));
    } catch (error) {
      failed(error);
    }
    for await (const chunk of chunks) await file.appendFile(chunk).catch(failed);
    await file.sync().catch(failed);
    await file.close().catch(failed);
    await rename(draft, final).catch(failed);
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}
