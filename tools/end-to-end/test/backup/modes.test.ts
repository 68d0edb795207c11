import { backup, list, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect, test } from "vitest";
import { Bank } from "../../harness/bank.js";
import { closing } from "../../harness/scratch.js";
import { atStep, failure, filesIn, scene } from "./scene.js";

async function watermarkOf(location) {
  const storage = await location.openStorage();
  const snapshot = await storage.snapshot();
  snapshot.release();
  await storage.close();
  return snapshot.watermark;
}

test("a fuzzy backup takes the method's steps in order", async () => {
  const { model, repository, expectRestore } = await scene();
  const steps = new Set();
  const result = await backup(model.store, repository, {
    async onProgress({ step }) {
      if (step === "answers-in") expect(await watermarkOf(model.location)).toBe(model.position + 1);
      if (step === "control-record") await model.advance(1);
      if (!["tie-ups", "answer", "stand-in"].includes(step)) steps.add(step);
    },
  });
  expect([...steps].join(" ")).toBe(
    "recovery-time request answers-in control-record copy archive check publish",
  );
  expect(result).toMatchObject({
    basis: "request",
    createdRepository: true,
    recoveryTime: { position: model.position - 1 },
    dataSets: [{ name: "notes", count: 4 }],
  });
  await expectRestore(model.position);
});

test("a sharp backup locks a closed store against opening, and needs no log", async () => {
  const { path, model, repository, expectRestore } = await scene();
  await model.store.close();
  let refusals = 0;
  const result = await backup(model.location, repository, {
    mode: "sharp",
    async onProgress() {
      expect((await failure(openStore(model.location), "LOCKED")).message).toContain("sharp");
      refusals++;
    },
  });
  expect(refusals).toBeGreaterThan(3);
  const { position } = model;
  expect(result).toMatchObject({ basis: "closed", position, recoveryTime: { position } });
  expect(filesIn(path("repository")).filter((name) => name.startsWith("archive"))).toEqual([]);
  await (await model.reopen()).advance();
  expect(await expectRestore(position)).toMatchObject({ commits: 0 });
});

test("a sharp backup of an open store is an error, and leaves no lock", async () => {
  const { model, repository, expectRestore } = await scene();
  for (const source of [model.store, model.location]) {
    await failure(backup(source, repository, { mode: "sharp" }), "STORE_OPEN");
  }
  await failure(list(repository), "REPOSITORY_NOT_FOUND");
  await (await model.reopen()).advance();
  await model.store.close();
  closing(await openStore(model.location, { readOnly: true }));
  await backup(model.location, repository, { mode: "sharp" });
  await expectRestore(model.position);
});

test("a sharp backup recovers a killed store first", async () => {
  const { path, repository } = await scene();
  const bank = await Bank.create({ data: path("bank") }, path("diaries"));
  const tellers = await bank.startTellers(2);
  await bank.progress(30);
  await Promise.all(tellers.map((teller) => teller.kill()));
  const last = bank.acknowledged().at(-1).position;
  expect(await watermarkOf(local(path("bank")))).toBeLessThan(last);

  expect(await backup(local(path("bank")), repository, { mode: "sharp" })).toMatchObject({
    logBytes: 0,
  });
  await restore(repository, local(path("restored")));
  await bank.expectAt({ data: path("restored") });
});

test("an exclusive updater gets no request and no flush", async () => {
  const { model, repository, expectRestore } = await scene(() => ({ exclusive: true }));
  for (let backups = 0; backups < 2; backups++) {
    const writtenBack = (await model.reopen()).position;
    await model.advance();
    const steps = [];
    const commit = atStep("copy", () => model.advance(1));
    const result = await backup(model.store, repository, {
      onProgress: (progress) => steps.push(progress.step) && commit(progress),
    });
    expect(steps).not.toContain("request");
    expect(await watermarkOf(model.location)).toBe(writtenBack);
    expect(result).toMatchObject({
      basis: "oldest-buffered",
      recoveryTime: { position: writtenBack },
      position: writtenBack + 4,
    });
    expect(await expectRestore(model.position)).toMatchObject({ commits: 4 });
  }
});

test("backups of an exclusive updater may share one Recovery Time", async () => {
  const { model, repository, expectRestore, ranges } = await scene(() => ({ exclusive: true }));
  const first = await backup(model.store, repository);
  await backup(model.store, repository);
  await model.advance();
  await backup(model.store, repository);
  expect(await ranges()).toEqual([[first.position, model.position]]);
  for (let position = first.position; position <= model.position; position++) {
    await expectRestore(position, { position });
  }
});

test("a data set that is only in an exclusive updater's buffer can be chosen", async () => {
  const { model, repository, expectRestore } = await scene(() => ({ exclusive: true }));
  const options = { dataSets: ["notes"] };
  await expectRestore((await backup(model.store, repository, options)).position, options);
});
