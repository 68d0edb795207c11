import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { lz4Compressor, Vault } from "../dist/index.js";
import { place } from "./place.ts";

function isBuilt() {
  try {
    return Boolean(createRequire(import.meta.url)("lz4"));
  } catch {
    return false;
  }
}

test.runIf(isBuilt() || process.env.CI)(
  "the default reads what the lz4 package wrote",
  async () => {
    const plain = place().vault();
    const other = new Vault(plain.objects, plain.keys, lz4Compressor());
    const raw = Buffer.from("the same few words, again and again. ".repeat(5000));
    await other.create("a", raw);
    expect(await plain.objects.sizeOf("a")).toBeLessThan(raw.length / 10);
    expect((await plain.read("a")).equals(raw)).toBe(true);
  },
);

test.runIf(!isBuilt())("without the lz4 package, the error says how to get it", () => {
  expect(lz4Compressor).toThrow(
    expect.objectContaining({ hint: expect.stringMatching(/Install/) }),
  );
});
