import {
  memory,
  memoryAppendingLog,
  memoryCoordinator,
  memoryNumberedLog,
  memoryStorage,
} from "@stillopen/driver-kit";
import { describe, expect, test } from "vitest";
import { all, gate, open, refusal } from "../../../../packages/store/test/stores.js";

const never = () => new Promise(() => {});
const passing = () => Promise.reject(Object.assign(new Error("Busy."), { retryable: true }));
const broken = () => Promise.reject(new Error("Broken."));
const loseReply = (proceed) => proceed().then(passing);

/** A driver with all three native parts. `faults["sink.write"]` stands in front of that method. */
function nativeDriver(log) {
  const faults = {};
  const faulty = (part, place) => async () =>
    new Proxy(await place.open(), {
      get(target, name) {
        if (typeof target[name] !== "function") return target[name];
        return (...args) => {
          const proceed = () => target[name](...args);
          return faults[`${part}.${String(name)}`]?.(proceed) ?? proceed();
        };
      },
    });
  const driver = {
    ...memory(),
    openStorage: faulty("storage", memoryStorage()),
    openLogSink: faulty("sink", log),
    openCoordinator: faulty("coordinator", memoryCoordinator()),
  };
  return {
    faults,
    open: (options = {}) =>
      open(driver, { encryption: false, retry: { timeoutMs: 100 }, ...options }),
    once(method, fault) {
      faults[method] = (proceed) => {
        delete faults[method];
        return fault(proceed);
      };
    },
  };
}

describe.each([
  ["an appending", memoryAppendingLog, "sink.write"],
  ["a numbered", memoryNumberedLog, "sink.create"],
])("%s log", (_, makeLog, write) => {
  test("a call that fails or stalls once is made again, and each commit happens once", async () => {
    const { open, once, faults } = nativeDriver(makeLog());
    const { store, set } = await open();
    const trials = [
      ...[passing, never, loseReply].map((fault) => [write, fault]),
      ...[passing, never].flatMap((fault) => [
        ["sink.read", fault],
        ["storage.snapshot", fault],
        ["coordinator.peek", fault],
      ]),
      ["coordinator.takeTurn", passing],
    ];
    for (const [method, fault] of trials) {
      once(method, fault);
      await store.transaction(async (tx) => tx.put(set, "n", ((await tx.get(set, "n")) ?? 0) + 1));
      expect(faults, method).toEqual({});
    }
    expect(await (await open()).set.get("n")).toBe(trials.length);
  });

  test("lasting trouble has a code", async () => {
    const { open, faults } = nativeDriver(makeLog());
    const { set } = await open({ retry: { timeoutMs: 100, attempts: 2 } });
    for (const [fault, code] of [
      [passing, "UNAVAILABLE"],
      [never, "UNAVAILABLE"],
      [broken, "STORAGE_FAILED"],
    ]) {
      faults["sink.read"] = fault;
      expect((await refusal(() => set.get(1), code)).message).toContain("Reading the log at");
    }
    delete faults["sink.read"];
    expect(await set.get(1)).toBeUndefined();
  });
});

test.each([passing, never])("a sync is never repeated (%#)", async (fault) => {
  const { open, once } = nativeDriver(memoryAppendingLog());
  const { set } = await open();
  once("sink.sync", fault);
  await refusal(() => set.put(1, 1), "COMMIT_UNKNOWN");
  await refusal(() => set.put(2, 2), "UNAVAILABLE");
});

test("a write that was given up keeps the turn until it has landed", async () => {
  const { open, once } = nativeDriver(memoryAppendingLog());
  const ours = await open({ retry: { timeoutMs: 100, attempts: 1 } });
  const theirs = await open({ turnTimeoutMs: 100 });
  const late = gate();
  once("sink.write", (proceed) => late.opened.then(proceed));
  await refusal(() => ours.set.put("late", 1), "COMMIT_UNKNOWN");
  await refusal(() => ours.set.put("ours", 1), "UNAVAILABLE");
  await refusal(() => theirs.set.put("theirs", 1), "LOCKED");
  late.open();
  await theirs.set.put("theirs", 2);
  await ours.set.put("ours", 2);
  expect(await all((await open()).set.scan())).toEqual([
    { key: "late", value: 1 },
    { key: "ours", value: 2 },
    { key: "theirs", value: 2 },
  ]);
});

test("a batch whose reply was lost is not taken for one that lost its race", async () => {
  const { open, faults } = nativeDriver(memoryAppendingLog());
  const { store, set } = await open();
  await set.put(1, "old");
  function* records() {
    faults["storage.apply"] = (proceed) => {
      delete faults["storage.apply"];
      return loseReply(proceed);
    };
    yield { key: 1, value: "new" };
  }
  await refusal(() => store.loadUnlogged("set", records()), "COMMIT_UNKNOWN");
  expect(await set.get(1)).toBe("old");
});
