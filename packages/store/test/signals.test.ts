import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { all, gate, open, refusal, scratch } from "./stores.js";

test("a signal ends a transaction whose callback is stuck, and nothing that it goes on to do commits", async () => {
  const { store, set } = await open(scratch()("store"));
  const [controller, stuck] = [new AbortController(), gate()];
  let afterwards: Promise<unknown> | undefined;
  const callback = (tx) => {
    tx.put(set, 1, "early");
    controller.abort();
    afterwards = stuck.opened.then(async () => {
      await refusal(() => tx.get(set, 1), "ABORTED");
      await refusal(() => set.put(2, "outside"), "INVALID_ARGUMENT");
    });
    return afterwards;
  };
  await refusal(() => store.transaction(callback, { signal: controller.signal }), "ABORTED");
  stuck.open();
  await afterwards;
  expect(await all(set.scan())).toEqual([]);
});

test("a signal ends a transaction that only reads", async () => {
  const { store, set } = await open(scratch()("store"));
  const controller = new AbortController();
  const callback = (tx) => tx.get(set, 1).then(() => controller.abort());
  await refusal(() => store.transaction(callback, { signal: controller.signal }), "ABORTED");
});

test("a signal withdraws a transaction that waits for its turn, but not one that is being logged", async () => {
  const driver = local(scratch()("store"));
  const hooks = { takeTurn: () => {}, write: () => {} };
  const hooked = (openPart, method) => async () => {
    const part = await openPart();
    const original = part[method].bind(part);
    part[method] = async (...args) => {
      await hooks[method]();
      return original(...args);
    };
    return part;
  };
  const { store, set } = await open({
    ...driver,
    openCoordinator: hooked(driver.openCoordinator, "takeTurn"),
    openLogSink: hooked(driver.openLogSink, "write"),
  });
  const put = (key, { signal }) => store.transaction((tx) => tx.put(set, key, key), { signal });

  const [waiting, turn] = [new AbortController(), gate()];
  hooks.takeTurn = () => {
    waiting.abort();
    return turn.opened;
  };
  await refusal(() => put("withdrawn", waiting), "ABORTED");
  turn.open();

  const logged = new AbortController();
  hooks.write = () => logged.abort();
  await put("kept", logged);
  expect(await all(set.scan())).toEqual([{ key: "kept", value: "kept" }]);
});

test("a signal ends a load whose records have stopped coming, and leaves the data set as it was", async () => {
  const { store, set } = await open(scratch()("store"));
  await set.put(1, "old");
  const controller = new AbortController();
  async function* records() {
    yield { key: 1, value: "new" };
    controller.abort();
    await gate().opened;
  }
  const options = { signal: controller.signal };
  await refusal(() => store.loadUnlogged("set", records(), options), "ABORTED");
  await refusal(() => store.undo(2, options), "ABORTED");
  await refusal(() => store.hold(() => expect.unreachable(), options), "ABORTED");
  expect(await all(set.scan())).toEqual([{ key: 1, value: "old" }]);
});
