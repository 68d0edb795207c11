import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, statfsSync, writeFileSync } from "node:fs";
import { onTestFinished } from "vitest";

export const canMount =
  process.geteuid?.() === 0 && spawnSync("unshare", ["--mount", "true"]).status === 0;

/** Mounts a small volume until the test ends. */
export function volumeAt(path, size) {
  mkdirSync(path);
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${size}`, "none", path]);
  onTestFinished(() => void execFileSync("umount", ["--lazy", path]));
  return {
    remount: (options) => execFileSync("mount", ["-o", `remount,${options}`, path]),
    /** Takes every block that is left, as another program would. */
    fill() {
      const { bavail, bsize } = statfsSync(path);
      writeFileSync(`${path}/ballast`, Buffer.alloc(bavail * bsize), { flag: "a" });
    },
  };
}
