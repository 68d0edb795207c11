import { renameSync, rmSync } from "node:fs";
import { backup, detach, list, openRepository, restore, status, verify } from "@stillopen/backup";
import { withFaults } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { startJob } from "./jobs.js";
import { atStep, failure, filesIn, PLAIN, scene } from "./scene.js";

test("an attached store keeps its log until the repository has it, and no longer", async () => {
  const { model, repository, expectRestore, ranges } = await scene();
  const first = await backup(model.store, repository);
  expect(first).toMatchObject({ attached: true });
  await model.wearOutLog();
  expect(await model.logStart()).toBeLessThanOrEqual(first.position);

  const second = await backup(model.store, repository, { attach: false });
  expect(second).toMatchObject({ attached: true, warnings: [] });
  expect(await model.logStart()).toBeGreaterThan(first.position + 1);
  expect(await ranges()).toEqual([[first.position, second.position]]);
  await expectRestore(first.position + 1, { position: first.position + 1 });
});

test("an unattached store keeps its log for the length of a backup", async () => {
  const { model, repository, expectRestore } = await scene();
  const onProgress = atStep("copy", () => model.wearOutLog());
  const result = await backup(model.location, repository, { attach: false, onProgress });
  expect(result).toMatchObject({ attached: false, position: model.position });
  await expectRestore(model.position);
});

test.each(["attach: false", "detach"])("after %s, a gap is told, and is no damage", async (how) => {
  const { path, model, repository, expectRestore, ranges } = await scene();
  const first = await backup(model.store, repository, { attach: how === "detach" });
  if (how === "detach") {
    expect(await detach(model.store, repository)).toMatchObject({
      detached: [{ location: repository.location }],
      remaining: [],
    });
  }
  expect(await detach(model.store, repository)).toEqual({ detached: [], remaining: [] });
  await failure(detach(model.store, path("mistyped")), "REPOSITORY_NOT_FOUND");
  await model.wearOutLog();
  const inGap = await model.advance(1);
  const second = await backup(model.store, repository);
  expect(second.warnings).toEqual([expect.stringContaining(`after position ${first.position}`)]);
  await model.advance();
  const third = await backup(model.store, repository);

  expect(await ranges()).toEqual([
    [first.position, first.position],
    [second.position, third.position],
  ]);
  expect(await list(repository)).toMatchObject({ problems: [] });
  expect(await verify(repository)).toMatchObject({ backups: 3 });
  const refused = (options) =>
    failure(restore(repository, local(path("new")), options), "OUT_OF_RANGE");
  const { message } = await refused({ position: inGap.position });
  expect(message).toContain(`${second.position} to ${third.position}`);
  await refused({ at: inGap.time - 1 });
  await refused({ backup: first.id, position: third.position });
  for (const position of [first.position, second.position + 1, third.position]) {
    await expectRestore(position, { position });
  }
});

test("with two repositories, the log stays until both have it", async () => {
  const { path, model, repository, expectRestore, ranges } = await scene();
  const slow = await openRepository(local(path("slow")), PLAIN);
  const start = (await backup(model.store, slow)).position;
  await backup(model.store, repository);
  await model.wearOutLog();
  await backup(model.store, repository);
  expect(await model.logStart()).toBeLessThanOrEqual(start);
  const end = (await backup(model.store, slow)).position;
  expect(await model.logStart()).toBeGreaterThan(start + 1);
  expect(await ranges(slow)).toEqual([[start, end]]);
  await expectRestore(start + 2, { position: start + 2 }, { from: slow });

  // One that is gone can be detached by its location alone.
  renameSync(path("slow"), path("gone"));
  expect(await detach(model.location, path("slow"))).toMatchObject({
    remaining: [{ location: repository.location }],
  });
  await expectRestore((await backup(model.store, repository)).position);
});

test("an attached store that has lost log says so, and goes on only once detached", async () => {
  const { path, model, repository, expectRestore } = await scene();
  await backup(model.store, repository);
  const early = filesIn(path("store", "log", "segments"));
  await model.wearOutLog();
  await model.store.close();
  for (const name of early) rmSync(path("store", "log", "segments", name));

  expect((await failure(backup(model.location, repository), "DAMAGED")).hint).toContain("detach");
  expect((await list(repository)).backups).toHaveLength(1);
  await detach(model.location, repository);
  const { position, warnings } = await backup(model.location, repository);
  expect(warnings).toHaveLength(1);
  await expectRestore(position);
});

test("a restored store starts unattached", async () => {
  const { model, repository, restoreAs } = await scene();
  const { position } = await backup(model.store, repository);
  const restored = await restoreAs("restored", position);
  await restored.wearOutLog();
  expect(await restored.logStart()).toBeGreaterThan(position + 1);
});

test("a first backup that fails as it publishes leaves no attachment", async () => {
  const { path, model } = await scene();
  const refusing = withFaults(local(path("repository")), ({ method, name }) =>
    method === "create" && name.startsWith("backups/")
      ? { kind: "fail", error: "final" }
      : undefined,
  );
  await failure(backup(model.store, await openRepository(refusing, PLAIN)), "STORAGE_FAILED");
  expect(await status(model.store)).toMatchObject({ repositories: [], healthy: false });
  const { position } = model;
  await model.wearOutLog();
  expect(await model.logStart()).toBeGreaterThan(position + 1);
});

test("one that is killed there shows in status, and the next one lets go of its log", async () => {
  const { path, model, repository, expectRestore } = await scene();
  const job = startJob(path, "backup", ["create backups"]);
  await job.reached("create backups");
  await job.kill();
  expect((await status(model.store)).problems).toEqual([expect.stringContaining("not finished")]);
  const { position } = await model.advance();
  await model.wearOutLog();
  await expectRestore((await backup(model.store, repository)).position);
  expect(await model.logStart()).toBeGreaterThan(position);
});

test("where disks take turns at one location, detach asks which", async () => {
  const { path, model, repository } = await scene();
  await backup(model.store, repository);
  renameSync(path("repository"), path("first-disk"));
  await backup(model.store, repository);
  // A third disk's first backup is killed. Its pin is no repository's, and goes with the last one.
  renameSync(path("repository"), path("second-disk"));
  const job = startJob(path, "backup", ["create backups"]);
  await job.reached("create backups");
  await job.kill();

  const { message, details } = await failure(detach(model.store, repository), "INVALID_ARGUMENT");
  expect(details.ids).toHaveLength(2);
  for (const id of details.ids) expect(message).toContain(id);
  expect(await detach(model.store, details.ids[0])).toMatchObject({
    detached: [{ repository: details.ids[0] }],
  });
  expect(await detach(model.store, repository)).toMatchObject({ remaining: [] });
});
