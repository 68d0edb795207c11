// The system calls that Node lacks: locks on a range of a file, and swapping two paths in one step.

import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { StillOpenError } from "@stillopen/core/internal";
import { BUILT_FILES } from "./built-files.js";

interface Addon {
  tryLock(fd: number, offset: number, length: number, isExclusive: boolean): void;
  unlock(fd: number, offset: number, length: number): void;
  swapSync(one: string, other: string): void;
}

let addon: Addon | undefined;

/** False if another open file has a lock in the way. A length of 0 reaches past the file's end. */
export function tryLock(fd: number, offset = 0, length = 0, { shared = false } = {}): boolean {
  const native = loaded();
  // A busy lock comes as an error, and its stack would cost ten times what the call does.
  const { stackTraceLimit } = Error;
  Reflect.set(Error, "stackTraceLimit", 0);
  try {
    native.tryLock(fd, offset, length, !shared);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EAGAIN") return false;
    throw error;
  } finally {
    Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  }
}

export function unlock(fd: number, offset = 0, length = 0): void {
  loaded().unlock(fd, offset, length);
}

export function swapSync(one: string, other: string): void {
  loaded().swapSync(one, other);
}

/**
 * The binary is loaded by its path, and its package is pinned for that. The package's own loader refuses
 * Alpine, though the Linux binary needs nothing that musl lacks.
 */
function loaded(): Addon {
  if (addon) return addon;
  const host = `${process.platform}-${process.arch}`;
  // These would end the process at the first call, since they lack the libuv functions that the binary uses.
  if (process.versions.deno) throw unsupported("Deno");
  if (/^1\.[0-4]\./.test(process.versions.bun ?? "")) throw unsupported("Bun before 1.5");
  const require = createRequire(BUILT_FILES);
  const folder = dirname(require.resolve("fs-native-extensions"));
  try {
    addon = require(join(folder, "prebuilds", host, "fs-native-extensions.node")) as Addon;
    return addon;
  } catch (cause) {
    throw unsupported(`this system (${host})`, cause);
  }
}

function unsupported(platform: string, cause?: unknown): StillOpenError {
  return new StillOpenError(
    "UNSUPPORTED",
    `StillOpen cannot lock files on ${platform}, so it cannot use a database or a store on disk there.`,
    { cause, hint: "Use Node on Linux or macOS, on x64 or arm64." },
  );
}
