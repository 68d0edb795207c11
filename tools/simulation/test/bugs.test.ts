import { expect, test } from "vitest";
import { BUGS } from "../dist/bugs.js";
import { rewritten } from "../dist/platform/rewrite.js";
import { LONG, simulate } from "./run.js";

const caught = Object.keys(BUGS).filter((name) => LONG || !BUGS[name].rare);

test.each(caught)(
  "it catches %s",
  (name) => {
    const { status, stderr, lines } = simulate("1-20000", "--bug", name);
    expect({ status, stderr }).toEqual({ status: 1, stderr: "" });
    // A bug that merely breaks the module's code would show as an untyped error.
    expect(lines[0]).toMatch(/^Seed \d+ .* breaks (?!typed errors)/);
  },
  1_800_000,
);

test("every bug still fits the product, and one that does not is an error", () => {
  for (const bug of Object.values(BUGS))
    expect(rewritten([bug, ...(bug.also ?? [])]).size).toBeGreaterThan(0);
  const stale = { module: "core/ledger", find: "no such text", replace: "" };
  expect(() => rewritten([stale])).toThrow("core/ledger has 0 matches");
  expect(() => rewritten([{ ...stale, find: "const " }])).toThrow("not one");
});
