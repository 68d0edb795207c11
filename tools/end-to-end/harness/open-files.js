import { readdirSync, readlinkSync } from "node:fs";

/** The paths that a process has open, on Linux. It may close some while they are being listed. */
export function openFilesOf(pid) {
  return readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch (error) {
      if (error.code !== "ENOENT") throw error;
      return [];
    }
  });
}
