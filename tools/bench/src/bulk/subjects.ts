import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { openSqlite } from "../sqlite.js";
import { Records } from "./records.js";

/** Something to back up. Each kind starts with the same records. */
export interface Subject {
  readonly path: string;
  change(): Promise<void>;
  /** Checks a restored copy, record by record. */
  expect(restored: string, whose: string): Promise<void>;
  close(): void;
}

export async function storeSubject(path: string, count: number): Promise<Subject> {
  const records = new Records(count);
  const store = await openStore(local(path));
  await store.loadUnlogged("records", records.all());
  await store.close();
  return {
    path,
    async change() {
      const store = await openStore(local(path));
      const set = await store.dataSet("records");
      const changes = records.change();
      for (let start = 0; start < changes.length; start += 1000) {
        await store.transaction((tx) => {
          for (const { key, value } of changes.slice(start, start + 1000)) tx.put(set, key, value);
        });
      }
      await store.close();
    },
    async expect(restored, whose) {
      const store = await openStore(local(restored), { readOnly: true });
      await records
        .expect((await store.dataSet<number, string>("records")).scan(), whose)
        .finally(() => store.close());
    },
    close: () => {},
  };
}

/** The app keeps its connection open, as it would, so the WAL outlives each tool's run. */
export function sqliteSubject(path: string, count: number): Subject & { checkpoint(): void } {
  const records = new Records(count);
  const database = openSqlite(path);
  database.exec("CREATE TABLE records (key INTEGER PRIMARY KEY, value TEXT)");
  const put = database.prepare(
    "INSERT INTO records VALUES (@key, @value) ON CONFLICT DO UPDATE SET value = @value",
  );
  const putAll = database.transaction((entries: Iterable<object>) => {
    for (const entry of entries) put.run(entry);
  });
  putAll(records.all());
  database.pragma("journal_mode = WAL");
  database.pragma("wal_autocheckpoint = 0");
  return {
    path,
    change: async () => putAll(records.change()),
    checkpoint: () => void database.pragma("wal_checkpoint(TRUNCATE)"),
    async expect(restored, whose) {
      const copy = openSqlite(restored);
      const rows = copy.prepare("SELECT key, value FROM records ORDER BY key").iterate();
      await records.expect(rows, whose).finally(() => copy.close());
    },
    close: () => void database.close(),
  };
}
