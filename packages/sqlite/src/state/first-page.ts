import { hash } from "node:crypto";
import * as v from "valibot";

const HEADER_BYTES = 100;
const REST_BYTES = 8;
/** Fields of a database's header, as SQLite's file format has them. */
const AT = { journalMode: 18, changes: 24, pages: 28, schema: 40, autoVacuum: 52, lastWriter: 92 };

/** What is remembered of page 1: the header in hex, and a hash of the rest, which is the schema's root. */
export const firstPageSchema = v.object({
  header: v.pipe(v.string(), v.hexadecimal(), v.length(2 * HEADER_BYTES)),
  rest: v.string(),
});
export type FirstPage = v.InferOutput<typeof firstPageSchema>;

export function firstPageOf(image: Uint8Array): FirstPage {
  return {
    header: Buffer.from(image.subarray(0, HEADER_BYTES)).toString("hex"),
    rest: hash("sha256", image.subarray(HEADER_BYTES)).slice(0, 2 * REST_BYTES),
  };
}

export function encodeFirstPage({ header, rest }: FirstPage): Buffer {
  return Buffer.from(header + rest, "hex");
}

/** Undefined unless `encodeFirstPage` can have made it. */
export function decodeFirstPage(bytes: Buffer): FirstPage | undefined {
  if (bytes.length !== HEADER_BYTES + REST_BYTES) return undefined;
  return {
    header: bytes.toString("hex", 0, HEADER_BYTES),
    rest: bytes.toString("hex", HEADER_BYTES),
  };
}

/** A page that has the same rest, with the header that is remembered. */
export function withHeaderOf({ header }: FirstPage, image: Uint8Array): Buffer {
  return Buffer.concat([Buffer.from(header, "hex"), image.subarray(HEADER_BYTES)]);
}

/**
 * Whether they differ at most in SQLite's own bookkeeping. A pragma that sets a value again, as apps
 * run at each start, changes nothing else, and nor does a switch to WAL mode.
 */
export function hasSameContent(one: FirstPage, other: FirstPage): boolean {
  const contentOf = ({ header, rest }: FirstPage): string =>
    Buffer.from(header, "hex")
      .fill(0, AT.journalMode, AT.journalMode + 2)
      .fill(0, AT.changes, AT.changes + 4)
      .fill(0, AT.lastWriter)
      .toString("hex") + rest;
  return contentOf(one) === contentOf(other);
}

/** Whether commits can have led from one to the other, and if so, whether they changed the schema. */
export function stepBetween(
  earlier: FirstPage,
  later: FirstPage,
): "impossible" | "same-schema" | "new-schema" {
  const read = ({ header }: FirstPage, at: number): number =>
    Buffer.from(header, "hex").readUInt32BE(at);
  const rise = (at: number): number => read(later, at) - read(earlier, at);
  if (rise(AT.changes) < 0 || rise(AT.schema) < 0) return "impossible";
  if (rise(AT.schema) > 0) return "new-schema";
  // VACUUM counts as a change of the schema, so only auto-vacuum can have made the file smaller.
  const hasShrunk = rise(AT.pages) < 0 && read(later, AT.autoVacuum) === 0;
  return earlier.rest === later.rest && !hasShrunk ? "same-schema" : "impossible";
}
