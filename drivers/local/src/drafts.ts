import { randomUUID } from "node:crypto";
import { link, readdir, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { StillOpenError } from "@stillopen/core";
import { hasCode } from "./disk-error.js";
import { OWNER_FILE } from "./files.js";

const DRAFT = /^\.draft-[0-9a-f-]{36}$/;
/** A wrong guess costs only time: a writer that loses its draft makes another. */
const DEAD_AFTER_MS = 10 * 60_000;

/** Makes a file appear whole, unless its name is taken. The caller syncs the folder. */
export async function createFromDraft(
  path: string,
  bytes: Uint8Array,
): Promise<"created" | "exists"> {
  const draft = join(dirname(path), `.draft-${randomUUID()}`);
  try {
    await writeFile(draft, bytes, { mode: OWNER_FILE, flush: true });
    // Unlike a rename, a link never replaces what is there.
    await link(draft, path);
    return "created";
  } catch (error) {
    if (hasCode(error, "EEXIST")) return "exists";
    throw isRefusedLink(error) ? noHardLinks(dirname(path), error) : error;
  } finally {
    await rm(draft, { force: true });
  }
}

/** The draft is ours and lies in that very folder, so no permission can be lacking. */
function isRefusedLink(error: unknown): boolean {
  const refused = hasCode(error, "EPERM") || hasCode(error, "ENOTSUP");
  return refused && (error as NodeJS.ErrnoException).syscall === "link";
}

function noHardLinks(folder: string, cause: unknown): StillOpenError {
  return new StillOpenError("UNSUPPORTED", `The file system at ${folder} has no hard links.`, {
    cause,
    hint: "FAT, exFAT and some network shares lack them. Use a location on another file system.",
  });
}

/** No listing shows what a killed writer left, so nothing above the driver can remove it. */
export async function removeDeadDrafts(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    if (!DRAFT.test(name)) continue;
    const draft = join(folder, name);
    if ((await stat(draft)).mtimeMs < Date.now() - DEAD_AFTER_MS) await rm(draft);
  }
}
