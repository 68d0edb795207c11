import { randomBytes } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, vi } from "vitest";
// By path, since the kit depends on this package.
import { memory, withFaults } from "../../driver-kit/dist/index.js";
import { Objects, Vault } from "../dist/index.js";

export function keysWith(secret) {
  const key = { id: "00000000000000aa", secret };
  return { current: key, find: async (id) => (id === key.id ? key : undefined) };
}

/** A location in memory, with a count of the bytes that move. */
export function place(keys = keysWith(randomBytes(32))) {
  const driver = memory();
  const raw = driver.objects;
  const traffic = { writtenBytes: 0, readBytes: 0, reads: [] };
  const objects = {
    ...raw,
    create(name, bytes, options) {
      traffic.writtenBytes += bytes.length;
      return raw.create(name, bytes, options);
    },
    async read(name, options) {
      const bytes = await raw.read(name, options);
      traffic.readBytes += bytes?.length ?? 0;
      traffic.reads.push({ name, length: options.length });
      return bytes;
    },
  };
  const plain = new Objects(driver);
  return {
    objects: plain,
    traffic,
    resetTraffic: () => Object.assign(traffic, { writtenBytes: 0, readBytes: 0, reads: [] }),
    vault: (rule = () => {}, retry = {}) =>
      new Vault(new Objects(withFaults({ ...driver, objects }, rule), retry), keys),
    names: async (prefix) => (await plain.list(prefix)).map(({ name }) => name),
    async replace(name, bytes) {
      await raw.delete([name], {});
      await raw.create(name, bytes, {});
    },
  };
}

export const fails = (promise, code) => expect(promise).rejects.toMatchObject({ code });

/** A rule that gives this fault to the first matching call only. */
export function once(method, prefix, fault) {
  let used = false;
  return (call) => {
    if (used || call.method !== method || !call.name.startsWith(prefix)) return;
    used = true;
    return typeof fault === "function" ? fault() : fault;
  };
}

/** A rule that holds the first matching call until `release`. */
export function gate(method, prefix) {
  const held = {};
  const released = new Promise((resolve) => Object.assign(held, { release: resolve }));
  held.reached = new Promise((resolve) => {
    held.rule = once(method, prefix, () => {
      resolve();
      return released;
    });
  });
  return held;
}

/** Stops the clocks for this test. Returns a function that moves them, and lets requests finish. */
export function fakeTime() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  async function pass(ms) {
    for (let left = ms; left > 0; left -= 1000) {
      vi.advanceTimersByTime(Math.min(left, 1000));
      for (let turn = 0; turn < 20; turn++) await setImmediate();
    }
  }
  /** In small steps, for work that has a pause in it. */
  pass.until = async (promise) => {
    let done = false;
    promise.then(() => {
      done = true;
    });
    while (!done) await pass(10);
  };
  return pass;
}
