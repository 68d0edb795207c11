import { encodeKey } from "@stillopen/store/internal";
import fc from "fast-check";
import { pack } from "msgpackr";
import { expect, test } from "vitest";
import { entryOf } from "../../../../packages/store/modules/api/scan.js";
import { byteMutation, mutateBytes } from "./mutations.js";
import { forAll, unlessRefused } from "./property.js";

const { key } = fc.letrec((tie) => ({
  key: fc.oneof(
    { depthSize: "small" },
    fc.double({ noNaN: true }),
    fc.string({ unit: "binary" }),
    fc.array(tie("key")),
  ),
}));
const [SOME_KEY, SOME_VALUE] = [encodeKey(1, "a"), Buffer.of(0)];
const decoded = (record) =>
  unlessRefused(() => entryOf({ key: SOME_KEY, value: SOME_VALUE, ...record }));

test("a changed key is refused, or is the very key that has those bytes", () =>
  forAll(2000, { key, how: byteMutation }, async ({ key, how }) => {
    const encoded = await unlessRefused(() => encodeKey(1, key));
    if (!encoded) return;
    const bytes = Buffer.concat([encoded.subarray(0, 6), mutateBytes(encoded.subarray(6), how)]);
    const entry = await decoded({ key: bytes });
    if (entry) expect(encodeKey(1, entry.key)).toEqual(bytes);
  }));

test("a changed value is refused, or is plain data", () =>
  forAll(2000, { value: fc.jsonValue(), how: byteMutation }, async ({ value, how }) => {
    const entry = await decoded({
      value: mutateBytes(pack([value, new Date(0), Buffer.of(1)]), how),
    });
    expect(() => structuredClone(entry)).not.toThrow();
  }));

const repeated = (count, ...bytes) => Buffer.concat(Array(count).fill(Buffer.from(bytes)));

test.each([
  [
    "a key nested without end",
    { key: Buffer.concat([SOME_KEY.subarray(0, 6), repeated(100_000, 3)]) },
  ],
  ["a value nested without end", { value: repeated(100_000, 0x91) }],
  ["arrays that each announce 33 million elements", { value: repeated(4, 0xdd, 1, 255, 255, 255) }],
  [
    "arrays that each announce the rest of the value",
    { value: Buffer.concat([repeated(1000, 0xdd, 0, 1, 0, 0), Buffer.alloc(70_000)]) },
  ],
  ["a map that announces four billion entries", { value: repeated(1, 0xdf, 255, 255, 255, 255) }],
])("%s is damage", (_, record) =>
  forAll(1, {}, () => {
    expect(() => entryOf({ key: SOME_KEY, value: SOME_VALUE, ...record })).toThrow(
      expect.objectContaining({ code: "DAMAGED" }),
    );
  }),
);
