import { cpSync } from "node:fs";
import { backup, list, restore, verify } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { Model } from "./model.js";
import { atStep, failure, fingerprint, scene } from "./scene.js";

const currentOf = async (repository) =>
  (await list(repository)).timelines.filter(({ current }) => current).map(({ id }) => id);

/** Two backups, with a fork's worth of commits between them. */
async function usedRepository() {
  const made = await scene();
  const first = await backup(made.model.store, made.repository);
  await made.model.advance(4);
  return { ...made, first, last: await backup(made.model.store, made.repository) };
}

test("a restored store is updated, backed up and restored again, over three timelines", async () => {
  const { path, model, repository, expectRestore, restoreAs, first, last } = await usedRepository();
  const fork = first.position + 2;
  const child = await restoreAs("child", fork, { position: fork });
  expect(child.store.timeline).not.toBe(model.store.timeline);
  await backup(child.store, repository);
  const inChild = await child.advance(2);
  await expect.poll(Date.now).toBeGreaterThan(inChild.time);
  await child.advance(4);
  const childEnd = (await backup(child.store, repository)).position;
  await expectRestore(childEnd, {}, { like: child });

  const options = { position: inChild.position };
  const grandchild = await restoreAs("grandchild", inChild.position, options, child);
  await backup(grandchild.store, repository);
  await grandchild.advance(1);
  const end = (await backup(grandchild.store, repository)).position;
  expect(end).toBeLessThan(childEnd);

  expect((await list(repository)).timelines).toMatchObject([
    { id: model.store.timeline, current: false, parent: undefined },
    { current: false, parent: { timeline: model.store.timeline, position: fork } },
    { current: true, parent: { timeline: child.store.timeline, position: inChild.position } },
  ]);
  expect(await verify(repository)).toMatchObject({ backups: 6 });
  // A position means the current line of descent, never a branch that was left behind.
  await expectRestore(end, {}, { like: grandchild });
  for (let position = first.position; position <= end; position++) {
    await expectRestore(position, { position }, { like: grandchild });
  }
  await failure(restore(repository, local(path("new")), { position: end + 1 }), "OUT_OF_RANGE");
  // A time means whichever store was in use then.
  await expectRestore(last.position, { at: last.time });
  await expectRestore(inChild.position, { at: inChild.time }, { like: child });
  await expectRestore(last.position, { timeline: model.store.timeline });
  await expectRestore(childEnd, { timeline: child.store.timeline }, { like: child });
});

test("a time between a parent's last commit and the restore names the parent's point", async () => {
  const { path, repository, expectRestore, restoreAs, first, last } = await usedRepository();
  const at = (await list(repository)).timelines[0].ranges[0].until + 1;
  await expect.poll(Date.now).toBeGreaterThan(at);
  const child = await restoreAs("child", first.position, { position: first.position });
  await backup(child.store, repository);
  const { hint } = await failure(restore(repository, local(path("new")), { at }), "OUT_OF_RANGE");
  expect(hint).toContain(`give --timeline ${last.timeline} --position ${last.position} in place`);
  await expectRestore(last.position, { timeline: last.timeline, position: last.position });
});

test("restore, verify and list write nothing to the repository", async () => {
  const { path, model, repository, expectRestore, restoreAs, first, last } = await usedRepository();
  const before = fingerprint(path("repository"));
  await (await restoreAs("drill", first.position, { position: first.position })).advance();
  await verify(repository);
  expect(await currentOf(repository)).toEqual([last.timeline]);
  expect(fingerprint(path("repository"))).toEqual(before);
  await model.advance();
  const next = await backup(model.store, repository);
  expect(next.warnings).toEqual([]);
  await expectRestore(next.position);
});

test.each(["before", "during"])(
  "a new pod is refused if the old one backs up %s its first backup",
  async (when) => {
    const { model, repository, expectRestore, restoreAs, last } = await usedRepository();
    const pod = await restoreAs("pod", last.position);
    await pod.advance();
    const moveOn = () => model.advance().then(() => backup(model.store, repository));
    if (when === "before") await moveOn();
    const onProgress = atStep("copy", moveOn);
    const error = await failure(backup(pod.store, repository, { onProgress }), "FOREIGN_HISTORY");
    expect(error.message).toContain(`${last.timeline} is at position ${model.position + 1}`);
    expect((await list(repository)).timelines).toHaveLength(1);
    await expectRestore(model.position + 1);
  },
);

test("of two restores, the second to back up is refused", async () => {
  const { repository, expectRestore, restoreAs, last } = await usedRepository();
  const [one, two] = [await restoreAs("one", last.position), await restoreAs("two", last.position)];
  await one.advance();
  const { position } = await backup(one.store, repository);
  await failure(backup(two.store, repository), "FOREIGN_HISTORY");
  await expectRestore(position, {}, { like: one });
});

test("a store recovered from surviving logs backs up without taking over", async () => {
  const { model, repository, expectRestore, restoreAs } = await usedRepository();
  await model.advance();
  const child = await restoreAs("child", model.position, { survivingLogs: model.location });
  const { position, timeline } = await backup(child.store, repository);
  expect(await currentOf(repository)).toEqual([timeline]);
  await child.advance();
  await expectRestore(position, {}, { like: child });
  await expectRestore(child.position, { survivingLogs: child.location }, { like: child });
});

test("if both timelines advance, nothing is dropped and restore asks which", async () => {
  const { path, model, repository, expectRestore, restoreAs, last } = await usedRepository();
  const child = await restoreAs("child", last.position);
  await child.advance();
  const young = await backup(child.store, repository);
  await model.advance(1);
  const old = await backup(model.store, repository);
  expect(old.warnings).toEqual([expect.stringContaining(young.timeline)]);

  for (const goal of [{}, { position: old.position }, { ifBackedUp: true }]) {
    const error = await failure(
      restore(repository, local(path("new")), goal),
      "AMBIGUOUS_TIMELINE",
    );
    expect(error.details.timelines).toEqual([old.timeline, young.timeline]);
  }
  await expectRestore(old.position, { timeline: old.timeline });
  await expectRestore(young.position, { timeline: young.timeline }, { like: child });

  for (const like of [model, child]) {
    const { position, timeline } = await backup(like.store, repository, { takeOver: true });
    expect(await currentOf(repository)).toEqual([timeline]);
    await expectRestore(position, {}, { like });
  }
});

test("a fresh, empty source is refused, unless it takes over", async () => {
  const { path, repository, expectRestore, last } = await usedRepository();
  const fresh = await Model.open(path("fresh"));
  const before = fingerprint(path("repository"));
  const { hint } = await failure(backup(fresh.store, repository), "FOREIGN_HISTORY");
  expect(hint).toContain("takeOver");
  expect(fingerprint(path("repository"))).toEqual(before);
  await expectRestore(last.position);

  await backup(fresh.store, repository, { takeOver: true });
  await fresh.advance();
  await expectRestore((await backup(fresh.store, repository)).position, {}, { like: fresh });
  await expectRestore(last.position, { timeline: last.timeline });
});

test.each([0, 2, 9])(
  "a forked copy, %i commits on, is refused unless it takes over",
  async (commits) => {
    const { path, model, repository, expectRestore } = await usedRepository();
    await model.store.close();
    cpSync(path("store"), path("copy"), { recursive: true });
    await (await model.reopen()).advance(2);
    const original = await backup(model.store, repository);
    const copy = await model.branch(path("copy"), original.position - 3);
    await copy.advance(commits);
    await failure(backup(copy.store, repository), "FOREIGN_HISTORY");
    await expectRestore(original.position);

    const taken = await backup(copy.store, repository, { takeOver: true });
    expect(taken.timeline).not.toBe(original.timeline);
    await copy.advance();
    const next = await backup(copy.store, repository);
    expect(next).toMatchObject({ timeline: taken.timeline, warnings: [] });
    await expectRestore(next.position, {}, { like: copy });
    await expectRestore(original.position, { timeline: original.timeline });
  },
);

test("a store that was moved, and not forked, goes on in its timeline", async () => {
  const { path, model, repository, expectRestore, ranges, first } = await usedRepository();
  await model.store.close();
  cpSync(path("store"), path("moved"), { recursive: true });
  const moved = await model.branch(path("moved"));
  await moved.advance();
  const { position } = await backup(moved.store, repository);
  expect(await ranges()).toEqual([[first.position, position]]);
  await expectRestore(position, {}, { like: moved });
});
