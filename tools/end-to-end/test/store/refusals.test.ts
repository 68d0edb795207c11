import { existsSync } from "node:fs";
import { backup, history, openPast, openRepository, restore, status } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect, test } from "vitest";
import { all, open, refusal } from "../../../../packages/store/test/stores.js";
import { closing, scratch } from "../../harness/scratch.js";

async function backedUp() {
  const path = scratch();
  const { store, set } = await open(path("store"));
  await set.put(1, "kept");
  const repository = await openRepository(memory(), { encryption: false });
  await backup(store, repository);
  return { path, store, set, repository };
}

test("a passphrase is refused where it would encrypt nothing", async () => {
  const { path, store, repository } = await backedUp();
  const secret = { passphrase: "open sesame" };
  const survivingLogs = local(path("store"));
  for (const call of [
    () => openStore(local(path("new")), secret),
    () => openStore(local(path("new")), { ...secret, logs: local(path("logs")) }),
    () => backup(local(path("store")), repository, secret),
    () => status(local(path("store")), secret),
    () => restore(repository, local(path("new")), secret),
    () => restore(repository, local(path("new")), { ...secret, survivingLogs }),
    () => openPast(repository, secret),
    () => openPast(repository, { ...secret, survivingLogs: store }),
  ]) {
    expect((await refusal(call, "INVALID_ARGUMENT")).message).toContain("encrypt nothing");
  }
  expect(existsSync(path("new"))).toBe(false);
});

test("calls that take no options refuse them", async () => {
  const { store, set, repository } = await backedUp();
  const past = closing(await openPast(repository));
  const options = { ttl: 60 };
  for (const call of [
    () => set.get(1, options),
    () => set.put(1, "lost", options),
    () => set.delete(1, options),
    () => store.transaction((tx) => tx.get(set, 1, options)),
    () => store.transaction((tx) => tx.put(set, 1, "lost", options)),
    () => store.transaction((tx) => tx.delete(set, 1, options)),
    () => store.listDataSets(options),
    () => store.dropDataSet("set", options),
    () => store.mark("name", options),
    () => all(store.history("set", 1, options)),
    () => store.close(options),
    () => past.listDataSets(options),
    () => past.dataSet("set", options),
    async () => (await past.dataSet("set")).get(1, options),
    () => past.close(options),
    () => all(history(store, "set", 1, { timeline: store.timeline })),
    () => all(history(repository, "set", 1, { repository })),
  ]) {
    expect((await refusal(call, "INVALID_ARGUMENT")).message).toContain("has no option");
  }
  expect(await Promise.all([1].map(set.get.bind(set)))).toEqual(["kept"]);
  await refusal(() => all(history(store, "set", 1, { signal: AbortSignal.abort() })), "ABORTED");
});

test("nothing that would outlive a rollback can be done in a callback", async () => {
  const { store, set, repository } = await backedUp();
  const { position } = await set.put(2, "last");
  for (const misuse of [
    () => store.dataSet("new"),
    () => store.mark("name"),
    () => store.loadUnlogged("set", []),
    () => store.undo(position),
    () => store.hold(() => {}),
    () => backup(store, repository),
  ]) {
    await refusal(() => store.transaction(misuse), "INVALID_ARGUMENT");
  }
  const next = await store.transaction(async (tx) => tx.put(await store.dataSet("set"), 3, 3));
  expect(next.position).toBe(position + 1);
});
