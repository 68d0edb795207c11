import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Node has no syncfs, and Linux's sync command does. False where there is no such command. */
export async function syncFileSystem(folder: string): Promise<boolean> {
  if (process.platform !== "linux") return false;
  return promisify(execFile)("sync", ["-f", folder]).then(
    () => true,
    () => false,
  );
}
