import { memory, withFaults } from "@stillopen/driver-kit";
import { openStore } from "@stillopen/store";
import { closing } from "../../harness/scratch.js";

export { fails, fakeTime, gate, once } from "../../../../packages/objects/test/place.ts";

export const BATCHES = "log/batches/";
/** A test holds requests for as long as it likes, so no deadline may end them. */
export const PLAIN = { encryption: false, retry: { timeoutMs: 3_600_000 } };

const steadyNow = performance.now.bind(performance);
let skippedMs = 0;
performance.now = () => steadyNow() + skippedMs;

/** Closes a store once its batches are old enough to be retired. */
export function closeLater(store) {
  skippedMs += 5000;
  return store.close();
}

export async function namesIn({ objects }, prefix = "") {
  const names = [];
  for await (const { name } of objects.list(prefix, {})) names.push(name);
  return names.sort();
}

export async function contentsOf(store, name = "set") {
  const found = {};
  for await (const { key, value } of (await store.dataSet(name)).scan()) found[key] = value;
  return found;
}

/** A store in memory. Each handle has its own `rule`, which a test can change at any time. */
export function bucket() {
  const driver = memory();

  async function open(options = {}, rule = undefined) {
    const handle = { rule };
    const faulty = withFaults(driver, (call) => handle.rule?.(call));
    const store = closing(await openStore(faulty, { ...PLAIN, ...options }));
    const set = await store.dataSet("set");
    return Object.assign(handle, {
      store,
      set,
      increment: () =>
        store.transaction(async (tx) => {
          const count = ((await tx.get(set, "count")) ?? 0) + 1;
          tx.put(set, "count", count);
          return count;
        }),
      /** No request of this handle reaches the bucket again. */
      kill() {
        handle.rule = () => ({ kind: "fail", error: "final" });
      },
    });
  }

  return {
    driver,
    open,
    names: (prefix) => namesIn(driver, prefix),
    remove: (...names) => driver.objects.delete(names, {}),
    /** Another updater commits that often and closes, which retires all but its last batch. */
    async moveOn(times) {
      const { store, increment } = await open();
      for (let count = 0; count < times; count++) await increment();
      await closeLater(store);
    },
    contents: async () => contentsOf((await open({ readOnly: true })).store),
  };
}

export const batchAt = (position) => BATCHES + String(position).padStart(15, "0");

export function refusingWrites({ method }) {
  const error = Object.assign(new Error("Denied."), {
    name: "StillOpenError",
    code: "ACCESS_DENIED",
  });
  return method === "create" || method === "delete" ? { kind: "fail", error } : undefined;
}
