import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import type { Coordinator } from "@stillopen/core";
import { orCode } from "../expect.js";
import { openRacers, RACE_ROUNDS, together } from "../race.js";
import type { Checks, Scope } from "../suite.js";

const AMPLE_MS = 20_000;

/** Gives the function that ends the turn. */
export async function takeTurn(
  scope: Scope<Coordinator>,
  coordinator: Coordinator,
  timeoutMs: number = AMPLE_MS,
): Promise<() => Promise<void>> {
  const turn = await coordinator.takeTurn(timeoutMs);
  return scope.defer(() => turn.end());
}

export const turns: Checks<Coordinator> = {
  async "every handle gets its turns, and exclusive ones never overlap"(scope) {
    let insideCount = 0;
    await together(
      (await openRacers(scope)).map(async (coordinator) => {
        for (let round = 0; round < RACE_ROUNDS; round++) {
          const end = await takeTurn(scope, coordinator);
          const alone = ++insideCount === 1;
          await setTimeout(2);
          insideCount--;
          await end();
          assert.ok(alone || coordinator.exclusiveTurns === false, "Two handles had the turn.");
        }
      }),
    );
  },

  async "lastTurn, if there is one, is undefined during a turn and new after it"(scope) {
    const [reader, other] = [await scope.open(), await scope.open()];
    if (!reader.lastTurn) return;
    const seen = new Set<number | undefined>();
    for (const coordinator of [reader, other, other, reader, other]) {
      const end = await takeTurn(scope, coordinator);
      assert.equal(reader.lastTurn(), undefined, "It missed a turn that is under way.");
      await end();
      const last = reader.lastTurn();
      assert.ok(last === undefined || !seen.has(last), "It gave one number for two turns.");
      seen.add(last);
    }
  },

  async "a handle waits for a turn without blocking the event loop"(scope) {
    const [holder, waiter] = [await scope.open(), await scope.open()];
    const end = await takeTurn(scope, holder);
    // A wait that blocked would keep this timer from ending the turn.
    const ending = setTimeout(30).then(end);
    const [, outcome] = await together<unknown>([
      ending,
      orCode(takeTurn(scope, waiter), "LOCKED"),
    ]);
    assert.ok(outcome !== "LOCKED", "The waiter did not get the turn when it ended.");
  },

  async "a wait that times out throws LOCKED, and leaves no claim behind"(scope) {
    const [holder, waiter, next] = [await scope.open(), await scope.open(), await scope.open()];
    const end = await takeTurn(scope, holder);
    const outcome = await orCode(takeTurn(scope, waiter, 30), "LOCKED");
    if (outcome !== "LOCKED") {
      assert.ok(waiter.exclusiveTurns === false, "The waiter got a turn that was held.");
      await outcome();
    }
    await end();
    // A wait that was not withdrawn would take the turn now.
    await setTimeout(30);
    for (const coordinator of [next, waiter]) await (await takeTurn(scope, coordinator))();
  },
};
