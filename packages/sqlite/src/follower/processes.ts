import { readdirSync, readlinkSync } from "node:fs";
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
