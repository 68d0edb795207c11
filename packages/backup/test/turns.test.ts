import { expect, test } from "vitest";
import { turnsOf, twoLanesOf } from "../src/protect/turns.ts";

const never = new Promise(() => {});

test("urgent work goes ahead of a queue, runs once, and is waited for if it is cancelled meanwhile", async () => {
  const inTurn = twoLanesOf(turnsOf(1), turnsOf(1));
  const [ran, finish, stop] = [[], {}, new AbortController()];
  const work = (name) => () => {
    ran.push(name);
    return new Promise((resolve) => (finish[name] = () => resolve(name)));
  };
  const first = inTurn(work("first"), stop.signal, never);
  const idle = inTurn(work("idle"), stop.signal, never);
  const urgent = inTurn(work("urgent"), stop.signal, Promise.resolve());
  await expect.poll(() => ran.toSorted(), { timeout: 60_000 }).toEqual(["first", "urgent"]);

  stop.abort();
  await expect(idle).rejects.toMatchObject({ code: "ABORTED" });
  for (const name of ran) finish[name]();
  expect(await Promise.all([first, urgent])).toEqual(["first", "urgent"]);
  expect(ran).toHaveLength(2);
});
