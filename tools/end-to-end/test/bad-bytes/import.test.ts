import fc from "fast-check";
import { expect, test } from "vitest";
import { formatRecord, parseRecord } from "../../../../apps/cli/modules/json-lines/record.js";
import { forgeContent, forgery } from "./forgery.js";
import { forAll } from "./property.js";

const LINES = [
  { key: "a", value: { text: "é😀", numbers: [0, -1.5, 1e21, 2 ** 53] } },
  { key: [Infinity, ["b"]], value: [new Date(0), Buffer.of(1, 2), 2n ** 63n, -0, undefined] },
  { key: 7, value: { types: { born: new Date(0) }, nothing: Number.NaN } },
].map((record) => Buffer.from(formatRecord(record)));

test("a changed line is refused as bad input, or is exported as what it says", () =>
  forAll(2000, { line: fc.constantFrom(...LINES), how: forgery }, ({ line, how }) => {
    const bytes = forgeContent(line, how);
    let record: unknown;
    try {
      record = parseRecord(bytes);
    } catch (error) {
      return expect(error.code).toBe("BAD_INPUT");
    }
    if (!record) return expect(String(bytes).trim()).toBe("");
    const { key, value } = JSON.parse(bytes);
    const { types: _, ...exported } = JSON.parse(formatRecord(record));
    expect(JSON.stringify(exported)).toBe(JSON.stringify({ key, value }));
  }));
