import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { openRepository, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { expect, test } from "vitest";
import { scratch } from "../../harness/scratch.js";
import { PLAIN } from "../frozen/record.js";
import { bucketOf } from "../frozen/thaw.js";
import { editedJson, isJson } from "./forgery.js";
import { placesIn } from "./mutations.js";
import { specimen, unlessRefused } from "./property.js";
import { blocksOf } from "./sealing.js";

/** From any folder in the target this leads out of it, and stays in the test's own folder. */
const WAY_OUT = "../../../../escaped";
const DEEP = ["a", "b", "c", "d", "e"];

/** For each field that holds text, the repository with that field leading out, wherever it occurs. */
function* leadingOut(files) {
  const names = [...files.keys()].filter((name) => isJson(blocksOf(files.get(name))[0]));
  const textsIn = (json) =>
    placesIn(json).filter(([holder, key]) => typeof holder[key] === "string");
  const fields = names.flatMap((name) => textsIn(JSON.parse(blocksOf(files.get(name))[0])));
  for (const field of new Set(fields.map(([, key]) => key))) {
    const edit = (json) => {
      for (const [holder, key] of textsIn(json))
        if (key === field && !("indexOffset" in holder && key === "name")) holder[key] = WAY_OUT;
    };
    yield new Map([...files, ...names.map((name) => [name, editedJson(files, name, edit)])]);
  }
}

test.each([
  ["repository", (folder) => local(folder), PLAIN],
  ["sqlite-repository", (folder) => sqlite(`${folder}/app.db`), {}],
])("no text in a %s leads a restore out of its target", async (name, targetAt, options) => {
  const path = scratch();
  mkdirSync(path(...DEEP), { recursive: true });
  const before = readdirSync(path(), { recursive: true });
  let restores = 0;
  for (const files of leadingOut(specimen(name).files)) {
    const opening = async () => openRepository(await bucketOf(files), PLAIN);
    const target = await targetAt(path(...DEEP, "target"));
    if (await unlessRefused(async () => restore(await opening(), target, options))) restores++;
    rmSync(path(...DEEP, "target"), { recursive: true, force: true });
    expect(readdirSync(path(), { recursive: true })).toEqual(before);
  }
  // Names of data sets and sources may be any text, so some of these go all the way.
  expect(restores).toBeGreaterThan(0);
});

test("a part's name does not lead a read out of the repository", async () => {
  const path = scratch();
  const { files } = specimen("repository");
  writeFileSync(path("outside"), "not ours");
  const driver = local(path("repository"));
  const lead = (json) => {
    for (const part of json.runs.flat()) part.name = "../outside";
  };
  for (const [name, bytes] of files)
    await driver.objects.create(
      name,
      name.endsWith("contents") ? editedJson(files, name, lead) : bytes,
      {},
    );
  await expect(
    restore(await openRepository(driver, PLAIN), local(path("target"))),
  ).rejects.toMatchObject({
    code: "DAMAGED",
    message: expect.stringMatching(/contents is malformed/),
  });
});
