import { backup, fold, openRepository, recover, restore } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { s3 } from "@stillopen/driver-s3";
import { hasMinio, startMinio } from "@stillopen/test-servers";
import { expect, onTestFinished, test, vi } from "vitest";
import { atStep, copyPlace, failure, PLAIN, placesOf, readAt, recordsOf, World } from "./world.js";

test.runIf(hasMinio())("each method works with the store and the repository on MinIO", async () => {
  const server = await startMinio();
  onTestFinished(() => server.stop().finally(() => vi.unstubAllEnvs()));
  for (const entry of Object.entries(server.env)) vi.stubEnv(...entry);
  const place = (name) => s3(server.url(name));
  const world = await World.open(place, place("repository"));
  const { repository } = world;

  await world.write("dropped", recordsOf(3));
  await world.write("set", recordsOf(5));
  const onProgress = atStep("control-record", async () => {
    await world.write(
      "set",
      recordsOf(3, () => undefined),
    );
    await world.drop("dropped");
    await world.reopen();
  });
  await world.expectRestore((await world.backUp({ mode: "snapshot", onProgress })).position, {});

  const copies = [place("whole"), place("data-only")];
  await world.store.hold(async () => {
    await world.write("set", { under: "the hold" });
    await copyPlace(world.location, copies[0]);
    await copyPlace(world.location, copies[1], { withLogs: false });
  });
  expect(await readAt(copies[0])).toEqual(world.contents);

  await world.load("loaded", recordsOf(4));
  const surviving = { ...PLAIN, survivingLogs: world.location };
  await failure(restore(repository, memory(), surviving), "RECOVERY_PENDING");
  const mark = await world.store.mark("good");
  const mistake = await world.write(
    "loaded",
    recordsOf(2, () => "spoiled"),
  );
  world.note(await world.store.undo(mistake), "loaded", recordsOf(4));
  const increment = await world.backUp({ incremental: true });
  expect(increment.parent).toBeDefined();
  await world.expectRestore(increment.position, { backup: (await fold(repository)).id });
  await world.expectRestore(mark.position, { mark: "good" });
  await recover(copies[1], { ...PLAIN, repository, position: mistake });
  expect(await readAt(copies[1])).toEqual(world.at(mistake));

  const other = await World.open(() => placesOf("folder")("other"));
  await other.write("set", recordsOf(2));
  const both = await openRepository(place("both"), PLAIN);
  const results = await backup([world.store, other.store], both);
  await world.expectRestore(results[0].position, { source: "store" }, both);
  await other.expectRestore(results[1].position, { source: "other" }, both);
});
