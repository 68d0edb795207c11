import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { backup, list, openRepository, restore } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect, test } from "vitest";
import { closing, scratch } from "../../harness/scratch.js";
import { failure, PLAIN, scene } from "./scene.js";

test("a repository inside the store's data or logs is refused", async () => {
  const { path, model } = await scene((path) => ({ logs: path("logs") }));
  const backUpTo = async (name) =>
    backup(model.store, await openRepository(local(path(name)), PLAIN));
  for (const name of ["store/backups", "logs/a/b"]) {
    await failure(backUpTo(name), "INVALID_ARGUMENT");
    expect(existsSync(path(name))).toBe(false);
  }
  expect(await backUpTo("store-backups")).toMatchObject({ createdRepository: true });
});

test("somebody's own backups folder is not taken for a damaged repository", async () => {
  const path = scratch();
  mkdirSync(path("disk", "backups"), { recursive: true });
  writeFileSync(path("disk", "backups", "notes.txt"), "mine");
  await failure(openRepository(local(path("disk")), PLAIN), "NOT_EMPTY");
});

test("a store is not made in a folder that is in other use", async () => {
  const path = scratch();
  mkdirSync(path("mine", "keys"), { recursive: true });
  writeFileSync(path("mine", "keys", "id_rsa"), "mine");
  const [mine, fresh] = [local(path("mine")), local(path("new"))];
  for (const [data, logs] of [[mine], [fresh, mine]]) {
    const { message } = await failure(openStore(data, { logs }), "NOT_EMPTY");
    expect(message).toContain(`${mine.location} holds other files`);
  }
  await failure(openStore(mine, { create: false }), "STORE_NOT_FOUND");
  expect(readdirSync(path(), { recursive: true })).toHaveLength(3);

  mkdirSync(path("new", "lost+found"), { recursive: true });
  writeFileSync(path("new", ".keep"), "");
  closing(await openStore(fresh));
});

test("a location that cannot be used is named as it was given", async () => {
  const { path, model, repository } = await scene();
  await backup(model.store, repository);
  writeFileSync(path("file"), "");
  const [file, fresh] = [local(path("file")), local(path("new"))];
  for (const call of [
    () => openStore(file),
    () => openStore(fresh, { logs: file }),
    () => openRepository(file),
    () => restore(repository, file),
    () => restore(repository, fresh, { survivingLogs: file }),
  ]) {
    const { message } = await failure(call(), "INVALID_ARGUMENT");
    expect(message).toMatch(/^Cannot use \S+\/file\/?: /);
  }
});

test("a restore whose locations are swapped says so, and is never skipped", async () => {
  const { path, model, repository } = await scene();
  await backup(model.store, repository);
  for (const [from, to, code] of [
    ["store", "repository", "NOT_EMPTY"],
    ["new", "repository", "NOT_EMPTY"],
    ["store", "new", "REPOSITORY_NOT_FOUND"],
  ]) {
    const swapped = await openRepository(local(path(from)), PLAIN);
    for (const options of [{}, { ifAbsent: true, ifBackedUp: true }]) {
      const { hint } = await failure(restore(swapped, local(path(to)), options), code);
      expect(hint).toContain("order of the locations");
    }
  }
  for (const options of [{ readOnly: true }, { create: false }, { moved: true }])
    await failure(restore(repository, local(path("new")), options), "INVALID_ARGUMENT");
});

test("sources are told apart by their timelines, not by their locations", async () => {
  const { path, model, repository } = await scene();
  await model.store.close();
  cpSync(path("store"), path("copy"), { recursive: true });
  for (const name of ["store", "copy"])
    await failure(backup([model.location, local(path(name))], repository), "INVALID_ARGUMENT");

  const namesakes = [1, 2].map(() => ({ ...memory(), location: "s3://one-name" }));
  for (const [index, location] of namesakes.entries()) {
    const store = await openStore(location, PLAIN);
    await store.dataSet(`set-${index}`);
    await store.close();
  }
  for (const [index, { source }] of (await backup(namesakes, repository, PLAIN)).entries()) {
    const { dataSets } = await restore(repository, memory(), { ...PLAIN, source });
    expect(dataSets).toMatchObject([{ name: `set-${index}` }]);
  }
});

test("a range that a timeline shares with its parent is named once", async () => {
  const { model, repository, restoreAs } = await scene();
  const first = await backup(model.store, repository);
  const child = await restoreAs("child", first.position);
  await child.store.close();
  await backup(child.location, repository, { mode: "sharp" });
  await (await child.reopen()).advance();
  const { position } = await backup(child.store, repository);
  const call = restore(repository, memory(), { ...PLAIN, position: 99 });
  const { message, details } = await failure(call, "OUT_OF_RANGE");
  expect(message).toContain(`has positions ${first.position} to ${position}.`);
  expect(details.ranges).toHaveLength(1);
});

test("a restore of some data sets has its own repository, which takes its descendants", async () => {
  const { path, model, repository } = await scene();
  await model.write("other", { a: 1 });
  await backup(model.store, repository);
  const [part, again, less] = [memory(), memory(), memory()];
  await restore(repository, part, { ...PLAIN, dataSets: ["notes"] });
  const own = await openRepository(local(path("own")), PLAIN);
  await backup(part, own, PLAIN);
  await restore(own, less, { ...PLAIN, dataSets: ["notes"] });
  await restore(own, again, PLAIN);
  await failure(backup(less, own, PLAIN), "FOREIGN_HISTORY");
  await failure(backup(again, repository, PLAIN), "FOREIGN_HISTORY");
  const { timeline } = await backup(again, own, PLAIN);
  expect((await list(own)).timelines.at(-1)).toMatchObject({ id: timeline, current: true });
});
