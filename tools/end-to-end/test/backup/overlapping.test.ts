import { cpSync } from "node:fs";
import { backup, list, prune, verify } from "@stillopen/backup";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { atStep, scene } from "./scene.js";

describe.each(["first", "later"])("two %s backups of one store that overlap", (which) => {
  test.each(["recovery-time", "copy", "check"])(
    "both restore, if one waits at %s",
    async (step) => {
      const { model, repository, expectRestore, ranges } = await scene();
      if (which === "later") await backup(model.store, repository);
      await model.advance();
      const onProgress = atStep(step, async () => {
        await model.advance();
        await backup(model.store, repository);
        await model.advance();
      });
      await backup(model.store, repository, { onProgress });

      const { backups } = await list(repository);
      expect(await verify(repository)).toMatchObject({ backups: which === "first" ? 2 : 3 });
      for (const { id, position } of backups)
        await expectRestore(position, { position, backup: id });
      await expectRestore(backups.at(-1).position);
      for (const [from, to] of await ranges()) {
        for (let position = from; position <= to; position++) {
          await expectRestore(position, { position });
        }
      }
    },
  );
});

test("a prune keeps the backup that explains a gap after one that is still running", async () => {
  const { model, repository, expectRestore, ranges } = await scene();
  // By its clock it starts last, so the others do not make it look dead.
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
  onTestFinished(() => clock.mockRestore());
  const quick = [];
  const onProgress = atStep("copy", async () => {
    clock.mockRestore();
    for (let count = 0; count < 2; count++) {
      await model.advance();
      quick.push((await backup(model.store, repository)).position);
    }
    await prune(repository, { keepLast: 1 });
  });
  const slow = await backup(model.store, repository, { mode: "snapshot", onProgress });

  expect((await list(repository)).problems).toEqual([]);
  await verify(repository);
  expect(await ranges()).toEqual([[slow.position, slow.position], quick]);
  for (const position of [slow.position, ...quick]) await expectRestore(position, { position });
});

test("a forked copy that backs up during its original's backup does not mix the two", async () => {
  const { path, model, repository, expectRestore } = await scene();
  await backup(model.store, repository);
  await model.store.close();
  cpSync(path("store"), path("copy"), { recursive: true });
  const copy = await model.branch(path("copy"));
  await copy.advance(6);
  await (await model.reopen()).advance(2);

  const published = [];
  const attempt = (like, options) =>
    backup(like.store, repository, options).then(
      (result) => published.push({ like, ...result }),
      (error) => expect(error).toMatchObject({ code: "FOREIGN_HISTORY" }),
    );
  await attempt(model, { onProgress: atStep("copy", () => attempt(copy)) });

  expect(published.length).toBeGreaterThan(0);
  await verify(repository);
  for (const { like, id, timeline, position } of published) {
    await expectRestore(position, { position, timeline, backup: id }, { like });
    await expectRestore(position - 1, { position: position - 1, timeline }, { like });
  }
});
