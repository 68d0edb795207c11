import { prune, verify } from "@stillopen/backup";
import { memory, withFaults } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { scratch } from "../../harness/scratch.js";
import { namesIn } from "../cloud/bucket.ts";
import { startHalted } from "./jobs.js";
import { failure, KINDS, keyOf, placesOf, recordsOf, World } from "./world.js";

/** Two and a half parts of a copy, in reads of two records each. */
const RECORDS = recordsOf(20, (index) => `${index % 10}`.repeat(2 ** 19));
const partsOf = (world, { id }) => namesIn(world.repositoryAt, `copies/${id}/part-`);

/** Changes on both sides of where the copy stopped. */
async function change(world) {
  await world.write("set", { [keyOf(1)]: undefined, [keyOf(2)]: "kept part", [keyOf(19)]: "rest" });
  await world.load("loaded", recordsOf(2));
  await world.reopen();
}

async function interrupted(kind) {
  let failing = true;
  const repositoryAt = withFaults(memory(), ({ method, name }) =>
    failing && method === "create" && name.endsWith("part-2")
      ? { kind: "fail", error: "final" }
      : undefined,
  );
  const world = await World.open(placesOf(kind), repositoryAt);
  await world.write("small", { a: 1 });
  await world.backUp();
  await world.load("set", RECORDS);
  await failure(world.backUp(), "STORAGE_FAILED");
  failing = false;
  await change(world);
  return world;
}

test.each(KINDS)("a failed backup of a store in %s keeps its parts for the next", async (kind) => {
  const world = await interrupted(kind);
  const resumed = await world.backUp();
  expect(resumed.keptBytes).toBeGreaterThan(0);
  expect(await partsOf(world, resumed)).toHaveLength(2);
  await prune(world.repository, { keepLast: 1 });
  await verify(world.repository);
  await world.expectRestore(resumed.position, {});

  await world.write("set", { [keyOf(3)]: undefined });
  const increment = await world.backUp({ incremental: true });
  expect(increment).toMatchObject({ parent: resumed.id, keptBytes: 0 });
  await world.expectRestore(increment.position, {});
});

test("parts are kept only as far as they are whole", async () => {
  const world = await interrupted("memory");
  const [second] = (await namesIn(world.repositoryAt)).filter((name) => name.endsWith("part-1"));
  await world.lose(second);
  const resumed = await world.backUp();
  expect(await partsOf(world, resumed)).toHaveLength(3);
  expect(resumed.keptBytes).toBeGreaterThan(0);
  await world.expectRestore(resumed.position, {});
  expect((await world.backUp()).keptBytes).toBe(0);
});

test("a first backup that is killed keeps its parts too", async () => {
  const path = scratch();
  const world = await World.open(placesOf("folder"), local(path("repository")));
  await world.load("set", RECORDS);
  const job = await startHalted({
    job: "backup",
    store: world.location.location,
    repository: path("repository"),
    halts: ["check"],
  });
  await job.kill();
  await change(world);
  const resumed = await world.backUp();
  expect(resumed.keptBytes).toBeGreaterThan(0);
  await world.expectRestore(resumed.position, {});
});
