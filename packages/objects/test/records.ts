import { createHash } from "node:crypto";

const EVERYTHING = { start: Buffer.from([0]), end: Buffer.from([255]) };

export const keyOf = (number) => Buffer.from(`k${String(number).padStart(8, "0")}`);

/** Bytes that do not compress, the same for the same seed. */
export const noise = (seed, length) =>
  length
    ? createHash("shake128", { outputLength: length }).update(`${seed}`).digest()
    : Buffer.alloc(0);

export function seeded(seed) {
  let count = 0;
  return (bound) => noise(`${seed}/${count++}`, 4).readUInt32BE() % bound;
}

/** Applies a batch on the latest revision. `records` maps key numbers to values. */
export async function apply(storage, records, clear = []) {
  const snapshot = await storage.snapshot();
  snapshot.release();
  const writes = [...records]
    .sort(([a], [b]) => a - b)
    .map(([number, value]) => ({ key: keyOf(number), value }));
  const { revision } = snapshot;
  return storage.apply({
    revision,
    watermark: revision + 1,
    note: Buffer.from("n"),
    clear,
    writes,
  });
}

export async function scanAll(scan, request) {
  const all = [];
  for (let rest = { ...EVERYTHING, maxRecords: 1000, maxBytes: 2 ** 22, ...request }; ; ) {
    const { records, more } = await scan(rest);
    all.push(...records);
    if (!more) return all;
    const { key } = records.at(-1);
    rest = { ...rest, ...(rest.reverse ? { end: key } : { start: Buffer.from([...key, 0]) }) };
  }
}

/** Short enough to compare quickly, and to read in a failure. */
export const brief = ({ key, value }) =>
  `${Buffer.from(key).toString("hex")} ${value && createHash("sha1").update(value).digest("hex")}`;
