import { expect, test } from "vitest";
import { scratch } from "../../harness/scratch.js";
import { startActor, startActors, startIdleActor } from "./actors.js";

test.each([false, true])(
  "four processes create one store at once (logs apart: %s)",
  async (apart) => {
    const at = scratch();
    const spec = { data: at("data"), logs: apart ? at("logs") : undefined };
    const actors = await Promise.all([0, 1, 2, 3].map(() => startIdleActor(spec)));
    const timelines = await Promise.all(actors.map(({ call }) => call("open")));
    expect(new Set(timelines).size).toBe(1);
    // Position 1 is the one creation of the data set. Each reads what another was just told.
    for (let round = 0; round < 100; round++) {
      expect(await actors[round % 4].call("put", "key", round)).toMatchObject({
        position: round + 2,
      });
      expect(await actors[(round + 1) % 4].call("get", "key")).toBe(round);
    }
  },
);

test("write skew and phantoms: the history is serial, and respects real time", async () => {
  const actors = await startActors(4, { data: scratch()("store") });
  const runs = actors.flatMap(({ call }) =>
    [false, true].map((by) => call("jostle", 60, 8, 3, by)),
  );
  const history = (await Promise.all(runs)).flat();
  // One that only read comes just after the commit whose position it gives.
  const placeOf = ({ position, toggled }) => position + (toggled === undefined ? 0.5 : 0);
  history.sort((a, b) => placeOf(a) - placeOf(b));

  const taken = new Set();
  let [head, latestStart] = [1, 0n];
  for (const { seen, toggled, position } of history) {
    expect(seen).toEqual([...taken].sort());
    expect(position).toBe(toggled === undefined ? head : ++head);
    if (toggled !== undefined && !taken.delete(toggled)) taken.add(toggled);
  }
  expect(head).toBe(1 + 8 * 40);
  for (const place of new Set(history.map(placeOf))) {
    const here = history.filter((each) => placeOf(each) === place);
    for (const { ended } of here) expect(BigInt(ended)).toBeGreaterThan(latestStart);
    for (const { started } of here)
      if (BigInt(started) > latestStart) latestStart = BigInt(started);
  }
});

test("600 increments of one counter at once, from four processes, all commit once", async () => {
  const actors = await startActors(4, { data: scratch()("store") });
  const results = await Promise.all(actors.map(({ call }) => call("increments", "hot", 150)));
  const counts = results.flat().map(({ value }) => value);
  expect(counts.sort((a, b) => a - b)).toEqual(Array.from({ length: 600 }, (_, n) => n + 1));
  expect(await actors[0].call("get", "hot")).toBe(600);
});

test("a slow transaction gets through against fast writers", async () => {
  const spec = { data: scratch()("store") };
  const [slow, ...fast] = await startActors(3, spec);
  const hammers = fast.map(({ call }) => call("hammer", "hot"));
  await expect.poll(() => slow.call("get", "hot"), { timeout: 60_000 }).toBeGreaterThan(20);
  for (let round = 0; round < 3; round++) await slow.call("slowIncrement", "hot", 100);
  await Promise.all(fast.map(({ call }) => call("stop")));
  const [a, b] = await Promise.all(hammers);
  expect(await slow.call("get", "hot")).toBe(a + b + 3);
});

test("a process that is stopped inside a turn is named, and readers go on", async () => {
  const spec = { data: scratch()("store") };
  const [stuck, other] = await startActors(2, spec);
  const impatient = await startActor({ ...spec, turnTimeoutMs: 300 });
  await stuck.call("trap", { at: "write", signal: "SIGSTOP" });
  stuck.call("put", "a", "never").catch(() => {});
  await stuck.message((message) => message === "trapped");
  await expect(impatient.call("put", "b", 1)).rejects.toMatchObject({
    code: "LOCKED",
    message: expect.stringContaining(`process ${stuck.pid} `),
  });
  expect(await other.call("get", "b")).toBeUndefined();

  const waiting = other.call("put", "c", 1);
  await stuck.kill();
  expect(await waiting).toMatchObject({ position: 2 });
  expect(await impatient.call("put", "b", 1)).toMatchObject({ position: 3 });
});

test("an exclusive updater keeps others out until it is killed", async () => {
  const spec = { data: scratch()("store"), exclusive: true };
  const [first, second] = await Promise.all([startActor(spec), startIdleActor(spec)]);
  await first.call("put", 1, "kept");
  await expect(second.call("open")).rejects.toMatchObject({ code: "LOCKED" });
  await first.kill();
  await second.call("open");
  expect(await second.call("get", 1)).toBe("kept");
});
