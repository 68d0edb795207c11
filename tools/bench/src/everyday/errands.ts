// One process of the everyday suite. It prints what one kind of work cost it.
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { check } from "../bench.js";
import { anonymousBytesOf } from "../programs.js";

export interface Orders {
  readonly engine: "StillOpen" | "lmdb-js";
  readonly errand: keyof typeof ERRANDS;
  readonly folder: string;
  readonly records: number;
}

type Value = { readonly id: number; readonly text: string } | Uint8Array;

interface Table {
  fill(records: { key: string; value: Value }[]): Promise<unknown>;
  get(key: string): Value | undefined | Promise<Value | undefined>;
  /** The values of so many records from a key on. */
  scan(start: string, limit: number): Value[] | Promise<Value[]>;
  /** Resolves when it is on disk. */
  put(key: string, value: Value): Promise<unknown>;
  close(): Promise<unknown>;
}

const SCANNED = 10;
const { engine, errand, folder, records }: Orders = JSON.parse(process.argv[2] as string);
const keyOf = (id: number): string => `order-${String(id).padStart(8, "0")}`;
const idOf = (value: Value | undefined): unknown => Reflect.get(Object(value), "id");

async function ours(): Promise<(path: string) => Promise<Table>> {
  const [{ local }, { openStore }] = [
    await import("@stillopen/driver-local"),
    await import("@stillopen/store"),
  ];
  return async (path) => {
    const store = await openStore(local(path));
    const set = await store.dataSet<string, Value>("records");
    return {
      fill: (all) => store.loadUnlogged("records", all),
      get: (key) => set.get(key),
      async scan(start, limit) {
        const values: Value[] = [];
        for await (const { value } of set.scan({ start, limit })) values.push(value);
        return values;
      },
      put: (key, value) => set.put(key, value),
      close: () => store.close(),
    };
  };
}

async function theirs(): Promise<(path: string) => Promise<Table>> {
  const lmdb = await import("lmdb");
  return async (path) => {
    const database = lmdb.open<Value, string>({ path, noSubdir: false, overlappingSync: false });
    return {
      fill: (all) =>
        database.transaction(() => {
          for (const { key, value } of all) database.putSync(key, value);
        }),
      get: (key) => database.get(key),
      scan(start, limit) {
        const values: Value[] = [];
        for (const { value } of database.getRange({ start, limit })) values.push(value);
        return values;
      },
      put: (key, value) => database.put(key, value),
      close: () => database.close(),
    };
  };
}

const open = await (engine === "StillOpen" ? ours() : theirs());

/** Microseconds of CPU, in all threads, for each of so many steps. As many go first, untimed. */
async function cpuOf(steps: number, step: (n: number) => Promise<unknown>): Promise<number> {
  for (let n = 0; n < steps; n++) await step(n);
  const before = process.cpuUsage();
  for (let n = steps; n < 2 * steps; n++) await step(n);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / steps;
}

async function withRecords(work: (table: Table) => Promise<number>): Promise<number> {
  const first = await open(folder);
  const text = "a line of an order ".repeat(4);
  await first.fill(
    Array.from({ length: records }, (_, id) => ({ key: keyOf(id), value: { id, text } })),
  );
  await first.close();
  const table = await open(folder);
  return work(table).finally(() => table.close());
}

const anyId = (): number => Math.floor(Math.random() * (records - SCANNED));

const ERRANDS = {
  get: () =>
    withRecords((table) =>
      cpuOf(2 * records, async () => {
        const id = anyId();
        check(idOf(await table.get(keyOf(id))) === id, "a get gave another record");
      }),
    ),
  scan: () =>
    withRecords((table) =>
      cpuOf(records / 4, async () => {
        const id = anyId();
        const last = (await table.scan(keyOf(id), SCANNED)).at(-1);
        check(idOf(last) === id + SCANNED - 1, "a scan ended at another record");
      }),
    ),
  /** Enough of them that our write-backs count. */
  async put() {
    const [table, bytes, steps] = [await open(folder), randomBytes(100_000), records / 125];
    const cpu = await cpuOf(steps, (n) => table.put(keyOf(n), bytes));
    check(
      bytes.equals((await table.get(keyOf(steps))) as Uint8Array),
      "a large value came back changed",
    );
    await table.close();
    return cpu;
  },
  open: () =>
    cpuOf(Math.ceil(records / 5000), async (id) => {
      const table = await open(folder);
      check(id === 0 || idOf(await table.get(keyOf(id - 1))) === id - 1, "a put was lost");
      await table.put(keyOf(id), { id, text: "" });
      await table.close();
    }),
  /** Bytes, with twenty stores open that have each written to their storage. */
  async twenty() {
    const tables: Table[] = [];
    for (let id = 0; id < 20; id++) {
      const table = await open(join(folder, String(id)));
      await table.fill([{ key: keyOf(id), value: { id, text: "" } }]);
      await table.put(keyOf(0), { id, text: "" });
      check(idOf(await table.get(keyOf(id))) === id, "a store has another's record");
      tables.push(table);
    }
    const bytes = anonymousBytesOf(process.pid);
    for (const table of tables) await table.close();
    return bytes;
  },
};

console.log(await ERRANDS[errand]());
