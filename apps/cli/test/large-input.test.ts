import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { linesOf, scratch } from "./command-line.js";

const MIB = 2 ** 20;
const SMALL_HEAP = { NODE_OPTIONS: "--max-old-space-size=512" };

test.each([
  ["one string", '"', "x", /longer than any record/],
  ["one number", "", "7", /longer than any record/],
  ["tiny numbers", "[", "0,", /too large to be read/],
  ["empty objects", "[", "{},", /too large to be read/],
  ["tiny objects", "[", '{"30":0},', /too large to be read/],
  ["nested arrays", "", "[", /nested more than 256/],
])("a line of 150 MiB of %s is refused long before its end", async (_, start, unit, why) => {
  const { child, done } = scratch(SMALL_HEAP).start("import s d");
  let sentMib = 0;
  function* input() {
    yield `${linesOf(2)}{"key":9,"value":${start}`;
    for (const piece = unit.repeat(MIB / unit.length); sentMib < 150; sentMib++) yield piece;
  }
  Readable.from(input()).pipe(child.stdin);
  const { code, stderr } = await done;
  expect(code, stderr).toBe(1);
  expect(stderr).toMatch(/Bad line 3.*Imported: lines 1 to 2/s);
  expect(stderr).toMatch(why);
  expect(sentMib).toBeLessThan(75);
});

test("the largest value is imported under a small heap, brackets and escapes in it or not", async () => {
  const { ok } = scratch(SMALL_HEAP);
  const input = linesOf(1, (key) => ({ key, value: '[,"\u0001'.repeat(4 * MIB - 2) }));
  await ok("import s d", { input });
  expect((await ok("export s d")) === input).toBe(true);
});

test("a passphrase file that never ends is refused", async () => {
  const { code, stderr } = await scratch().run("list r --passphrase-file /dev/zero");
  expect(code).not.toBe(0);
  expect(stderr).toContain("larger than 1 MiB");
});
