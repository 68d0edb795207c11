import { rmSync } from "node:fs";
import { backup, list, recover, restore } from "@stillopen/backup";
import { NO_ANCESTRY, padded } from "@stillopen/core/internal";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { PLAIN as NO_KEYS, Objects, Vault } from "@stillopen/objects/internal";
import { openStore } from "@stillopen/store";
import { expect, test } from "vitest";
import { TOOLS } from "../methods/tools.js";
import { Model } from "./model.js";
import { atStep, failure, PLAIN, scene } from "./scene.js";

/** Stores whose logs are apart, and whose data is lost before they are backed up. */
async function lossScene() {
  const set = await scene((path) => ({ logs: path("store-logs") }));
  const { path, repository } = set;
  const logsOf = (...names) => names.map((name) => local(path(`${name}-logs`)));

  function modelOf(name, like, position) {
    const states = like.states.filter((state) => state.position <= position);
    const spec = { data: path(name), logs: path(`${name}-logs`) };
    return Object.assign(new Model(), { spec, states }).reopen();
  }
  async function restoreApart(name, like, options = {}) {
    const [logs] = logsOf(name);
    const { position } = await restore(repository, local(path(name)), { logs, ...options });
    return modelOf(name, like, position);
  }
  async function lose({ store, spec }) {
    await store.close();
    rmSync(spec.data, { recursive: true });
  }
  const refused = (options, code) =>
    failure(restore(repository, memory(), { ...PLAIN, ...options }), code);
  return { ...set, logsOf, modelOf, restoreApart, lose, refused };
}

test("a restored store that is lost before its first backup comes back from its logs", async () => {
  const { path, model, repository, expectRestore, logsOf, restoreApart, lose, refused } =
    await lossScene();
  const first = await backup(model.store, repository);
  await model.store.mark("old");
  const fork = await model.advance();
  await model.advance();
  await model.store.mark("left behind");
  await backup(model.store, repository);

  // An attempt that was cut short, and went to another point, leaves no false start in the logs.
  const stop = new AbortController();
  const [survivingLogs] = logsOf("child");
  const cut = { signal: stop.signal, onProgress: atStep("check", () => stop.abort()) };
  await failure(
    restore(repository, local(path("child")), { logs: survivingLogs, ...cut }),
    "ABORTED",
  );
  const child = await restoreApart("child", model, { position: fork.position });
  const early = await child.write("other", { a: 1 });
  await expect.poll(Date.now).toBeGreaterThan(early.time);
  const marked = await child.store.mark("new");
  await child.drop("other");
  await child.advance();
  await lose(child);

  const like = { like: child };
  for (let position = first.position; position <= child.position; position++)
    await expectRestore(position, { survivingLogs, position }, like);
  await expectRestore(early.position, { survivingLogs, at: early.time }, like);
  await expectRestore(marked.position, { survivingLogs, mark: "new" }, like);
  await expectRestore(first.position + 1, { survivingLogs, mark: "old" }, like);
  for (const goal of [
    { mark: "left behind" },
    { position: child.position + 1 },
    { at: Date.now() + 3_600_000 },
  ]) {
    await refused({ survivingLogs, ...goal }, "OUT_OF_RANGE");
  }

  const result = await expectRestore(child.position, { survivingLogs }, { ...like, to: "new" });
  expect(result.survivingCommits).toBe(child.position - fork.position);
  const { position } = await backup(local(path("new")), repository);
  expect((await list(repository)).timelines.at(-1)).toMatchObject({ current: true });
  await expectRestore(position, {}, like);
  await expectRestore(fork.position, { position: fork.position });
});

test("each loss in a row needs its logs, and the error asks for those that are missing", async () => {
  const { model, repository, expectRestore, logsOf, restoreApart, lose, refused } =
    await lossScene();
  await backup(model.store, repository);
  await model.advance();
  await lose(model);
  const second = await restoreApart("second", model, { survivingLogs: logsOf("store") });
  await second.advance();
  await lose(second);

  const { hint } = await refused({ survivingLogs: logsOf("second") }, "OUT_OF_RANGE");
  expect(hint).toContain("give those too");
  const third = await restoreApart("third", second, { survivingLogs: logsOf("second", "store") });
  await third.advance();
  await lose(third);

  await refused({ survivingLogs: logsOf("store", "third") }, "FOREIGN_HISTORY");
  await refused({ survivingLogs: logsOf("store", "store") }, "FOREIGN_HISTORY");
  const survivingLogs = logsOf("store", "third", "second");
  await expectRestore(third.position, { survivingLogs }, { like: third });
});

test("so does a copy that was made under a hold, and recovered", async () => {
  const { path, model, repository, expectRestore, logsOf, modelOf, lose } = await lossScene();
  await backup(model.store, repository);
  await model.store.hold(() => TOOLS.cp(path("store"), path("copy")));
  const { position } = await model.advance();
  await model.advance();
  await backup(model.store, repository);
  const [logs] = logsOf("copy");
  await recover(local(path("copy")), { repository, position, logs });
  const copy = await modelOf("copy", model, position);
  await copy.advance();
  await lose(copy);
  await expectRestore(copy.position, { survivingLogs: logs }, { like: copy });
});

test("its unlogged load is never taken from the parent's, which has the same id", async () => {
  const { model, repository, logsOf, restoreApart, lose, refused } = await lossScene();
  await backup(model.store, repository);
  const child = await restoreApart("child", model);
  await model.store.loadUnlogged("loaded", [{ key: 1, value: "the parent's" }]);
  await backup(model.store, repository);
  await child.store.loadUnlogged("loaded", [{ key: 1, value: "the child's" }]);
  await lose(child);
  const { details } = await refused({ survivingLogs: logsOf("child") }, "RECOVERY_PENDING");
  expect(details.dataSets).toEqual(["loaded"]);
});

test("logs that cannot lead to its last commit are refused", async () => {
  const { model, repository, logsOf, restoreApart, lose, refused } = await lossScene();
  const { position } = await backup(model.store, repository);
  const worn = await restoreApart("worn", model);
  await worn.wearOutLog();
  await lose(worn);
  const { details } = await refused({ survivingLogs: logsOf("worn") }, "DAMAGED");
  expect(details.lastGoodPosition).toBe(position);
  await lose(await restoreApart("part", model, { dataSets: ["notes"] }));
  await refused({ survivingLogs: logsOf("part") }, "UNSUPPORTED");
});

test("with logs in a bucket too, and a restore that lacks them says so", async () => {
  const { path, model, repository, expectRestore } = await scene();
  const { position } = await backup(model.store, repository);
  expect((await expectRestore(position)).warnings).toEqual([]);
  const [data, logs] = [local(path("child")), memory()];
  await restore(repository, data, { logs, ...PLAIN });
  const store = await openStore(data, { logs, ...PLAIN });
  await model.advance(3, store);
  await expectRestore(model.position, { survivingLogs: logs });

  const archived = await backup(store, repository);
  await model.advance(3, store);
  await store.close();
  rmSync(path("child"), { recursive: true });
  const inTheWay = await failure(restore(repository, data, { logs, ...PLAIN }), "NOT_EMPTY");
  expect(inTheWay.message).toContain(`log location ${logs.location} holds the logs`);
  expect(inTheWay.hint).toMatch(/--surviving-logs.*new log location/);
  const { warnings } = await expectRestore(archived.position);
  expect(warnings).toEqual([expect.stringContaining(logs.location)]);
  for (const options of [{ position: archived.position }, { survivingLogs: logs }])
    expect((await expectRestore(options.position ?? model.position, options)).warnings).toEqual([]);
});

test("logs that name themselves as their parent are refused", async () => {
  const { model, repository, logsOf, restoreApart, lose, refused } = await lossScene();
  await backup(model.store, repository);
  const child = await restoreApart("child", model);
  const { timeline } = child.store;
  await lose(child);
  const [survivingLogs] = logsOf("child");
  const at = { position: child.position, time: 0 };
  await new Vault(new Objects(survivingLogs), NO_KEYS).createJson(
    `log/notes/origin/${padded(99)}`,
    {
      point: { ...at, stamp: timeline },
      ancestry: { ...NO_ANCESTRY, ancestors: [{ ...at, timeline }] },
    },
  );
  await refused({ survivingLogs }, "FOREIGN_HISTORY");
});
