import { type BigIntStats, readdirSync, readlinkSync, statfsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { visible } from "@stillopen/source-kit/files";

export interface OpenFile {
  /** Its path as that process sees it, or last saw it. */
  readonly name: string;
  readonly isDeleted: boolean;
  /** A path that leads to the very file. */
  readonly handle: string;
}

/** A sandbox can lay another file over the table of locks. */
const PROC_FILE_SYSTEM = 0x9fa0;
/** Linux gives its first namespace of processes this fixed number. */
const FIRST_NAMESPACE = "pid:[4026531836]";

/** Whether `lockHolders` lacks nobody. In a container, the table leaves out the processes of every other. */
export const SEES_EVERY_LOCK: boolean =
  visible(() => readlinkSync("/proc/self/ns/pid")) === FIRST_NAMESPACE &&
  (visible(() => statfsSync("/proc/locks").type === PROC_FILE_SYSTEM) ?? false);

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
