import fc from "fast-check";
import { expect, test } from "vitest";
import { anyBounds, compareKeys, nearKey, withinBounds } from "./key-model.js";
import { all, open, refusal, scratch } from "./stores.js";

const name = fc.constantFrom("set", "other");
const kind = (kind, fields) => fc.record({ kind: fc.constant(kind), name, ...fields });
const put = kind("put", { key: nearKey, value: fc.nat() });
const access = fc.oneof(
  put,
  put,
  kind("delete", { key: nearKey }),
  kind("get", { key: nearKey }),
  kind("scan", {
    bounds: anyBounds,
    reverse: fc.boolean(),
    limit: fc.constantFrom(undefined, undefined, 0, 1, 16, 17),
  }),
);
const step = fc.oneof(
  { weight: 6, arbitrary: access },
  {
    weight: 8,
    arbitrary: kind("transaction", {
      parts: fc.array(access, { maxLength: 60, size: "max" }),
      fails: fc.constantFrom(false, false, false, true),
    }),
  },
  { weight: 1, arbitrary: kind("reopen", {}) },
  { weight: 1, arbitrary: kind("drop", {}) },
);

/** Does one access to both the model and the store. `call` is a data set's method, or a tx's. */
async function compare(model, call, { kind, name, key, value, bounds, reverse, limit }) {
  const records = model[name];
  const isIt = (record) => compareKeys(record.key, key) === 0;
  if (kind === "get") {
    expect(await call(name, "get", key)).toBe(records.find(isIt)?.value);
  } else if (kind === "scan") {
    const wanted = records.filter((record) => withinBounds(record.key, bounds));
    wanted.sort((a, b) => compareKeys(a.key, b.key) * (reverse ? -1 : 1));
    const found = await all(call(name, "scan", { ...bounds, reverse, limit }));
    expect(found).toEqual(wanted.slice(0, limit));
  } else {
    model[name] = records.filter((record) => !isIt(record));
    if (kind === "put") model[name].push({ key, value });
    await call(name, kind, key, value);
  }
}

test.each([1, 2])("two handles act as one sorted map (seed %i)", async (seed) => {
  const path = scratch()("store");
  const stores = [(await open(path)).store, (await open(path)).store];
  let model = { set: [], other: [] };

  for (const [which, each] of fc.sample(fc.tuple(fc.nat(1), step), { seed, numRuns: 200 })) {
    const store = stores[which];
    const sets = { set: await store.dataSet("set"), other: await store.dataSet("other") };
    if (each.kind === "reopen") {
      // Closing writes back, under the other handle too.
      await store.close();
      stores[which] = (await open(path)).store;
    } else if (each.kind === "drop") {
      await store.dropDataSet("other");
      model.other = [];
      await stores[1 - which].dataSet("other");
      await refusal(() => sets.other.get(0), "DATA_SET_NOT_FOUND");
    } else if (each.kind === "transaction") {
      const [draft, failure] = [{ ...model }, new Error("Changed my mind.")];
      const done = store.transaction(async (tx) => {
        const call = (name, method, ...rest) => tx[method](sets[name], ...rest);
        for (const part of each.parts) await compare(draft, call, part);
        if (each.fails) throw failure;
      });
      if (each.fails) await expect(done).rejects.toBe(failure);
      else model = await done.then(() => draft);
    } else {
      await compare(model, (name, method, ...rest) => sets[name][method](...rest), each);
    }
    expect(await stores[1 - which].listDataSets()).toMatchObject([
      { name: "other", count: model.other.length },
      { name: "set", count: model.set.length },
    ]);
  }

  for (const store of stores) await store.close();
  const { set } = await open(path, { readOnly: true });
  expect(model.set.length).toBeGreaterThan(50);
  expect(await all(set.scan())).toEqual(model.set.sort((a, b) => compareKeys(a.key, b.key)));
});
