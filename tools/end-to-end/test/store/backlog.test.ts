import { randomBytes } from "node:crypto";
import { readdirSync, rmSync, statfsSync } from "node:fs";
import { backup, detach, openRepository, protect, status } from "@stillopen/backup";
import { Ledger } from "@stillopen/core";
import { SIZES } from "@stillopen/core/internal";
import { memory, withFaults } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { openStore, storeSource } from "@stillopen/store";
import { describe, expect, onTestFinished, test } from "vitest";
import { gate } from "../../../../packages/store/test/stores.ts";
import { closing, scratch } from "../../harness/scratch.js";
import { PLAIN, recordsOf, World } from "../methods/world.js";
import { logOf } from "./actors.js";
import { canMount, volumeAt } from "./volumes.js";

const MIB = 2 ** 20;

/** Each commit rewrites the same 250 KB, and so logs 500 KB. */
async function churn(world, commits, afterEach = () => {}) {
  for (let done = 0; done < commits; done++) {
    await world.write(
      "set",
      recordsOf(25, () => randomBytes(5000).toString("hex")),
    );
    world.states.splice(2, world.states.length - 3);
    afterEach();
  }
}

async function sessionOf(world) {
  const options = world.location.remote ? PLAIN : {};
  return closing(await storeSource(world.location, options).openSession("watch"));
}

async function expectGapThenRestore(world) {
  const { warnings } = await world.backUp({ incremental: true });
  expect(warnings.join()).toContain("cannot be restored");
  await churn(world, 1);
  await world.expectRestore((await world.backUp({ incremental: true })).position, {});
}

describe.skipIf(!canMount)("on a small volume", () => {
  async function smallWorld(size = "16m") {
    const at = scratch();
    const volume = volumeAt(at("volume"), size);
    const world = await World.open((name) => local(at("volume", name)));
    await churn(world, 1);
    return { at, volume, world };
  }

  test("one backup, and none after it, never costs the app a commit", async () => {
    const { world } = await smallWorld();
    await world.backUp();
    await churn(world, 80);
    await expectGapThenRestore(world);
  });

  test("a backlog within the limit is kept, to the first commit", async () => {
    const { world } = await smallWorld();
    await world.backUp();
    await churn(world, 1);
    const early = { position: world.position, contents: world.contents };
    await churn(world, 9);
    expect((await world.backUp({ incremental: true })).warnings).toEqual([]);
    world.states = [early];
    await world.expectRestore(early.position);
  });

  test("a stalled backup gives way, and fails", async () => {
    const { world } = await smallWorld();
    const [stalled, resumed] = [gate(), gate()];
    const slow = withFaults(world.repositoryAt, async ({ method, name }) => {
      if (method !== "create" || !name.includes("part-")) return;
      stalled.open();
      await resumed.opened;
    });
    const outcome = world.backUp({}, await openRepository(slow, PLAIN)).catch(({ code }) => code);
    await stalled.opened;
    await churn(world, 80);
    resumed.open();
    expect(await outcome).toBe("RETIRED");
    await world.expectRestore((await world.backUp()).position, {});
  });

  test("a hold's copy gives way, and so does a hold that does not end", async () => {
    const { world } = await smallWorld();
    await world.store.hold(() => {}, { copyAt: "tape" });
    await churn(world, 50);
    await expect(world.store.hold(() => churn(world, 50))).rejects.toMatchObject({
      code: "LOCK_LOST",
    });
    await world.expectRestore((await world.backUp()).position, {});
  });

  test("when something else fills the disk, a commit takes the backlog's room", async () => {
    const { world, volume } = await smallWorld();
    await world.backUp();
    await churn(world, 10);
    volume.fill();
    await churn(world, 20);
    await expectGapThenRestore(world);
  });

  const remedies = {
    detach: ({ location, repositoryAt }) => detach(location, repositoryAt.location),
    backup: ({ location, repository }) => backup(location, repository),
    increment: ({ location, repository }) => backup(location, repository, { incremental: true }),
    async protect({ location, repository }) {
      const guard = closing(await protect(location, repository, { maxBacklog: "never" }));
      await guard.sync();
      await guard.close();
    },
  };
  test.each(Object.keys(remedies))(
    "once a backlog with no limit has filled it: %s",
    async (remedy) => {
      const { at, world, volume } = await smallWorld();
      await world.backUp({ maxBacklog: "never" });
      await expect(churn(world, 80)).rejects.toMatchObject({ code: "DISK_FULL" });
      await world.store.close().catch(() => {});
      volume.fill();
      expect(await status(world.location)).toMatchObject({ position: world.position });
      await remedies[remedy](world);
      expect(statfsSync(at("volume")).bavail * 4096).toBeGreaterThan(8 * MIB);
      if (remedy !== "detach") await world.expectRestore(world.position);
      world.store = undefined;
      await world.reopen();
      await churn(world, 3);
      await world.expectRestore((await world.backUp()).position, {});
    },
  );

  test("a disk that is full of other things is backed up, with what is only in the log", async () => {
    const { at, world, volume } = await smallWorld();
    volume.fill();
    await backup(world.location, world.repository);
    await world.expectRestore(world.position, {});
    rmSync(at("volume", "ballast"));
    await churn(world, 1);
    await world.expectRestore((await world.backUp({ incremental: true })).position, {});
  });

  test("a full folder repository is read and emptied, and a failed write leaves nothing", async () => {
    const at = scratch();
    const volume = volumeAt(at("volume"), "1m");
    const { objects } = local(at("volume", "repository"));
    await objects.create("a/1", Buffer.of(1), {});
    await expect(objects.create("b/1", Buffer.alloc(2 * MIB), {})).rejects.toMatchObject({
      code: "DISK_FULL",
    });
    expect(readdirSync(at("volume", "repository"), { recursive: true })).toEqual(["a", "a/1"]);
    volume.fill();
    expect(await objects.create("a/1", Buffer.of(2), {})).toBe("exists");
    expect(await objects.read("a/1", {})).toEqual(Buffer.of(1));
    await objects.delete(["a/1"], {});
    expect(readdirSync(at("volume", "repository"))).toEqual([]);
  });

  test("a read-only mount is named as the cause", async () => {
    const { world, volume } = await smallWorld();
    await world.store.close();
    volume.remount("ro");
    for (const call of [
      () => backup(world.location, world.repository),
      () => openStore(world.location, { readOnly: true }),
    ]) {
      await expect(call()).rejects.toMatchObject({
        code: "ACCESS_DENIED",
        message: expect.stringContaining("read-only mount"),
      });
    }
  });
});

test("a limit of a few megabytes bounds the log on a large disk", async () => {
  const at = scratch();
  const world = await World.open((name) => local(at(name)));
  await churn(world, 1);
  await world.backUp({ maxBacklog: 3 * MIB });
  await world.reopen();
  await churn(world, 40, () => expect(logOf(at("store")).bytes).toBeLessThan(7 * MIB));
  await expectGapThenRestore(world);
});

test("the backlog is what has been logged since the attachment", async () => {
  const at = scratch();
  const world = await World.open((name) => local(at(name)));
  await churn(world, 3);
  const { position } = await world.backUp();
  const session = await sessionOf(world);
  expect((await session.log.kept()).bytesAfter(position)).toBe(0);
  const before = logOf(at("store")).bytes;
  await churn(world, 20);
  expect((await session.log.kept()).bytesAfter(position)).toBe(logOf(at("store")).bytes - before);
  await world.expectRestore((await world.backUp()).position, {});
});

test.each([
  ["the default, which is far off", undefined, {}, false],
  ["a limit that is given", 1000, {}, true],
  ["the default's bytes", undefined, { unboundedBacklogBytes: 1000 }, true],
  ["the default's count of batches", undefined, { unboundedBacklogBatches: 2 }, true],
  ["no limit, if that is given", "never", { unboundedBacklogBytes: 1000 }, false],
])("a bucket keeps to %s", async (_, limit, sizes, isGivenUp) => {
  const standard = { ...SIZES };
  Object.assign(SIZES, sizes);
  onTestFinished(() => void Object.assign(SIZES, standard));
  const world = await World.open(memory);
  await churn(world, 1);
  const { position } = await world.backUp({ maxBacklog: limit });
  await world.reopen();
  await churn(world, 4);
  await world.reopen();
  const session = await sessionOf(world);
  expect([...(await new Ledger(session.state.notes).pins()).values()]).toEqual([position]);
  expect((await session.log.kept()).start > position).toBe(isGivenUp);
  expect(await session.log.mayBePast(position)).toBe(true);
  expect(await session.log.mayBePast(world.position)).toBe(false);
  await world.expectRestore((await world.backUp({ incremental: true })).position, {});
});
