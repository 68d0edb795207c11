import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { backup, restore } from "@stillopen/backup";
import { expect, test } from "vitest";
import { scene } from "../backup/scene.js";

test("a user's own swap folder in a store is not taken for a replacement under way", async () => {
  const { model, repository, path } = await scene();
  const { position } = await backup(model.store, repository);
  mkdirSync(path("store", "swap"));
  writeFileSync(path("store", "swap", "file"), "The user's.");
  await model.reopen();
  await model.advance();
  await model.store.close();

  await restore(repository, model.location, { position, replace: true });
  await model.expectAt(model.location, position);
  expect(readFileSync(path("store", "swap", "file"), "utf8")).toBe("The user's.");
});
