import { expect, test } from "vitest";
import { sortedInSlices } from "../src/slices.ts";

test.each([0, 1, 8193, 70_001])(
  "%i items are sorted, and a long sort lets other work run",
  async (length) => {
    const items = Array.from({ length }, (_, index) => (index * 7919) % 10_007);
    let hadTurn = false;
    setImmediate(() => {
      hadTurn = true;
    });
    const sorted = await sortedInSlices([...items], (a, b) => a - b);
    expect(hadTurn).toBe(length > 1);
    expect(sorted).toEqual(items.sort((a, b) => a - b));
  },
);
