import { expect, test } from "vitest";
import { NetChanges } from "../modules/net-changes.js";

const hex = (bytes) => bytes && Buffer.from(bytes).toString("hex");

test("the last image of each record comes back in byte order, and an empty one is no deletion", () => {
  const changes = new NetChanges();
  const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  const large = Buffer.alloc(5 * 2 ** 20, everyByte);
  const reused = Buffer.from(everyByte);
  changes.put(Buffer.of(0xff), Buffer.of(1));
  changes.put(Buffer.of(0x80), reused);
  reused.fill(0);
  changes.put(Buffer.of(0, 0), undefined);
  changes.put(Buffer.of(0x7f), large);
  changes.put(Buffer.of(0), Buffer.of(1));
  changes.put(Buffer.of(0), Buffer.alloc(0));
  changes.put(Buffer.of(0xff), undefined);

  const slices = [...changes.slices()];
  expect(slices.length).toBeGreaterThan(1);
  const shown = (value) => (value?.equals(large) ? "large" : hex(value));
  expect(slices.flat().map(({ key, value }) => [hex(key), shown(value)])).toEqual([
    ["00", ""],
    ["0000", undefined],
    ["7f", "large"],
    ["80", hex(everyByte)],
    ["ff", undefined],
  ]);
});
