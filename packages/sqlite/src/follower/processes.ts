import { type BigIntStats, readdirSync, readlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { visible } from "@stillopen/source-kit/files";

export interface OpenFile {
  /** Its path as that process sees it, or last saw it. */
  readonly name: string;
  readonly isDeleted: boolean;
  /** A path that leads to the very file. */
  readonly handle: string;
}

export function otherProcesses(): string[] {
  const names = visible(() => readdirSync("/proc")) ?? [];
  return names.filter((name) => /^\d+$/.test(name) && Number(name) !== process.pid);
}

export function openFilesOf(pid: string): OpenFile[] {
  return (visible(() => readdirSync(`/proc/${pid}/fd`)) ?? []).map((fd) => {
    const handle = `/proc/${pid}/fd/${fd}`;
    const link = visible(() => readlinkSync(handle)) ?? "";
    const name = link.replace(/ \(deleted\)$/, "");
    return { name, isDeleted: name !== link, handle };
  });
}

/** For a file, the processes that have a lock on it, as far as Linux lets us see. */
export async function lockHolders(): Promise<(file: BigIntStats | undefined) => Set<string>> {
  const table = await readFile("/proc/locks", "utf8").catch(() => "");
  const byInode = new Map<string, Set<string>>();
  for (const [, pid = "", inode = ""] of table.matchAll(/ (\d+) [0-9a-f]+:[0-9a-f]+:(\d+) /g))
    byInode.set(inode, (byInode.get(inode) ?? new Set<string>()).add(pid));
  return (file) => byInode.get(String(file?.ino)) ?? new Set();
}
