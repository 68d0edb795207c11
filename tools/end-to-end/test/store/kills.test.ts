import { expect, test } from "vitest";
import { Bank } from "../../harness/bank.js";
import { scratch } from "../../harness/scratch.js";
import { logOf, startActor, startIdleActor } from "./actors.js";

test.each([undefined, false])("kills at any moment lose no commit (group %s)", async (logGroup) => {
  const at = scratch();
  const spec = { data: at("data"), logs: at("logs"), logGroup };
  // Accounts this large make write-back and retirement frequent.
  const bank = await Bank.create(spec, at("diaries"), { accounts: 40, padding: 20_000 });
  const tellers = await bank.startTellers(3, { pauseMs: 0 });
  for (let round = 0; round < 4; round++) {
    await bank.progress(30 + 7 * round);
    await tellers[round % 3].kill();
    tellers[round % 3] = await bank.startTeller({ pauseMs: 0 });
  }
  await bank.progress(30);
  await expect.poll(() => logOf(spec.logs).first, { timeout: 60_000 }).toBeGreaterThan(1);
  await Promise.all(tellers.map(({ kill }) => kill()));
  expect(bank.attempts().filter(({ failed }) => failed)).toEqual([]);
  await bank.expectAt(spec);
});

test("kills during write-back leave whole commits, and all that were acknowledged", async () => {
  const spec = { data: scratch()("store") };
  let version = 0;
  let actor = await startActor(spec);
  for (const afterMs of [0, 10, 40, 80]) {
    const next = startIdleActor(spec);
    // The first write-back starts the LMDB thread, so the kill goes into a later one.
    await actor.call("churn", version + 1, version + 7, 100, 10_000);
    await actor.call("trap", { at: "apply", signal: "SIGKILL", afterMs });
    await expect(actor.call("churn", version + 8, 1e6, 100, 10_000)).rejects.toThrow("SIGKILL");
    const { acknowledged } = actor.messages.findLast((message) => message.acknowledged);
    actor = await next;
    await actor.call("open");
    const versions = await actor.call("versions");
    version = versions[0];
    expect(versions).toEqual(Array(100).fill(version));
    expect(version - acknowledged).toBeOneOf([0, 1]);
  }
});

test("with clocks that are years apart, commits are right and each has its own updater's time", async () => {
  const at = scratch();
  const spec = { data: at("store") };
  const bank = await Bank.create(spec, at("diaries"), { accounts: 4 });
  const tellers = await Promise.all(
    [-1e11, 0, 1e11].map((clockSkewMs) => bank.startTeller({ clockSkewMs })),
  );
  await bank.progress(200);
  await Promise.all(tellers.map(({ stop }) => stop()));
  const times = bank.acknowledged().map(({ time }) => time);
  const skews = times.map((time) => Math.round((time - Date.now()) / 1e11) + 0);
  expect(new Set(skews)).toEqual(new Set([-1, 0, 1]));
  expect(skews).not.toEqual(skews.toSorted((a, b) => a - b));
  expect(bank.attempts().filter(({ failed }) => failed)).toEqual([]);
  await bank.expectAt(spec);
});
