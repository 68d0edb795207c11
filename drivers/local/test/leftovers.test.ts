import { existsSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { local } from "../dist/index.js";

const BYTES = Buffer.from("bytes");
const everythingIn = (folder) => readdirSync(folder, { recursive: true }).sort();

test("a delete takes the folders that it empties, but never the location", async () => {
  const at = scratch();
  const { objects } = local(at());
  for (const name of ["copies/a/1", "copies/a/2", "copies/b/1"])
    await objects.create(name, BYTES, {});
  await objects.delete(["copies/a/1", "copies/a/2"], {});
  expect(everythingIn(at())).toEqual(["copies", "copies/b", "copies/b/1"]);
  await objects.delete(["copies/b/1"], {});
  expect(everythingIn(at())).toEqual([]);
});

test("a delete takes a killed writer's draft, and leaves a live one and the user's files", async () => {
  const at = scratch();
  const { objects } = local(at());
  await objects.create("log/1", BYTES, {});
  const [dead, live] = [0, 1].map(() => `.draft-${crypto.randomUUID()}`);
  for (const name of [dead, live, ".draft-of-mine"]) writeFileSync(at("log", name), BYTES);
  for (const name of [dead, ".draft-of-mine"]) utimesSync(at("log", name), 0, 0);
  await objects.delete(["log/1"], {});
  expect(everythingIn(at("log"))).toEqual([live, ".draft-of-mine"]);
});

test("writers whose deletes keep emptying one folder lose no create", async () => {
  const at = scratch();
  const churn = async (name) => {
    const { objects } = local(at());
    for (let round = 0; round < 100; round++) {
      expect(await objects.create(name, BYTES, {})).toBe("created");
      expect(await objects.read(name, {})).toEqual(BYTES);
      await objects.delete([name], {});
    }
  };
  await Promise.all(["a/b/1", "a/b/2", "a/c/3"].map(churn));
  expect(everythingIn(at())).toEqual([]);
});

test("a dead draft that a listing has seen goes with the next write, wherever that is", async () => {
  const at = scratch();
  const { objects } = local(at());
  const dead = at("copies", `.draft-${crypto.randomUUID()}`);
  mkdirSync(at("copies"));
  writeFileSync(dead, BYTES);
  utimesSync(dead, 0, 0);
  for await (const _ of objects.list("", {}));
  expect(existsSync(dead)).toBe(true);
  await objects.create("log/1", BYTES, {});
  expect(existsSync(dead)).toBe(false);
});
