import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const PASSPHRASE = "frozen";
export const PLAIN = { encryption: false };

const HERE = fileURLToPath(new URL(".", import.meta.url));
export const VERSIONS = readdirSync(HERE)
  .filter((name) => /^v\d+$/.test(name))
  .map((name) => Number(name.slice(1)))
  .sort((a, b) => a - b);

export const frozenPath = (version, ...parts) => join(HERE, `v${version}`, ...parts);

/** JSON that tells apart everything that a key or a value can be. */
export function textOf(value) {
  return JSON.stringify(value, function (name, each) {
    const raw = this[name];
    if (raw instanceof Date) return { date: each };
    if (raw instanceof Uint8Array) return { hex: Buffer.from(raw).toString("hex") };
    if (typeof raw === "bigint") return { bigint: String(raw) };
    return Object.is(raw, -0) ? { number: "-0" } : each;
  });
}

/**
 * What went into a frozen place, a line for each commit: `{ position, mark?, drop?, set?, changes? }`,
 * for a database `{ mark, rows }`, and for a folder `{ position, tree }`. Keys and values are as `textOf` gives them.
 */
export function recordOf(version, name) {
  const lines = readFileSync(frozenPath(version, `${name}.jsonl`), "utf8").trim();
  return lines.split("\n").map((line) => JSON.parse(line));
}

/** By data set name, then key. */
export function contentsAt(record, position = Infinity) {
  const contents = {};
  for (const { set, changes = [], drop } of record.filter((each) => each.position <= position)) {
    if (drop) delete contents[drop];
    if (set) contents[set] ??= {};
    for (const [key, value] of changes) {
      if (value === undefined) delete contents[set][key];
      else contents[set][key] = value;
    }
  }
  return contents;
}

/** The same, from a store or a view of the past, which is then closed. */
export async function contentsOf(opening) {
  const handle = await opening;
  try {
    const contents = {};
    for (const { name } of await handle.listDataSets()) {
      contents[name] = {};
      for await (const { key, value } of (await handle.dataSet(name)).scan())
        contents[name][textOf(key)] = textOf(value);
    }
    return contents;
  } finally {
    await handle.close();
  }
}

/** Each entry's mode, time and contents, by its path. Owners are left out, since only root restores them. */
export function treeOf(top) {
  const describe = (path) => {
    const stats = lstatSync(path, { bigint: true });
    const facts = `${stats.mode.toString(8)} ${stats.mtimeNs / 1000n}`;
    if (stats.isSymbolicLink()) return `${facts} ${readlinkSync(path)}`;
    if (!stats.isFile()) return facts;
    return `${facts} ${createHash("md5").update(readFileSync(path)).digest("hex")}`;
  };
  const paths = readdirSync(top, { recursive: true });
  return Object.fromEntries(paths.map((path) => [path, describe(join(top, path))]));
}
