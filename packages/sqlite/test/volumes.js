import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmdirSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { scratch } from "../../../tools/end-to-end/harness/scratch.js";

export const MIB = 2 ** 20;
export const IS_ROOT = process.getuid?.() === 0;

function mayMount() {
  const folder = mkdtempSync(join(tmpdir(), "stillopen-"));
  const mounted = spawnSync("mount", ["-t", "tmpfs", "tmpfs", folder]).status === 0;
  if (mounted) execFileSync("umount", [folder]);
  rmdirSync(folder);
  return mounted;
}

export const MAY_MOUNT = IS_ROOT && process.platform === "linux" && mayMount();

/** Returns a function that undoes it, as the end of the test does. */
export function mount(...words) {
  execFileSync("mount", words);
  const unmount = () => void spawnSync("umount", ["--lazy", words.at(-1)]);
  onTestFinished(unmount);
  return unmount;
}

/** A volume of its own. Returns a function that makes paths in it. */
export function smallVolume(mebibytes) {
  const path = scratch();
  mount("-t", "tmpfs", "-o", `size=${mebibytes}m`, "tmpfs", path());
  return path;
}

export function freeBytesAt(path) {
  const { bavail, bsize } = statfsSync(path);
  return bavail * bsize;
}

/** Another program takes all but so many bytes of a volume, in the file "ballast". */
export function fillUp(volume, leftBytes = 0) {
  appendFileSync(volume("ballast"), Buffer.alloc(Math.max(freeBytesAt(volume()) - leftBytes, 0)));
}

/** Sets an environment variable until the test ends. */
export function setEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}
