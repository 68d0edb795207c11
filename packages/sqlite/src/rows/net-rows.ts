import { damaged } from "@stillopen/core";
import { ScratchMap } from "@stillopen/objects/internal";
import { narrowed } from "./btree-page.js";
import type { StoredRow } from "./cursor.js";
import type { RowPair } from "./tree-difference.js";

const MEMORY_BYTES = 8 * 2 ** 20;
const ROW_OVERHEAD_BYTES = 300;
const ROWID_BYTES = 8;
const SIDES = ["before", "after"] as const;

export type Side = (typeof SIDES)[number];

/**
 * Pairs rows by their primary keys, where the tree's order has not: INSERT OR REPLACE gives a row a new rowid,
 * and an app's own collation sorts in a way that we do not know. Rows that wait for a partner spill to a file.
 */
export async function* pairedByKey(
  batches: AsyncIterable<readonly RowPair[]>,
  identityOf: (side: Side, row: StoredRow) => string,
): AsyncGenerator<RowPair[]> {
  const single = new Map<string, Partial<Record<Side, StoredRow>>>();
  let [bytes, hasRowids] = [0, true];
  let spilled: ScratchMap | undefined;
  const spill = async (): Promise<void> => {
    spilled ??= new ScratchMap("last");
    await spilled.put([...single].flatMap(([identity, pair]) => entriesOf(identity, pair)));
    single.clear();
    bytes = 0;
  };
  try {
    for await (const pairs of batches) {
      const paired: RowPair[] = [];
      for (const pair of pairs) {
        const identities = SIDES.map((side) => pair[side] && identityOf(side, pair[side]));
        if (identities[0] === identities[1]) {
          paired.push(pair);
          continue;
        }
        SIDES.forEach((side, at) => {
          const [row, identity] = [pair[side], identities[at]];
          if (!row || identity === undefined) return;
          const known = single.get(identity) ?? {};
          if (known[side])
            throw damaged("A table of the database has two rows with one primary key.");
          // A copy, so that the row does not keep its page in memory.
          known[side] = { rowid: row.rowid, record: Buffer.from(row.record) };
          single.set(identity, known);
          hasRowids = row.rowid !== undefined;
          bytes += ROW_OVERHEAD_BYTES + identity.length + row.record.length;
        });
      }
      if (paired.length > 0) yield paired;
      if (bytes > MEMORY_BYTES) await spill();
    }
    if (!spilled) return yield [...single.values()].map(({ before, after }) => ({ before, after }));
    await spill();
    yield* pairsIn(spilled, hasRowids);
  } finally {
    await spilled?.close();
  }
}

/** Under the identity and then a byte for the side, so that partners are neighbours. */
function entriesOf(identity: string, pair: Partial<RowPair>): { key: Buffer; value: Buffer }[] {
  return SIDES.flatMap((side, at) => {
    const row = pair[side];
    if (!row) return [];
    const value = Buffer.allocUnsafe(ROWID_BYTES + row.record.length);
    value.set(row.record, value.writeBigInt64BE(BigInt(row.rowid ?? 0)));
    return [{ key: Buffer.from(identity + at), value }];
  });
}

async function* pairsIn(spilled: ScratchMap, hasRowids: boolean): AsyncGenerator<RowPair[]> {
  let last: { identity: Buffer; before: StoredRow } | undefined;
  for await (const entries of spilled.entries()) {
    const pairs: RowPair[] = [];
    for (const { key, value } of entries) {
      const [name, bytes] = [Buffer.from(key), Buffer.from(value as Uint8Array)];
      const rowid = hasRowids ? narrowed(bytes.readBigInt64BE()) : undefined;
      const [identity, row] = [
        name.subarray(0, -1),
        { rowid, record: bytes.subarray(ROWID_BYTES) },
      ];
      const isPartner = last?.identity.equals(identity);
      if (last) pairs.push({ before: last.before, after: isPartner ? row : undefined });
      const isBefore = name.toString("latin1", identity.length) === "0";
      if (!isBefore && !isPartner) pairs.push({ before: undefined, after: row });
      last = isBefore ? { identity, before: row } : undefined;
    }
    yield pairs;
  }
  if (last) yield [{ before: last.before, after: undefined }];
}
