import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { local } from "@stillopen/driver-local";
import { countChange, defineSource } from "@stillopen/source-kit";
import { sqlite } from "@stillopen/sqlite";
import { openStore } from "@stillopen/store";
import { storeTarget } from "@stillopen/store/internal";
import { Database } from "../../harness/database.js";
import { level, openLevel } from "./guide.js";

export const levelSubject = {
  log: "none",
  target: level,
  async open(path) {
    const db = await openLevel(path, "buffer");
    return {
      source: await level(path, { db }),
      write: (changes) =>
        db.batch(changes.map(([key, value]) => ({ type: value ? "put" : "del", key, value }))),
      read: () => db.iterator().all(),
      close: () => db.close(),
    };
  },
};

export const storeSubject = {
  log: "whole",
  maxKeyBytes: 900,
  target: (path) => storeTarget(local(path), {}),
  async open(path) {
    const store = await openStore(local(path));
    const records = await store.dataSet("records");
    return {
      source: store,
      write: (changes) =>
        store.transaction((tx) => {
          for (const [key, value] of changes) {
            if (value) tx.put(records, key.toString("hex"), value);
            else tx.delete(records, key.toString("hex"));
          }
        }),
      async read() {
        const all = [];
        for await (const { key, value } of records.scan())
          all.push([Buffer.from(key, "hex"), value]);
        return all;
      },
      close: () => store.close(),
    };
  },
};

export const sqliteSubject = (journal) => ({
  log: journal === "WAL" ? "whole" : "partial",
  target: sqlite,
  async open(path) {
    const db = new Database(path);
    db.pragma(`journal_mode = ${journal}`);
    db.exec("CREATE TABLE IF NOT EXISTS records (key BLOB PRIMARY KEY, value BLOB)");
    const put = db.prepare("INSERT OR REPLACE INTO records VALUES (?, ?)");
    const remove = db.prepare("DELETE FROM records WHERE key = ?");
    const source = await sqlite(path);
    return {
      source,
      write: db.transaction((changes) => {
        for (const [key, value] of changes) value ? put.run(key, value) : remove.run(key);
      }),
      read: () => db.prepare("SELECT key, value FROM records").raw().all(),
      close: () => source.close().finally(() => db.close()),
    };
  },
});

/** The least that an engine can be: a map of hex strings, which is a JSON file while it is closed. */
export const mapEngine = {
  kind: "map",
  lockFile: false,
  holds: (path) => existsSync(`${path}/map`),
  open: (path, { create }) => ({
    path,
    map: new Map(create ? [] : JSON.parse(readFileSync(`${path}/map`))),
  }),
  close: ({ path, map }) => writeFileSync(`${path}/map`, JSON.stringify([...map])),
  snapshot({ map }) {
    const records = recordsOf(map);
    return { records: () => records };
  },
  write({ map }, records) {
    for (const [key, value] of records) map.set(key.toString("hex"), value.toString("hex"));
  },
};

export function recordsOf(map) {
  return [...map]
    .map((pair) => pair.map((hex) => (hex === undefined ? undefined : Buffer.from(hex, "hex"))))
    .sort(([a], [b]) => Buffer.compare(a, b));
}

/** It keeps each snapshot in the folder that the kit gives it, and so knows what has changed. */
export const knowingEngine = {
  ...mapEngine,
  kind: "knowing-map",
  snapshot({ map: live }, { position, folder }) {
    const [map, tally] = [new Map(live), { count: 0, digest: 0 }];
    const records = recordsOf(map);
    for (const [key, value] of records) countChange(tally, key, undefined, value);
    writeFileSync(`${folder}/${position}`, JSON.stringify([...map]));
    function since(earlier) {
      const old = new Map(JSON.parse(readFileSync(`${folder}/${earlier}`)));
      const keys = [...old.keys(), ...map.keys()].filter((key) => old.get(key) !== map.get(key));
      return recordsOf(new Map(keys.map((key) => [key, map.get(key)])));
    }
    return { records: () => records, changes: { tally, since } };
  },
};

export function mapSubject(engine) {
  const at = defineSource(engine);
  return {
    log: "none",
    replaces: false,
    target: at,
    async open(path) {
      const db = mapEngine.open(path, { create: !mapEngine.holds(path) });
      mkdirSync(path, { recursive: true });
      mapEngine.close(db);
      return {
        source: await at(path, { db }),
        write(changes) {
          for (const [key, value] of changes) {
            if (value) db.map.set(key.toString("hex"), value.toString("hex"));
            else db.map.delete(key.toString("hex"));
          }
        },
        read: () => recordsOf(db.map),
        close: () => mapEngine.close(db),
      };
    },
  };
}
