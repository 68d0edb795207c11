// A connection keeps its parsed schema while the header's schema counter stays the same, and outside WAL
// mode its cached pages while the change counter does. Where a database goes back or to another history,
// a counter can come to a value that an open connection has seen with other contents. So under open
// connections those counters are kept above all their earlier values, as SQLite's own backup does.
import { naturalSchema } from "@stillopen/core/internal";
import * as v from "valibot";
import { isWalHeader } from "./header.js";

const AT = { changes: 24, schema: 40, validFor: 92 };

/** How far the file's counters are above the source's. */
export const shiftSchema = v.object({ changes: naturalSchema, schema: naturalSchema });
export type Shift = v.InferOutput<typeof shiftSchema>;

export const NO_SHIFT: Shift = { changes: 0, schema: 0 };

/** A copy of page 1, as the file has it or, with -1, as the source does. */
export function shifted(image: Uint8Array, { changes, schema }: Shift, sign: 1 | -1 = 1): Buffer {
  const page = Buffer.from(image);
  const add = (at: number, amount: number): number =>
    page.writeUInt32BE((page.readUInt32BE(at) + sign * amount) >>> 0, at);
  add(AT.changes, changes);
  add(AT.validFor, changes);
  add(AT.schema, schema);
  return page;
}

/** What lifts the counters of the source's page 1 above those that readers have been shown. */
export function shiftPast(shown: Buffer, next: Buffer): Shift {
  const past = (at: number): number =>
    Math.max(shown.readUInt32BE(at) + 1 - next.readUInt32BE(at), 0);
  return { changes: isWalHeader(shown) ? 0 : past(AT.changes), schema: past(AT.schema) };
}
