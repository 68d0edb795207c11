import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { SIZES } from "@stillopen/core/internal";
import { expect, onTestFinished, test } from "vitest";
import { all, open, refusal, scratch } from "./stores.js";

async function take(watch, count) {
  const commits = [];
  while (commits.length < count) commits.push((await watch.next()).value);
  return commits;
}

test("a watch gives each handle's commits in order, from the moment of the call", async () => {
  const path = scratch()("store");
  const [one, other] = [await open(path), await open(path)];
  await one.set.put("a", 0);
  const watch = (await open(path, { readOnly: true })).store.watch();
  const put = await one.set.put("a", 1);
  await one.store.mark("no change");
  expect(await take(watch, 1)).toEqual([
    { ...put, changes: [{ dataSet: "set", key: "a", before: 0, after: 1 }] },
  ]);
  const waiting = watch.next();
  const deleted = await other.set.delete("a");
  expect((await waiting).value).toEqual({
    ...deleted,
    changes: [{ dataSet: "set", key: "a", before: 1, after: undefined }],
  });
});

test("a watch resumes within a batch, keeps to its data sets, and names those that were dropped or loaded", async () => {
  const { store, set } = await open(scratch()("store"));
  const gone = await store.dataSet("gone");
  const [first] = await Promise.all([gone.put(1, "x"), gone.put(2, "y"), set.put(3, "z")]);
  await store.dropDataSet("gone");
  await store.loadUnlogged("gone", [{ key: 4, value: "loaded" }]);
  await (await store.dataSet("gone")).delete(4);
  const commits = await take(store.watch({ after: first.position, dataSets: ["gone"] }), 4);
  expect(commits.map(({ changes, replaced }) => replaced ?? changes)).toEqual([
    [{ dataSet: "gone", key: 2, before: undefined, after: "y" }],
    ["gone"],
    ["gone"],
    [{ dataSet: "gone", key: 4, before: "loaded", after: undefined }],
  ]);
});

test("log is kept for an open watch, and one that comes too late is told", async () => {
  const { generationBytes } = SIZES;
  SIZES.generationBytes = 1;
  onTestFinished(() => void Object.assign(SIZES, { generationBytes }));
  const path = scratch()("store");
  const { store, set } = await open(path);
  const watch = store.watch();
  const { position: after } = await set.put(0, 0);
  await take(watch, 1);
  async function commitAndRetire(key) {
    const other = await open(path);
    await other.set.put(key, key);
    await other.store.close();
  }
  for (const key of [1, 2, 3]) await commitAndRetire(key);
  expect((await take(watch, 3)).map(({ changes }) => changes[0].key)).toEqual([1, 2, 3]);
  await watch.return();
  await commitAndRetire(4);
  await refusal(() => store.watch({ after }).next(), "RETIRED");
  await refusal(() => store.watch({ after: 1000 }).next(), "OUT_OF_RANGE");
});

test("a watch throws on its signal, and ends with its store", async () => {
  const { store, set } = await open(scratch()("store"));
  const stop = new AbortController();
  const [aborted, closed] = [store.watch({ signal: stop.signal }), store.watch()];
  await set.put(1, 1);
  await Promise.all([take(aborted, 1), take(closed, 1)]);
  const [refused, rest] = [refusal(() => aborted.next(), "ABORTED"), all(closed)];
  stop.abort();
  await refused;
  const left = store.watch();
  const unanswered = left.next();
  await left.return();
  expect(await unanswered).toMatchObject({ done: true });
  await store.close();
  expect(await rest).toEqual([]);
  await refusal(() => store.watch(), "CLOSED");
});

test("a watch gives every commit of three other processes, each on top of the one before", async () => {
  const path = scratch()("store");
  const { store } = await open(path);
  const watch = store.watch();
  const script = `import { local } from "@stillopen/driver-local";
    import { openStore } from "./dist/index.js";
    const store = await openStore(local(process.argv[1]));
    const set = await store.dataSet("set");
    for (let n = 0; n < 30; n++) await set.put("last", process.pid + "-" + n);`;
  const cwd = new URL("..", import.meta.url);
  const run = () =>
    promisify(execFile)(process.execPath, ["--input-type=module", "-e", script, path], { cwd });
  const [commits] = await Promise.all([take(watch, 90), run(), run(), run()]);
  const changes = commits.map(({ changes }) => changes[0]);
  expect(commits.map(({ position }) => position)).toEqual(commits.map((_, index) => index + 2));
  expect(changes.map(({ before }) => before)).toEqual([
    undefined,
    ...changes.slice(0, -1).map(({ after }) => after),
  ]);
  expect(new Set(changes.map(({ after }) => after)).size).toBe(90);
});
