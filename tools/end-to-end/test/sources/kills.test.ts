import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { startChild } from "../../harness/child.js";
import { contentsOf, LEVEL_MODULE, level } from "./guide.js";
import { scene } from "./scene.js";

const run = (input, env) =>
  startChild(new URL("halting-job.js", import.meta.url), { module: LEVEL_MODULE, ...input }, env)
    .exited;

test("a restore that is killed leaves nothing at its path, or all", async () => {
  const { path, write, backUp, restoreTo } = await scene();
  await write({ a: "1" });
  await backUp();
  const outcomes = [];
  for (const killAt of ["load", "check", 1, 2]) {
    const name = `new-${killAt}`;
    expect(await run({ repository: path("backups"), path: path(name), killAt })).toBe("SIGKILL");
    outcomes.push((await restoreTo(name, { ifAbsent: true })).outcome);
    expect(await contentsOf(path(name))).toEqual({ a: "1" });
  }
  expect(outcomes).toEqual(["restored", "restored", "restored", "skipped"]);
  // The last was killed before it could note that it was installed, and is the repository's heir all the same.
  await backUp({}, "new-2");
});

test.each([false, true])(
  "a replacement that is killed at any step loses neither database (no exchange: %s)",
  async (noExchange) => {
    const [older, newest] = [{ a: "1" }, { a: "2", unsaved: "3" }];
    const seen = new Set();
    for (let killAt = 1, ended = "SIGKILL"; ended !== 0; killAt++) {
      const { path, write, backUp, restoreTo, restored } = await scene();
      await write(older);
      await backUp();
      await write(newest);
      const options = { replace: true };
      ended = await run({
        repository: path("backups"),
        path: path("data"),
        options,
        killAt,
        noExchange,
      });
      expect([0, "SIGKILL"]).toContain(ended);
      const isThere = (await (await level(path("data"))).inspect()) === "present";
      seen.add(isThere ? (await contentsOf(path("data"))).a : "nothing");

      await restoreTo("data", options);
      expect(await contentsOf(path("data"))).toEqual(older);
      const asides = readdirSync(path()).filter((name) =>
        existsSync(path(name, "data", "CURRENT")),
      );
      expect(
        await Promise.all(asides.map((name) => contentsOf(path(name, "data")))),
      ).toContainEqual(newest);
      await write({ b: "4" });
      await backUp();
      expect(await restored()).toEqual({ ...older, b: "4" });
    }
    expect([...seen]).toEqual(noExchange ? ["2", "nothing", "1"] : ["2", "1"]);
  },
);

test("a drill that is killed leaves no data in the temporary folder", async () => {
  const { path, write, backUp } = await scene();
  await write({ a: "1" });
  await backUp();
  mkdirSync(path("tmp"));
  expect(await run({ repository: path("backups"), killAt: "check" }, { TMPDIR: path("tmp") })).toBe(
    "SIGKILL",
  );
  await expect.poll(() => readdirSync(path("tmp")), { timeout: 60_000 }).toEqual([]);
});
