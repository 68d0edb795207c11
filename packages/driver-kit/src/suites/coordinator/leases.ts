import assert from "node:assert/strict";
import type { Coordinator, Lease } from "@stillopen/core";
import { onlyWinner, openRacers, RACE_ROUNDS, together } from "../race.js";
import type { Checks } from "../suite.js";
import { takeTurn } from "./turns.js";

export const LONGEST_NAME: string = "a-9z".repeat(16);
/** 4,000 bytes, many of which need escaping in JSON. */
export const LONGEST_TEXT: string = 'é"\\\n€'.repeat(500);

async function mustAcquire(coordinator: Coordinator, name: string, info: string): Promise<Lease> {
  const lease = await coordinator.acquire(name, info);
  assert.ok(lease, `The free lease ${name} was refused.`);
  return lease;
}

async function expectHolders(
  coordinator: Coordinator,
  expected: Record<string, string>,
  options?: { readonly doubtful: boolean },
): Promise<void> {
  const found = (await coordinator.holders(options)).map(({ name, info }) => [name, info]);
  assert.deepEqual(found.sort(), Object.entries(expected).sort());
}

export const leases: Checks<Coordinator> = {
  async "holders shows every handle's leases, its own included"({ open }) {
    const [first, second] = [await open(), await open()];
    await expectHolders(second, {});
    await mustAcquire(first, "a", "");
    await mustAcquire(second, LONGEST_NAME, LONGEST_TEXT);
    for (const each of [first, second])
      await expectHolders(each, { a: "", [LONGEST_NAME]: LONGEST_TEXT });
  },

  async "doubtful holders include those that are certain"({ open }) {
    const [holder, other] = [await open(), await open()];
    await mustAcquire(holder, "a", "x");
    await (await mustAcquire(holder, "released", "x")).release();
    for (const each of [other, holder]) await expectHolders(each, { a: "x" }, { doubtful: true });
  },

  async "a held lease is refused to every handle, its holder too"({ open }) {
    const [holder, other] = [await open(), await open()];
    await mustAcquire(holder, "a", "first");
    for (const each of [other, holder]) {
      assert.ok((await each.acquire("a", "second")) === undefined, "A held lease was given again.");
    }
    await expectHolders(other, { a: "first" });
  },

  async "exactly one of several racing handles gets a lease"(scope) {
    const racers = await openRacers(scope);
    for (let round = 0; round < RACE_ROUNDS; round++) {
      const got = await together(racers.map((each, index) => each.acquire("race", `${index}`)));
      const winner = onlyWinner(got.map(Boolean));
      for (const each of racers) await expectHolders(each, { race: `${winner}` });
      await got[winner]?.release();
    }
  },

  async "announce replaces a lease's info"({ open }) {
    const [holder, other] = [await open(), await open()];
    const lease = await mustAcquire(holder, "a", "first");
    for (const info of [LONGEST_TEXT, "short"]) {
      await lease.announce(info);
      for (const each of [other, holder]) await expectHolders(each, { a: info });
    }
  },

  async "a released lease is free"({ open }) {
    const [first, second] = [await open(), await open()];
    await mustAcquire(first, "a-kept", "x");
    for (const each of [first, second, first]) {
      await (await mustAcquire(each, "a", "x")).release();
      await expectHolders(second, { "a-kept": "x" });
    }
  },

  async "close releases this handle's leases, and no others"({ open, close }) {
    const [leaver, stayer] = [await open(), await open()];
    await (await mustAcquire(leaver, "passed-on", "x")).release();
    await mustAcquire(stayer, "passed-on", "kept");
    for (const name of ["a", "b"]) await mustAcquire(leaver, name, "x");
    await close(leaver);
    await expectHolders(stayer, { "passed-on": "kept" });
    await mustAcquire(stayer, "a", "x");
  },

  async "a whileWorking lease is held during a turn"(scope) {
    const [worker, other] = [await scope.open(), await scope.open()];
    assert.ok(await worker.acquire("a", "x", { whileWorking: true }), "A free lease was refused.");
    await takeTurn(scope, worker);
    await expectHolders(other, { a: "x" });
  },
};
