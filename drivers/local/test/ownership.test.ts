import {
  chmodSync,
  chownSync,
  closeSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { local } from "../dist/index.js";
import { makeFolderSync, openOrCreate } from "../dist/internal.js";

const ownerOf = (path) => `${lstatSync(path).uid}:${lstatSync(path).gid}`;
const ownersIn = (folder) => [
  ...new Set(readdirSync(folder, { recursive: true }).map((name) => ownerOf(join(folder, name)))),
];

describe.skipIf(process.geteuid?.() !== 0)("run as root", () => {
  test("everything that the driver makes goes to the owner of the folder that it is in", async () => {
    const at = scratch();
    chownSync(at(), 1234, 4321);
    const driver = local(at("missing", "parents"));
    await driver.objects.create("a/b/c", Buffer.of(1), {});
    await driver.move("a/b/c", "d/e");
    const [storage, sink, coordinator] = await Promise.all([
      driver.openStorage(),
      driver.openLogSink(),
      driver.openCoordinator(),
    ]);
    await storage.apply({ revision: 0, watermark: 1, note: Buffer.of(1), clear: [], writes: [] });
    await sink.create(1, "start");
    await coordinator.acquire("lease", "");
    await coordinator.post("hint", "");
    await Promise.all([storage.close(), sink.close(), coordinator.close()]);
    expect(ownersIn(at())).toEqual(["1234:4321"]);
  });

  test("a folder can be owned like another file, and a link's target keeps its owner", () => {
    const at = scratch();
    for (const name of ["app.db", "roots"]) writeFileSync(at(name), "");
    chownSync(at("app.db"), 1234, 4321);
    makeFolderSync(at("state"), at("app.db"));
    symlinkSync(at("roots"), at("state", "link"));
    for (const name of ["lock", "link"]) closeSync(openOrCreate(at("state", name)));
    expect(["state", "state/lock", "roots"].map((name) => ownerOf(at(name)))).toEqual([
      "1234:4321",
      "1234:4321",
      "0:0",
    ]);
  });

  test.each([
    [0o777, "1234:4321"],
    [0o1777, "0:0"],
  ])("in root's folder of mode %i, beside the app's store, a file is %s's", async (mode, owner) => {
    const at = scratch();
    mkdirSync(at("volume"));
    chmodSync(at("volume"), mode);
    writeFileSync(at("volume", "store"), "");
    chownSync(at("volume", "store"), 1234, 4321);
    await local(at("volume")).objects.create("holds/a", Buffer.of(1), {});
    expect(ownersIn(at("volume", "holds"))).toEqual([owner]);
  });
});
