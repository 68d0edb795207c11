import { local } from "@stillopen/driver-local";
import { openStore, type Store } from "@stillopen/store";
import { PASSPHRASE } from "../bench.js";

/** About 100 bytes. */
export interface Account {
  balance: number;
  moves: number;
  holder: string;
}

/** The same work in each engine, with the same durability. */
export interface Ledger {
  fill(accounts: number): Promise<void>;
  /** Resolves when it is on disk. */
  transfer(from: number, to: number): Promise<unknown>;
  all(): Promise<Account[]>;
  close(): Promise<unknown>;
}

export type Engine = "StillOpen" | "SQLite" | "lmdb-js";

const opening = (key: number): Account => ({
  balance: 1000,
  moves: 0,
  holder: `holder ${key} `.padEnd(72, "of an account "),
});
const moved = (account: Account | undefined, amount: number): Account => {
  const { balance, moves, holder } = account as Account;
  return { balance: balance + amount, moves: moves + 1, holder };
};

export function openLedger(engine: Engine, location: string): Promise<Ledger> {
  return { StillOpen: ours, SQLite: sqlite, "lmdb-js": lmdb }[engine](location);
}

export async function storeAt(location: string): Promise<Store> {
  if (!location.startsWith("s3://")) return openStore(local(location));
  return openStore((await import("@stillopen/driver-s3")).s3(location), { passphrase: PASSPHRASE });
}

async function ours(location: string): Promise<Ledger> {
  const store = await storeAt(location);
  const accounts = await store.dataSet<number, Account>("accounts");
  return {
    async fill(count) {
      await store.loadUnlogged(
        "accounts",
        Array.from({ length: count }, (_, key) => ({ key, value: opening(key) })),
      );
    },
    transfer: (from, to) =>
      store.transaction(async (tx) => {
        const [a, b] = await Promise.all([tx.get(accounts, from), tx.get(accounts, to)]);
        tx.put(accounts, from, moved(a, -1));
        tx.put(accounts, to, moved(b, 1));
      }),
    async all() {
      const all: Account[] = [];
      for await (const { value } of accounts.scan()) all.push(value);
      return all;
    },
    close: () => store.close(),
  };
}

/** Transfers that are waiting together go into one SQLite transaction. */
async function sqlite(folder: string): Promise<Ledger> {
  const database = (await import("../sqlite.js")).openSqlite(`${folder}/bank.db`, 120_000);
  database.pragma("journal_mode = WAL");
  database.pragma("synchronous = FULL");
  database.exec(
    "CREATE TABLE IF NOT EXISTS accounts (key INTEGER PRIMARY KEY, balance, moves, holder)",
  );
  const read = database.prepare("SELECT balance, moves, holder FROM accounts WHERE key = ?");
  const insert = database.prepare("INSERT INTO accounts VALUES (@key, @balance, @moves, @holder)");
  const update = database.prepare("UPDATE accounts SET balance = ?, moves = ? WHERE key = ?");
  const put = (key: number, { balance, moves }: Account): unknown =>
    update.run(balance, moves, key);
  const waiting: { from: number; to: number; resolve: (value?: unknown) => void }[] = [];
  const commit = database.transaction((batch: typeof waiting) => {
    for (const { from, to } of batch) {
      const [a, b] = [read.get(from), read.get(to)];
      put(from, moved(a, -1));
      put(to, moved(b, 1));
    }
  });
  const flush = (): void => {
    const batch = waiting.splice(0);
    commit.immediate(batch);
    for (const { resolve } of batch) resolve();
  };
  return {
    fill: async (count) =>
      database.transaction(() => {
        for (let key = 0; key < count; key++) insert.run({ key, ...opening(key) });
      })(),
    transfer: (from, to) =>
      new Promise((resolve) => waiting.push({ from, to, resolve }) === 1 && setImmediate(flush)),
    all: async () => database.prepare("SELECT balance, moves, holder FROM accounts").all(),
    close: async () => database.close(),
  };
}

async function lmdb(path: string): Promise<Ledger> {
  const database = (await import("lmdb")).open<Account, number>({
    path,
    noSubdir: false,
    overlappingSync: false,
  });
  return {
    fill: (count) =>
      database.transaction(() => {
        for (let key = 0; key < count; key++) database.putSync(key, opening(key));
      }),
    transfer: (from, to) =>
      database.transaction(() => {
        const [a, b] = [database.get(from), database.get(to)];
        database.putSync(from, moved(a, -1));
        database.putSync(to, moved(b, 1));
      }),
    all: async () => [...database.getRange()].map(({ value }) => value),
    close: () => database.close(),
  };
}
