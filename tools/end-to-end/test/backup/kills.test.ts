import { backup, list, restore, verify } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect, test } from "vitest";
import { BACKUP_STEPS, startJob } from "./jobs.js";
import { failure, fingerprint, scene } from "./scene.js";

const UPLOADS = ["create archive", "stat archive", "create backups", "stat backups"];
const PUBLISHED = ["stat backups", "publish"];

test("a backup killed at each step spoils no older one, and the next is right", async () => {
  const { path, model, repository, expectRestore, ranges } = await scene();
  const first = await backup(model.store, repository);
  let listed = 1;
  for (const halt of [...BACKUP_STEPS, "tie-ups", "answer", ...UPLOADS]) {
    const { position } = await model.advance(2);
    const before = fingerprint(path("repository"));
    const job = startJob(path, "backup", [halt, "stand-in"]);
    // Under load, the stand-in may come before the updater's own answer.
    const { halt: reached } = await job.message();
    if (reached === "stand-in" && !["tie-ups", "answer"].includes(halt)) {
      job.send("go");
      await job.reached(halt);
    }
    expect(await job.kill()).toBe("SIGKILL");

    if (PUBLISHED.includes(halt)) listed++;
    expect((await list(repository)).backups, halt).toHaveLength(listed);
    const [[, reach]] = await ranges();
    await expectRestore(reach);

    await model.advance(2);
    const next = await backup(model.store, repository);
    listed++;
    expect(await ranges()).toEqual([[first.position, next.position]]);
    expect(fingerprint(path("repository"))).toMatchObject(before);
    await expectRestore(position, { position });
    await expectRestore(next.position);
  }
  expect(await verify(repository)).toMatchObject({ backups: listed });
  await expectRestore(first.position, { position: first.position }, { to: "first" });
});

test("a first backup that is killed leaves nothing listed, and nothing in the way", async () => {
  const { path, model, repository, expectRestore, ranges } = await scene();
  await model.store.close();
  for (const halt of ["create keys", "stand-in", "copy", "create backups"]) {
    const job = startJob(path, "backup", [halt]);
    await job.reached(halt);
    await job.kill();
    const result = await restore(repository, local(path("none")), { ifBackedUp: true });
    expect(result, halt).toMatchObject({ outcome: "skipped", reason: "not-backed-up" });
  }
  await (await model.reopen()).advance();
  const { position } = await backup(model.store, repository);
  expect(await ranges()).toEqual([[position, position]]);
  await expectRestore(position);
});

test("a killed sharp backup leaves no lock", async () => {
  const { path, model, repository, expectRestore } = await scene();
  await model.store.close();
  const job = startJob(path, "backup", ["copy"], { options: { mode: "sharp" } });
  await job.reached("copy");
  await failure(openStore(model.location), "LOCKED");
  await job.kill();
  await (await model.reopen()).advance();
  await expectRestore((await backup(model.store, repository)).position);
});

test.each(["load", "forward-recovery", "check"])(
  "a restore killed at %s will not open, and a second one finishes",
  async (halt) => {
    const { path, model, repository } = await scene();
    const big = (key) => [`big-${key}`, `${key}`.repeat(2 ** 20)];
    await model.advance(1);
    const early = await backup(model.store, repository);
    await model.write("big", Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map(big)));
    await backup(model.store, repository);
    const { position } = await model.advance();
    await backup(model.store, repository);

    const job = startJob(path, "restore", [halt], { store: path("new"), options: { position } });
    await job.reached(halt);
    await failure(openStore(local(path("new"))), "RESTORE_INCOMPLETE");
    await job.kill();
    await failure(openStore(local(path("new"))), "RESTORE_INCOMPLETE");
    await failure(openStore(local(path("new")), { readOnly: true }), "RESTORE_INCOMPLETE");
    await failure(backup(local(path("new")), repository, { takeOver: true }), "RESTORE_INCOMPLETE");

    // To an earlier point, where anything that the first attempt left would show.
    const options = { position: early.position, ifAbsent: true };
    expect(await restore(repository, local(path("new")), options)).toMatchObject({
      outcome: "restored",
    });
    await model.expectAt(path("new"), early.position);
    const restored = await model.branch(path("new"), early.position);
    await restored.create("big");
    await restored.expectAt(path("new"));
  },
);
