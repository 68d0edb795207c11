import { crc32 } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checksumOf, compareKeys } from "../dist/internal.js";

const bytes = fc.uint8Array({ maxLength: 300, size: "max" });

test("short and long fields have zlib's CRC-32, and Buffer's order", () => {
  fc.assert(
    fc.property(bytes, bytes, (first, second) => {
      const both = Buffer.concat([first, second]);
      expect(checksumOf(first, second)).toBe(crc32(both));
      expect(compareKeys(first, second)).toBe(Buffer.compare(first, second));
      expect(compareKeys(first, both)).toBe(Buffer.compare(first, both));
    }),
    { seed: 1, numRuns: 500 },
  );
});
