import fc from "fast-check";
import { expect, test } from "vitest";
import { BlockCursor, blockOf, entriesIn, outlineOf } from "../src/block.js";

const bytes = (maxLength) => fc.uint8Array({ maxLength }).map((each) => Buffer.from(each));
const sortedEntries = fc
  .uniqueArray(fc.record({ key: bytes(4), value: fc.option(bytes(300), { nil: undefined }) }), {
    selector: ({ key }) => key.toString("hex"),
  })
  .map((entries) => entries.sort((a, b) => Buffer.compare(a.key, b.key)));
const entry = (key, value = "v") => ({ key: Buffer.from(key), value: Buffer.from(value) });

test("entries come back as they were encoded, deletions and empty ones too", () => {
  const holds = fc.property(sortedEntries, (entries) => {
    const block = blockOf(entries);
    expect(entriesIn(block)).toEqual(entries);
    const { first, last, ...counts } = outlineOf(block);
    expect([first, last].map((key) => key && Buffer.from(key))).toEqual([
      entries[0]?.key,
      entries.at(-1)?.key,
    ]);
    expect(counts).toEqual({
      entries: entries.length,
      deletions: entries.filter(({ value }) => !value).length,
    });
  });
  fc.assert(holds, { seed: 1 });
});

test.each([
  ["b", "a"],
  ["a", "a"],
  ["ab", "a"],
  ["a", ""],
])("%j before %j is out of order", (first, second) => {
  expect(() => outlineOf(blockOf([entry(first), entry(second)]))).toThrow(/out of order/);
  expect(() => new BlockCursor(blockOf([entry(second)]), "It", Buffer.from(first)).next()).toThrow(
    /out of order/,
  );
});

test("a block that is cut anywhere within an entry is malformed", () => {
  const block = blockOf([entry("key", "v".repeat(200))]);
  for (let length = 1; length < block.length; length++)
    expect(() => entriesIn(block.subarray(0, length))).toThrow(/malformed/);
});
