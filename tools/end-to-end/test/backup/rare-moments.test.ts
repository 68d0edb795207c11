import { backup, openRepository, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect, test } from "vitest";
import { Timeline } from "../../../../packages/backup/modules/repository/timeline.js";
import { scratch } from "../../harness/scratch.js";

// Faults that the simulation needs thousands of seeds to meet.

/** A handle on this sees no backup's lease, as if each had lapsed. */
function blindToBackups(driver) {
  const openCoordinator = async () => {
    const coordinator = await driver.openCoordinator();
    const holders = coordinator.holders.bind(coordinator);
    coordinator.holders = async () => (await holders()).filter(({ name }) => !/^backup/.test(name));
    return coordinator;
  };
  return { ...driver, openCoordinator };
}

test("a snapshot whose lease lapsed does not take a dropped data set for damage", async () => {
  const path = scratch();
  const store = await openStore(blindToBackups(local(path("store"))));
  await (await store.dataSet("dropped")).put(1, "lost");
  await (await store.dataSet("kept")).put(1, "kept");
  const repository = await openRepository(local(path("repository")), { encryption: false });
  const options = { mode: "snapshot" };
  const onProgress = async ({ step }) => {
    if (step !== "control-record") return;
    await store.dropDataSet("dropped");
    await store.close();
  };
  await expect(
    backup(local(path("store")), repository, { ...options, onProgress }),
  ).rejects.toMatchObject({ code: "RETIRED", message: expect.stringContaining("dropped") });

  await backup(local(path("store")), repository, options);
  const { dataSets } = await restore(repository, local(path("restored")));
  expect(dataSets).toEqual([{ name: "kept", count: 1 }]);
});

test("a log object that reaches into a cut adds nothing to the listed ranges", () => {
  const at = (position) => ({ position, time: position, stamp: "" });
  const backups = [
    { recoveryTime: at(6), end: at(8), endedAt: 8 },
    { recoveryTime: at(10), end: at(10), endedAt: 10 },
  ];
  const log = [{ first: 7, end: at(9) }];
  const timeline = new Timeline("id", backups, { log, cuts: [{ first: 9, last: 10 }] });
  const ends = (ranges) => ranges.map(({ to }) => to.position);
  expect(ends(timeline.promisedRanges())).toEqual([8, 10]);
  expect(ends(timeline.presentRanges())).toEqual([8, 10]);
});
