import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Disk, ioError } from "./disk.js";
import { all, gate, keysOf, open, refusal, scratch } from "./stores.js";

test.each([undefined, false])(
  "power cuts take nothing that was seen (group %s)",
  async (logGroup) => {
    const disk = new Disk(scratch()("store"));
    const dice = fc.sample(fc.noBias(fc.nat(999)), { seed: 1, numRuns: 997 });
    let rolls = 0;
    const roll = (sides) => dice[rolls++ % dice.length] % sides;
    const sync = (proceed) => setTimeout(roll(4)).then(() => proceed());
    // Each commit adds the next link, so anything that is returned says how long the chain must be.
    const acknowledged = new Map();
    let seen = 0;

    for (let round = 0; round < 12; round++) {
      const handles = await Promise.all(
        [0, 1, 2].map(() => open(disk.driver({ sync }), { logGroup })),
      );
      const chain = await all(handles[0].set.scan({ end: "" }));
      expect(chain.length).toBeGreaterThanOrEqual(seen);
      expect(chain.map(({ key }) => key)).toEqual(chain.map((_, index) => index + 1));
      expect((await handles[1].set.get("length")) ?? 0).toBe(chain.length);
      for (const [link, id] of acknowledged) expect(chain[link - 1].value).toBe(id);

      const [goal, reached] = [chain.length + 5 + roll(20), gate()];
      const extend = async ({ store, set }) => {
        const id = `${round}-${rolls++}`;
        const { value: link } = await store.transaction(async (tx) => {
          const link = ((await tx.get(set, "length")) ?? 0) + 1;
          tx.put(set, "length", link);
          tx.put(set, link, id);
          return link;
        });
        acknowledged.set(link, id);
        return link;
      };
      const read = ({ set }) => setTimeout(1).then(() => set.get("length"));
      const repeat = async (work, handle) => {
        try {
          while (!disk.off) {
            const length = (await work(handle)) ?? 0;
            seen = Math.max(seen, length);
            if (seen >= goal) reached.open();
          }
        } catch (error) {
          if (!disk.off) throw error;
        }
      };
      const loops = Promise.all(
        handles.flatMap((each) => [extend, extend, read].map((work) => repeat(work, each))),
      );
      await Promise.race([reached.opened, loops]);
      disk.off = true;
      await loops;
      await disk.cutPower(handles, (bytes) =>
        bytes.subarray(0, [0, roll(bytes.length), 999][roll(3)]),
      );
    }
    expect(acknowledged.size).toBeGreaterThan(50);
  },
);

/** Holds back every sync until `release()`. */
function holdSyncs(hooks) {
  const [asked, released] = [gate(), gate()];
  hooks.sync = (proceed) => asked.open() ?? released.opened.then(() => proceed());
  return { asked: asked.opened, release: released.open };
}

/** Which of the calls end, either way, while the syncs are held. A pause can only miss one. */
async function endingEarly(calls, release) {
  const ended = [];
  const running = Object.entries(calls).map(([name, call]) =>
    call().finally(() => ended.push(name)),
  );
  const settled = Promise.allSettled(running);
  await setTimeout(300);
  const early = [...ended];
  release();
  await settled;
  return early;
}

test("nothing that depends on an unsynced commit is returned or written back", async () => {
  const [disk, hooks] = [new Disk(scratch()("store")), {}];
  const writer = await open(disk.driver(hooks));
  const { store, set } = await open(disk.driver(hooks));
  const closer = await open(disk.driver(hooks));
  await closer.set.put(0, "to write back");
  const { asked, release } = holdSyncs(hooks);
  const put = writer.set.put(1, "doubtful");
  await asked;
  const throwIt = async (tx) => Promise.reject(new Error(await tx.get(set, 1)));
  const calls = {
    put: () => put,
    get: () => set.get(1),
    scan: () => set.scan({ start: 1 }).next(),
    transaction: () => store.transaction((tx) => tx.get(set, 1)),
    throwing: () => store.transaction(throwIt),
    list: () => store.listDataSets(),
    laterPut: () => set.put(2, "later"),
    writeBack: () => closer.store.close(),
  };
  expect(await endingEarly(calls, release)).toEqual([]);
});

test("nobody is told of a create or a drop that is not yet durable", async () => {
  const [disk, hooks] = [new Disk(scratch()("store")), {}];
  const { store } = await open(disk.driver(hooks));
  const [create, drop] = [() => store.dataSet("new"), () => store.dropDataSet("set")];
  const calls = { create, createAgain: create, drop, dropAgain: drop };
  expect(await endingEarly(calls, holdSyncs(hooks).release)).toEqual([]);
});

test("a failed sync stops its handle, and others write its batch again", async () => {
  const [disk, hooks] = [new Disk(scratch()("store")), {}];
  const [failing, other] = [await open(disk.driver(hooks)), await open(disk.driver())];
  await failing.set.put(1, "before");
  hooks.sync = (_, segment) => disk.failSync(segment);
  await refusal(() => failing.set.put(2, "doubtful"), "COMMIT_UNKNOWN");
  hooks.sync = undefined;
  await refusal(() => failing.set.put(3, "refused"), "STORAGE_FAILED");
  await refusal(() => failing.set.get(2), "STORAGE_FAILED");

  await other.set.put(4, "built on it");
  await disk.cutPower([failing, other]);
  expect(await keysOf((await open(disk.path)).set.scan())).toEqual([1, 2, 4]);
});

test("a failed sync also spoils the batches that were written while it ran", async () => {
  const [disk, hooks] = [new Disk(scratch()("store")), {}];
  const [failing, other] = [await open(disk.driver(hooks)), await open(disk.driver())];
  const [asked, written] = [gate(), gate()];
  hooks.sync = async (_, segment) => {
    hooks.sync = undefined;
    asked.open();
    await written.opened.then(() => setTimeout(20));
    await disk.failSync(segment);
  };
  const first = failing.set.put(1, "vouched for by the other").catch(() => {});
  await asked.opened;
  await other.set.get(1);
  hooks.write = (proceed) => proceed().then(written.open);
  const second = await failing.set.put(2, "dropped").catch(({ code }) => code);
  await first;

  await disk.cutPower([failing, other]);
  const keys = await keysOf((await open(disk.path)).set.scan());
  expect(keys).toBeOneOf(second === "COMMIT_UNKNOWN" ? [[1], [1, 2]] : [[1, 2]]);
});

test("a whole batch whose predecessor a power cut took stays uncommitted", async () => {
  const [disk, hooks] = [new Disk(scratch()("store")), {}];
  const [a, b] = [await open(disk.driver(hooks)), await open(disk.driver(hooks))];
  hooks.sync = () => Promise.reject(ioError());
  await refusal(() => a.set.put("lost", 0), "COMMIT_UNKNOWN");
  await refusal(() => b.set.put("orphan", 0), "COMMIT_UNKNOWN");
  await disk.cutPower([a, b], (bytes) => bytes.subarray(0, bytes.includes("orphan") ? 999 : 0));

  for (const keys of [[0], [0, 1], [0, 1, 2]]) {
    const { store, set } = await open(disk.path);
    expect(await set.put(keys.at(-1), 0)).toMatchObject({ position: keys.length + 1 });
    expect(await keysOf(set.scan())).toEqual(keys);
    await store.close();
  }
});
