// One process with a store open. It does the jobs that it is sent, several at once.
import { setTimeout } from "node:timers/promises";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";

const { data, logs, ...options } = JSON.parse(process.argv[2]);
const driver = local(data);
let store;
let set;
let stopping = false;
let finishReading;
/** Where this process stops itself next: "write" is inside a turn, "apply" starts a write-back. */
let trap;

function withTrap(part, method, at = method) {
  const real = part[method].bind(part);
  part[method] = (...args) => {
    if (trap?.at === at) {
      const { signal, afterMs } = trap;
      trap = undefined;
      process.send("trapped");
      if (afterMs) setTimeout(afterMs).then(() => process.kill(process.pid, signal));
      else process.kill(process.pid, signal);
    }
    return real(...args);
  };
  return part;
}

const increment = (key, during = () => {}) =>
  store.transaction(async (tx) => {
    const count = ((await tx.get(set, key)) ?? 0) + 1;
    await during();
    tx.put(set, key, count);
    return count;
  });

async function entriesOf(scan) {
  const entries = [];
  for await (const { key, value } of scan) entries.push([key, value]);
  return entries;
}

const jobs = {
  async open() {
    store = await openStore(
      {
        ...driver,
        openLogSink: async () => withTrap(await driver.openLogSink(), "write"),
        openStorage: async () => withTrap(await driver.openStorage(), "applyBlock", "apply"),
      },
      { ...options, logs: logs && local(logs) },
    );
    set = await store.dataSet("set");
    return store.timeline;
  },
  close: () => store.close(),
  get: (key) => set.get(key),
  put: (key, value) => set.put(key, value),
  trap(next) {
    trap = next;
  },
  stop() {
    stopping = true;
  },
  increments: (key, count) => Promise.all(Array.from({ length: count }, () => increment(key))),
  slowIncrement: (key, ms) => increment(key, () => setTimeout(ms)),
  async hammer(key) {
    let count = 0;
    for (; !stopping; count++) await increment(key);
    return count;
  },

  /** Looks at the seats, by key or by a scan, then takes a free one or leaves if they are full. */
  async jostle(rounds, seats, limit, byScan) {
    const history = [];
    for (let round = 0; round < rounds; round++) {
      const started = process.hrtime.bigint().toString();
      const { value, position } = await store.transaction(async (tx) => {
        const all = Array.from({ length: seats }, (_, seat) => seat);
        let seen = [];
        if (byScan) seen = (await entriesOf(tx.scan(set))).map(([seat]) => seat);
        else for (const seat of all) if (await tx.get(set, seat)) seen.push(seat);
        // Even an attempt that will lose must see a state that existed.
        if (seen.length > limit) throw new Error(`Saw seats ${seen}.`);
        if (round % 3 === 2) return { seen };
        const choice = seen.length < limit ? all.filter((seat) => !seen.includes(seat)) : seen;
        const toggled = choice[(process.pid + round) % choice.length];
        if (seen.includes(toggled)) tx.delete(set, toggled);
        else tx.put(set, toggled, true);
        return { seen, toggled };
      });
      history.push({ ...value, position, started, ended: process.hrtime.bigint().toString() });
    }
    return history;
  },

  /** Writes a version to every one of the first keys in one commit, again and again. */
  async churn(from, to, keys, bytes) {
    let peakBytes = 0;
    for (let version = from; version <= to; version++) {
      const value = { version, padding: Buffer.alloc(bytes, version) };
      await store.transaction((tx) => {
        for (let key = 0; key < keys; key++) tx.put(set, key, value);
      });
      process.send({ acknowledged: version });
      if (version % 10 > 0 || !globalThis.gc) continue;
      globalThis.gc();
      const { heapUsed, arrayBuffers } = process.memoryUsage();
      peakBytes = Math.max(peakBytes, heapUsed + arrayBuffers);
    }
    return peakBytes;
  },
  versions: async () => (await entriesOf(set.scan({ end: "" }))).map(([, each]) => each.version),

  /** Reads one record, waits for `finishReading`, then reads them all. */
  async longRead(write) {
    let attempts = 0;
    const { value } = await store.transaction(async (tx) => {
      const first = await tx.get(set, 0);
      if (++attempts === 1) {
        process.send("reading");
        await new Promise((resolve) => {
          finishReading = resolve;
        });
      }
      if (write) tx.put(set, "copy", first.version);
      if (write) return [first.version];
      return (await entriesOf(tx.scan(set, { end: "" }))).map(([, each]) => each.version);
    });
    return { attempts, versions: value };
  },
  finishReading: () => finishReading(),
};

process.on("disconnect", () => process.exit());
process.on("message", async ({ id, job, args }) => {
  try {
    process.send({ id, result: await jobs[job](...args) });
  } catch ({ code, message }) {
    process.send({ id, error: { code, message } });
  }
});
process.send("started");
