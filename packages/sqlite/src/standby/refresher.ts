import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import {
  blockOf,
  type Coordinator,
  type ErrorCode,
  entriesIn,
  type Refresher,
  type RefresherOptions,
  StillOpenError,
  type StoredRecord,
} from "@stillopen/core";
import {
  coordinatorOf,
  inTurn,
  openCoordinator,
  RESTORE_LEASE,
  Subprocess,
} from "@stillopen/source-kit";
import { BUILT_FILES } from "../built-files.js";
import { inUse } from "../failure.js";
import type { Layout } from "../layout.js";
import { addressOfPage, pageAt, pagesIn } from "../pages.js";
import type { Keeper } from "./keeper.js";

const STANDBY_LEASE = "standby";
const PAGES_AT_A_TIME = 1024;

export interface Request {
  readonly path: string;
  readonly follow: boolean;
  readonly method: keyof Keeper;
  readonly parameters: readonly unknown[];
}

export interface Reply {
  readonly path: string;
  readonly result?: unknown;
  readonly failure?: { code: ErrorCode; message: string; hint: string | undefined };
}

/** One child process serves all the databases that this one refreshes. Each has one call at a time. */
class KeeperProcess extends Subprocess {
  static #shared: KeeperProcess | undefined;
  readonly #waiting = new Map<string, (reply: Omit<Reply, "path">) => void>();
  #users = 0;

  private constructor(database: string) {
    // The pages that have passed through go with each collection, so frequent small ones keep memory down.
    super(new URL("standby/main.js", BUILT_FILES), database, ["--max-semi-space-size=2"]);
    this.process.on("message", (reply: Reply) => this.#waiting.get(reply.path)?.(reply));
    void this.ended.then(() => {
      for (const [path, answer] of this.#waiting) answer({ failure: this.death(path) });
    });
  }

  static join(database: string): KeeperProcess {
    const found = KeeperProcess.#shared;
    const joined =
      found && !found.hasEnded && found.#users > 0 ? found : new KeeperProcess(database);
    joined.#users++;
    KeeperProcess.#shared = joined;
    return joined;
  }

  call(request: Request): Promise<unknown> {
    if (this.hasEnded) return Promise.reject(this.death(request.path));
    return new Promise((resolve, reject) => {
      this.#waiting.set(request.path, ({ result, failure }) => {
        this.#waiting.delete(request.path);
        if (failure) reject(new StillOpenError(failure.code, failure.message, failure));
        else resolve(result);
      });
      this.send(request);
    });
  }

  async leave(): Promise<void> {
    if (--this.#users === 0) await this.stop();
  }
}

export async function openRefresher(
  layout: Layout,
  { follow = false }: RefresherOptions,
): Promise<Refresher> {
  const path = layout.database;
  if (process.platform !== "linux") {
    throw new StillOpenError("UNSUPPORTED", "Refreshing a SQLite database in place needs Linux.", {
      hint: "Restore to a new path, or use replace (--replace).",
    });
  }
  const coordinator = await takeCharge(layout);
  const child = KeeperProcess.join(path);
  const call = <M extends keyof Keeper>(method: M, ...parameters: Parameters<Keeper[M]>) =>
    child.call({ path, follow, method, parameters }) as Promise<Awaited<ReturnType<Keeper[M]>>>;
  let isRemoved = false;
  async function close(): Promise<void> {
    try {
      if (!child.hasEnded) await inTurn(coordinator, () => call("close"));
    } finally {
      await Promise.all([child.leave(), coordinator.close()]);
    }
    if (isRemoved) await rm(layout.folder, { recursive: true, force: true });
  }

  const { differing, ...found } = await inTurn(coordinator, () => call("examine")).catch(
    async (error) => {
      await close().catch(() => {});
      throw error;
    },
  );
  return {
    contents: {
      ...found,
      differing: typeof differing === "object" ? addressesOf(differing) : differing,
    },
    async read(keys) {
      const pages = keys.map(pageAt);
      const entries = entriesIn(await call("read", pages));
      const images = new Map(entries.map(({ key, value }) => [pageAt(key), value]));
      return pages.map((page) => images.get(page));
    },
    async *records(range) {
      for (let { first, last } = pagesIn(range); ; ) {
        const records = entriesIn(await call("stretch", { first, last })) as StoredRecord[];
        const end = records.at(-1);
        if (!end) return;
        yield records;
        first = pageAt(end.key) + 1;
      }
    },
    async commit({ changes, ...step }) {
      for await (const writes of changes()) await call("receive", blockOf(writes));
      await inTurn(coordinator, () => call("commit", step));
    },
    async remove() {
      await inTurn(coordinator, () => call("remove"));
      isRemoved = true;
    },
    close,
  };
}

/** A standby's pages move without commits of its own, so it has no history to back up. */
export async function checkNoStandby(layout: Layout): Promise<void> {
  if (!existsSync(layout.folder)) return;
  const coordinator = await coordinatorOf(layout);
  const holders = await coordinator.holders().finally(() => coordinator.close());
  if (!holders.some(({ name }) => name === STANDBY_LEASE)) return;
  throw new StillOpenError("LOCKED", `${layout.database} is a standby, or is being refreshed.`, {
    hint: "To promote it, stop restore --follow first.",
  });
}

/** The leases go with the coordinator. A session that is opened from now on sees them, and is refused. */
async function takeCharge(layout: Layout): Promise<Coordinator> {
  const coordinator = await openCoordinator(layout);
  try {
    for (const lease of [STANDBY_LEASE, RESTORE_LEASE]) {
      if (await coordinator.acquire(lease, "")) continue;
      throw new StillOpenError(
        "LOCKED",
        `Another restore or standby is at work on ${layout.database}.`,
        {
          hint: "Stop that one, or wait for it. Nothing was changed.",
        },
      );
    }
    const holders = await coordinator.holders();
    if (holders.some(({ name }) => /^(protect|backup)-/.test(name)))
      throw inUse(layout.database, "a backup or protect");
    return coordinator;
  } catch (error) {
    await coordinator.close();
    throw error;
  }
}

function addressesOf(pages: readonly number[]): AsyncIterable<Uint8Array[]> {
  return {
    async *[Symbol.asyncIterator]() {
      for (let start = 0; start < pages.length; start += PAGES_AT_A_TIME)
        yield pages.slice(start, start + PAGES_AT_A_TIME).map(addressOfPage);
    },
  };
}
