import { AssertionError } from "node:assert";
import type { Case, Place, PlaceFactory } from "@stillopen/driver-kit";
import { describe, expect, test } from "vitest";

/** Methods that replace a good handle's. `shared` is one scratch map for each place. */
export type Change<Handle> = (good: Handle, shared: Map<unknown, unknown>) => Partial<Handle>;

/** What is wrong, words from the name of the case that must catch it, and the change. */
export type Flaw<Handle> = [flaw: string, caughtBy: string, change: Change<Handle>];

export function changed<Handle>(
  good: () => Place<Handle>,
  change: Change<Handle>,
): PlaceFactory<Handle> {
  return () => {
    const [place, shared] = [good(), new Map()];
    return {
      async open() {
        const handle = await place.open();
        return { ...handle, ...change(handle, shared) };
      },
    };
  };
}

export function prove<Handle>(
  suite: (factory: PlaceFactory<Handle>) => Case[],
  good: () => Place<Handle>,
  flaws: Flaw<Handle>[],
  liberties: Record<string, Change<Handle>> = {},
) {
  describe("the reference passes", () => {
    for (const { name, run } of suite(good)) test(name, run);
  });

  for (const [liberty, change] of Object.entries(liberties)) {
    test(`allows one that ${liberty}`, async () => {
      await Promise.all(suite(changed(good, change)).map(({ run }) => run()));
    });
  }

  test.each(flaws)("catches one that %s", async (_, caughtBy, change) => {
    const cases = suite(changed(good, change)).filter(({ name }) => name.includes(caughtBy));
    expect(cases).toHaveLength(1);
    const error = await cases[0]?.run().catch((thrown) => thrown);
    // Neither a slip in the table nor a deadline counts as a catch.
    expect(error instanceof AssertionError || error?.name === "StillOpenError", `${error}`).toBe(
      true,
    );
    expect(error.message).not.toContain("did not end");
  });

  test("every case catches some flaw", () => {
    const idle = suite(good).filter(({ name }) => !flaws.some(([, words]) => name.includes(words)));
    expect(idle.map(({ name }) => name)).toEqual([]);
  });
}

/** Keeps the first answer to each first argument, as a careless cache would. */
export function cached<A extends unknown[], R>(call: (...args: A) => R): (...args: A) => R {
  const answers = new Map<unknown, R>();
  return (...args) => {
    if (!answers.has(args[0])) answers.set(args[0], call(...args));
    return answers.get(args[0]) as R;
  };
}
