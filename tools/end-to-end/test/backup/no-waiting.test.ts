import { backup, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect, test } from "vitest";
import { Bank } from "../../harness/bank.js";
import { closing } from "../../harness/scratch.js";
import { contentsOf } from "../cloud/bucket.ts";
import { startActor } from "../store/actors.js";
import { BACKUP_STEPS, startJob } from "./jobs.js";
import { scene } from "./scene.js";

test("commits, write-back and opening go on while a backup is stopped at each step", async () => {
  const { path, model, repository, expectRestore } = await scene();
  await backup(model.store, repository);
  await model.advance();
  const job = startJob(path, "backup", BACKUP_STEPS);
  let lastInBackup = 0;
  for (const step of BACKUP_STEPS) {
    await job.reached(step);
    job.pause();
    const { position } = await model.advance(2);
    await model.reopen();
    if (step === "copy") lastInBackup = position;
    job.resume();
    job.send("go");
  }
  expect(await job.result()).toMatchObject({ position: lastInBackup });
  await expectRestore(lastInBackup);
});

test("commits go on while a backup is paused at an updater's answer", async () => {
  const { model, repository, expectRestore } = await scene();
  let commits = Promise.resolve();
  const onProgress = ({ participant }) => {
    if (participant) commits = commits.then(() => model.advance());
    return commits;
  };
  const { position, recoveryTime } = await backup(model.store, repository, { onProgress });
  await commits;
  expect(position).toBeGreaterThan(recoveryTime.position);
  await expectRestore(position);
});

test("an open transaction neither holds a backup up nor gets into it", async () => {
  const { model, repository, expectRestore } = await scene();
  const notes = await model.store.dataSet("notes");
  let [entered, release] = [];
  const inside = new Promise((resolve) => (entered = resolve));
  const open = model.store.transaction(async (tx) => {
    tx.put(notes, "uncommitted", await tx.get(notes, "key-1"));
    entered();
    await new Promise((resolve) => (release = resolve));
  });
  await inside;
  const { position } = await backup(model.store, repository);
  release();
  expect((await open).position).toBe(position + 1);
  await expectRestore(position);
});

test("an idle updater answers; a stopped one and a dead one are stood in for", async () => {
  const { path, repository } = await scene();
  const bank = await Bank.create({ data: path("bank") }, path("diaries"));
  // Each makes one transfer, which stays in its buffer, and then sleeps.
  const [idle, stopped, dead] = await bank.startTellers(3, { inFlight: 1, pauseMs: 3_600_000 });
  await expect.poll(() => bank.acknowledged().length, { timeout: 60_000 }).toBe(3);
  stopped.pause();
  await dead.kill();

  const stepsOf = async () => {
    const steps = [];
    await backup(local(path("bank")), repository, {
      onProgress: ({ step, participant }) => steps.push(`${step} ${participant?.split(":")[1]}`),
    });
    return steps;
  };
  const steps = await stepsOf();
  expect(steps).toContain(`stand-in ${stopped.pid}`);
  expect(steps).not.toContain(`answer ${stopped.pid}`);
  await restore(repository, local(path("restored")));
  await bank.expectAt({ data: path("restored") });

  // On a busy machine, a live updater too can miss the short wait.
  if (!steps.includes(`answer ${idle.pid}`)) {
    await expect.poll(stepsOf, { timeout: 60_000 }).toContain(`answer ${idle.pid}`);
  }
});

test("an updater that is stopped inside its turn holds no backup up", async () => {
  const { path, model, repository } = await scene();
  const source = local(path("stopped"));
  const actor = await startActor({ data: source.location });
  const restored = async (name, options) => {
    await restore(repository, local(path(name)), { source: "stopped", ...options });
    return contentsOf(closing(await openStore(local(path(name)))));
  };
  await actor.call("put", "a", 1);
  await backup(source, repository);
  await actor.call("put", "b", 2);
  await actor.call("trap", { at: "write", signal: "SIGSTOP" });
  const late = actor.call("put", "c", 3);
  await actor.message((message) => message === "trapped");

  const results = await Promise.all([
    backup(source, repository),
    backup(source, repository, { incremental: true }),
    backup([source, model.store], repository).then(([first]) => first),
  ]);
  for (const { id, basis } of results) {
    expect(basis).toBe("head");
    expect(await restored(id, { backup: id })).toEqual({ a: 1, b: 2 });
  }
  actor.resume();
  const { position } = await late;
  await backup(source, repository, { incremental: true });
  expect(await restored("later", { position })).toEqual({ a: 1, b: 2, c: 3 });
  expect(await restored("latest")).toEqual({ a: 1, b: 2, c: 3 });
});
