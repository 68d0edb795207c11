import { readFileSync } from "node:fs";

/** Where the system does not say. It is the least that Node gets on macOS. */
const USUAL = 10_240;

let limit: number | undefined;

/** How many files one process may have open. Node has raised that as far as it can at its start. */
export function openFileLimit(): number {
  limit ??=
    process.platform === "linux"
      ? Number(/^Max open files\s+(\d+)/m.exec(limitsOfProcess())?.[1] ?? USUAL)
      : USUAL;
  return limit;
}

/** A sandbox may hide /proc. */
function limitsOfProcess(): string {
  try {
    return readFileSync("/proc/self/limits", "utf8");
  } catch {
    return "";
  }
}
