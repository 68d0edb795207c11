import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { backup, detach, list, openRepository, restore, verify } from "@stillopen/backup";
import { type Fault, withFaults } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect, onTestFinished, test, vi } from "vitest";
import { closing } from "../../harness/scratch.js";
import { BACKUP_STEPS } from "./jobs.js";
import { atStep, failure, fingerprint, PLAIN, scene } from "./scene.js";

function abortingAt(step) {
  const controller = new AbortController();
  return { signal: controller.signal, onProgress: atStep(step, () => controller.abort()) };
}

test("a target that holds data is refused, and untouched", async () => {
  const { path, model, repository, expectRestore } = await scene();
  const { position } = await backup(model.store, repository);
  await model.store.close();
  await expectRestore(position, {}, { to: "restored" });
  for (const [folder, name] of [
    ["files", "notes.txt"],
    ["odd", "My Notes.TXT"],
    ["nested/data", "data.mdb"],
  ]) {
    mkdirSync(path(folder), { recursive: true });
    writeFileSync(path(folder, name), "mine");
  }
  for (const name of ["store", "restored", "repository", "files", "odd", "nested"]) {
    const contents = () =>
      Object.entries(fingerprint(path(name))).filter(([file]) => !/lock/.test(file));
    const before = contents();
    await failure(restore(repository, local(path(name))), "NOT_EMPTY");
    await failure(
      restore(repository, local(path("new")), { logs: local(path(name)) }),
      "NOT_EMPTY",
    );
    expect(contents(), name).toEqual(before);
  }
  expect(existsSync(path("new"))).toBe(false);
  mkdirSync(path("new"));
  await expectRestore(position, {}, { to: "new" });
});

test("dryRun says what a restore then does, and writes nothing", async () => {
  const { path, model, repository, expectRestore } = await scene();
  const first = await backup(model.store, repository);
  const { position } = await model.advance();
  await backup(model.store, repository);
  const dryRun = (to, goal) => restore(repository, local(path(to)), { dryRun: true, ...goal });
  const { outcome, ...plan } = await dryRun("new", { position });
  expect({ outcome, ...plan }).toMatchObject({ outcome: "planned", backup: first.id, commits: 3 });
  await failure(dryRun("new", { position: 99 }), "OUT_OF_RANGE");
  await failure(dryRun("store"), "NOT_EMPTY");
  expect(existsSync(path("new"))).toBe(false);
  expect(await expectRestore(position, { position })).toMatchObject(plan);
});

test("ifAbsent leaves a store alone, even when several start at once", async () => {
  const { path, model, repository } = await scene();
  await backup(model.store, repository);
  await model.advance();
  const ifAbsent = (to) => restore(repository, local(path(to)), { ifAbsent: true });
  expect(await ifAbsent("store")).toMatchObject({ outcome: "skipped", reason: "target-exists" });
  await model.expectAt(path("store"));
  await failure(ifAbsent("repository"), "NOT_EMPTY");

  const results = await Promise.all([ifAbsent("new"), ifAbsent("new"), ifAbsent("new")]);
  expect(results.map(({ outcome }) => outcome).sort()).toEqual(["restored", "skipped", "skipped"]);
  await model.expectAt(path("new"), model.position - 3);
});

test("ifBackedUp skips only where listings succeed and show no backup", async () => {
  const { path, model, repository, expectRestore } = await scene();
  const ifBackedUp = (from) => restore(from, local(path("new")), { ifBackedUp: true });
  await failure(restore(repository, local(path("new"))), "REPOSITORY_NOT_FOUND");
  expect(await ifBackedUp(repository)).toMatchObject({
    outcome: "skipped",
    reason: "not-backed-up",
  });
  expect([path("new"), path("repository")].filter(existsSync)).toEqual([]);

  let fault: Fault | undefined;
  const flaky = withFaults(local(path("repository")), () => fault);
  const early = await openRepository(flaky, PLAIN);
  const { position } = await backup(model.store, repository);
  fault = { kind: "fail", error: "final" };
  await failure(ifBackedUp(early), "STORAGE_FAILED");
  fault = undefined;
  await expectRestore(position, { ifBackedUp: true }, { from: early });
});

test("a backup that is cancelled at any step before it publishes is not listed", async () => {
  const { model, repository, expectRestore } = await scene();
  await backup(model.store, repository);
  await failure(backup(model.store, repository, { signal: AbortSignal.abort() }), "ABORTED");
  for (const step of BACKUP_STEPS.slice(0, -1)) {
    await model.advance(1);
    await failure(backup(model.store, repository, abortingAt(step)), "ABORTED");
  }
  await model.store.close();
  const sharp = { mode: "sharp", ...abortingAt("copy") };
  await failure(backup(model.location, repository, sharp), "ABORTED");
  expect((await list(repository)).backups).toHaveLength(1);
  await failure(verify(repository, abortingAt("verify")), "ABORTED");
  await expectRestore((await backup((await model.reopen()).store, repository)).position);
});

test("a backup that has published does not claim to be cancelled", async () => {
  const { model, repository, expectRestore } = await scene();
  await expectRestore((await backup(model.store, repository, abortingAt("publish"))).position);
});

test("a cancelled restore leaves a target that will not open", async () => {
  const { path, model, repository, expectRestore } = await scene();
  const { position } = await backup(model.store, repository, {
    onProgress: atStep("copy", () => model.advance()),
  });
  for (const step of ["load", "forward-recovery", "check"]) {
    await failure(restore(repository, local(path("new")), abortingAt(step)), "ABORTED");
    await failure(openStore(local(path("new"))), "RESTORE_INCOMPLETE");
  }
  await expectRestore(position, {}, { to: "new" });
});

test("a long chain restores with no warning, and tells each step of its load once", async () => {
  const { path, model, repository } = await scene();
  const blobs = await model.store.dataSet("blobs");
  await model.store.transaction((tx) => {
    for (let key = 0; key < 64; key++) tx.put(blobs, key, Buffer.alloc(2 ** 17, key));
  });
  await backup(model.store, repository);
  for (let link = 0; link < 12; link++) {
    await blobs.put(link, link);
    await backup(model.store, repository, { incremental: true });
  }
  const warnings = vi.spyOn(process, "emitWarning");
  onTestFinished(() => warnings.mockRestore());
  const told = [];
  const onProgress = ({ step, done, total }) => step === "load" && told.push(done / total);
  const target = local(path("new"));
  await restore(repository, target, { signal: new AbortController().signal, onProgress });
  expect(warnings).not.toHaveBeenCalled();
  expect([told[0], told.at(-1), new Set(told).size]).toEqual([0, 1, told.length]);
  const store = closing(await openStore(target, { readOnly: true }));
  const restored = await store.dataSet("blobs");
  for (let key = 0; key < 64; key++) {
    const value = await restored.get(key);
    expect(key < 12 ? value === key : Buffer.alloc(2 ** 17, key).equals(value)).toBe(true);
  }
});

test("cancelling ends a transfer that has stalled", async () => {
  const { path, model, repository, expectRestore } = await scene();
  const { position } = await backup(model.store, repository);
  let controller: AbortController;
  const stalling = withFaults(local(path("repository")), ({ name }) => {
    if (!name.includes("/part-")) return undefined;
    setImmediate(() => controller.abort());
    return { kind: "stall" };
  });
  const slow = await openRepository(stalling, { ...PLAIN, retry: { timeoutMs: 86_400_000 } });
  for (const call of [
    (options) => backup(model.store, slow, options),
    (options) => restore(slow, local(path("new")), options),
    (options) => verify(slow, options),
  ]) {
    controller = new AbortController();
    await failure(call({ signal: controller.signal }), "ABORTED");
  }
  await expectRestore(position);
});

test("unknown options and wrong arguments are refused, and change nothing", async () => {
  const { path, model, repository, expectRestore } = await scene();
  const { position } = await backup(model.store, repository);
  const [target, before] = [local(path("new")), fingerprint(path("repository"))];
  const calls = [
    (options) => openRepository(local(path("repository")), options),
    (options) => backup(model.store, repository, options),
    (options) => restore(repository, target, options),
    (options) => list(repository, options),
    (options) => verify(repository, options),
    (options) => detach(model.store, repository, options),
  ];
  for (const call of calls) {
    expect((await failure(call({ postion: 1 }), "INVALID_ARGUMENT")).message).toContain("postion");
    await failure(call(null), "INVALID_ARGUMENT");
  }
  const goals = [{ position: -1 }, { position: 1.5 }, { position: "5" }, { position, at: 0 }];
  for (const goal of [...goals, { at: "soon" }, { at: "" }, { at: new Date(Number.NaN) }]) {
    await failure(restore(repository, target, goal), "INVALID_ARGUMENT");
  }
  await failure(backup(model.store, repository, { mode: "quick" }), "INVALID_ARGUMENT");
  await failure(backup(repository, model.store), "INVALID_ARGUMENT");
  await failure(backup(path("store"), repository), "INVALID_ARGUMENT");
  await failure(restore(repository, path("new")), "INVALID_ARGUMENT");
  await failure(backup(target, repository), "STORE_NOT_FOUND");
  await failure(backup(model.store, await openRepository(model.location, PLAIN)), "NOT_EMPTY");
  expect(existsSync(path("new"))).toBe(false);
  expect(fingerprint(path("repository"))).toEqual(before);
  await expectRestore(position);
});
