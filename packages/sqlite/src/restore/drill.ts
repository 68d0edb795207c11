import { mkdtemp, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { DrillTarget, State } from "@stillopen/core";
import { guarded } from "../failure.js";
import { Checker, unsound } from "./checker.js";
import { PageFile } from "./page-file.js";

/** The header's two bytes that say which journal a database uses. */
const JOURNAL_MODE = { at: 18, rollback: Buffer.from([1, 1]), wal: Buffer.from([2, 2]) };

/** Makes a restore's checks on a file that has no name, which is freed however this process ends. */
export async function openDrill(signal: AbortSignal | undefined): Promise<DrillTarget> {
  const shown = `of a drill in ${tmpdir()}`;
  const { pages, checker } = await guarded(shown, () => openNameless(shown, signal));

  async function check(state: State): Promise<void> {
    await pages.trim();
    await pages.readBack(state);
    // A file without a name can have no WAL.
    const { at, rollback, wal } = JOURNAL_MODE;
    const { buffer } = await pages.handle.read({ buffer: Buffer.alloc(2), position: at });
    if (buffer.equals(wal)) await pages.handle.write(rollback, 0, 2, at);
    const { broken } = await checker.check();
    if (broken === undefined) return;
    const hint =
      "Check the database itself, since a new backup would be no better. Keep the older backups: an earlier point may be sound.";
    throw unsound(state, broken, hint);
  }

  return {
    load: (block) => pages.load(block),
    editor: pages,
    check: (state) => guarded(shown, () => check(state)),
    close: () => checker.stop().then(() => pages.handle.close()),
  };
}

async function openNameless(
  shown: string,
  signal: AbortSignal | undefined,
): Promise<{ pages: PageFile; checker: Checker }> {
  const folder = await mkdtemp(join(tmpdir(), "stillopen-drill-"));
  const path = join(folder, "database");
  let pages: PageFile | undefined;
  try {
    pages = new PageFile(await open(path, "wx+", 0o600), shown, tmpdir());
    const checker = new Checker(path, signal);
    await checker.opened;
    return { pages, checker };
  } catch (error) {
    await pages?.handle.close();
    throw error;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
