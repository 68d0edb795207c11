import { statSync } from "node:fs";
import { mkdtemp, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { type SqlReader, throwIfAborted } from "@stillopen/core";
import { hasRoom, ifPresent, roomAt, writeAt } from "@stillopen/source-kit/files";
import { BUILT_FILES } from "../built-files.js";
import { guarded, notFound } from "../failure.js";
import { lockPageOf } from "../pages.js";
import type { Pages } from "../past/pages.js";
import { noScratchRoom } from "../past/spill-file.js";
import { Snapshot } from "../rows/snapshot.js";
import { type Answer, Caller, callChild } from "./calls.js";
import type { Cursors } from "./cursors.js";
import {
  FAILED,
  leaveWalMode,
  type PageRequest,
  type PageWindow,
  WINDOW_BYTES,
} from "./page-window.js";
import { Queries } from "./queries.js";

/** SQL on a database as it is now. */
export async function queryFile(path: string, signal: AbortSignal | undefined): Promise<SqlReader> {
  if (!(await guarded(path, () => ifPresent(() => statSync(path))))) throw notFound(path);
  return new Queries(callFile(path, signal));
}

/**
 * SQL on a past state, which fetches pages as SQLite asks for them. SQLite's WASM build has neither UTF-16
 * nor FTS3 and FTS4, so for those all the pages go to a temporary file.
 */
export async function queryPages(
  pages: Pages,
  signal: AbortSignal | undefined,
): Promise<SqlReader> {
  const snapshot = await Snapshot.of(pages);
  const callCopy = (): Promise<Caller<Cursors>> => callCopyOf(pages, snapshot, signal);
  if (snapshot.encoding !== "utf8") return new Queries(await callCopy());
  return new Queries(callWorker(pages, snapshot, signal), callCopy);
}

function callFile(path: string, signal: AbortSignal | undefined): Caller<Cursors> {
  return callChild<Cursors>(new URL("query/file-main.js", BUILT_FILES), path, signal);
}

function callWorker(
  pages: Pages,
  { pageSize, lastPage }: Snapshot,
  signal: AbortSignal | undefined,
): Caller<Cursors> {
  const state = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const bytes = new Uint8Array(new SharedArrayBuffer(WINDOW_BYTES));
  const workerData: PageWindow = { state, bytes, pageSize, lastPage };
  // The app's loaders and debugger are not for this thread.
  const worker = new Worker(new URL("query/worker-main.js", BUILT_FILES), {
    workerData,
    execArgv: [],
  });
  const caller = new Caller<Cursors>(
    (call) => worker.postMessage(call),
    () => worker.terminate(),
    signal,
  );
  let trouble: unknown;

  async function fill({ first, count }: PageRequest): Promise<number> {
    const lockPage = lockPageOf(pageSize);
    if (first === lockPage) bytes.fill(0, 0, pageSize);
    else bytes.set((await pages.load(first)).image);
    if (first === 1) leaveWalMode(bytes);
    let filled = 1;
    // Only pages that are at hand, so that looking ahead downloads nothing.
    for (; filled < count && first + filled <= lastPage && first + filled !== lockPage; filled++) {
      const page = pages.peek(first + filled);
      if (!page) break;
      bytes.set(page.image, filled * pageSize);
    }
    return filled;
  }

  worker.on("message", async (message: Answer | PageRequest) => {
    if ("id" in message) {
      // SQLite knows only that a read failed, and some of its modules go on after one.
      if (trouble) caller.reject(trouble);
      trouble = undefined;
      return caller.receive(message);
    }
    const filled = await fill(message).catch((error) => {
      trouble = error;
      return FAILED;
    });
    Atomics.store(state, 0, filled);
    Atomics.notify(state, 0);
  });
  worker.on("error", (error) => caller.end(error));
  return caller;
}

/** The file loses its name before it has any page, so nothing of it outlives this process and its child. */
async function callCopyOf(
  pages: Pages,
  { pageSize, lastPage }: Snapshot,
  signal: AbortSignal | undefined,
): Promise<Caller<Cursors>> {
  const shown = `of a query in ${tmpdir()}`;
  return guarded(shown, async () => {
    if (!hasRoom(roomAt(tmpdir()), lastPage * pageSize)) throw noScratchRoom();
    const folder = await mkdtemp(join(tmpdir(), "stillopen-query-"));
    const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
    const file = await open(join(folder, "database"), "wx", 0o600);
    const caller = callFile(join(folder, "database"), signal);
    try {
      // Any call has the child open the file.
      await caller.call("stop", 0).finally(remove);
      for (let page = 1; page <= lastPage; page++) {
        if (page === lockPageOf(pageSize)) continue;
        throwIfAborted(signal);
        const image = Buffer.from((await pages.load(page)).image);
        if (page === 1) leaveWalMode(image);
        writeAt(file.fd, (page - 1) * pageSize, image);
      }
      return caller;
    } catch (error) {
      await caller.close();
      throw error;
    } finally {
      await file.close();
    }
  });
}
