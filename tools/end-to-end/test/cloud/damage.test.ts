import { backup, openRepository, restore } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { expect, test } from "vitest";
import { batchAt, bucket, fails, fakeTime, PLAIN } from "./bucket.ts";

/** Batches 2 to 5, from an updater that is killed before any write-back. */
async function killedAfterFour({ open }) {
  const writer = await open();
  for (let count = 0; count < 4; count++) await writer.increment();
  writer.kill();
}

const lostAfter = (lastGoodPosition) => ({ code: "DAMAGED", details: { lastGoodPosition } });

test("a batch that is deleted from the middle is damage, and its number is not used again", async () => {
  fakeTime();
  const place = bucket();
  await killedAfterFour(place);
  await place.remove(batchAt(3));
  await expect(place.open()).rejects.toMatchObject(lostAfter(2));
  expect(await place.names(batchAt(3))).toEqual([]);
});

test("a handle that slept does not take such a hole for the end either", async () => {
  const pass = fakeTime();
  const place = bucket();
  const sleeper = await place.open();
  await pass(8000);
  await killedAfterFour(place);
  await place.remove(batchAt(2));
  await pass(11_000);
  await expect(sleeper.increment()).rejects.toMatchObject(lostAfter(1));
});

test("a batch that is replaced by another is damage", async () => {
  fakeTime();
  const place = bucket();
  await killedAfterFour(place);
  const { objects } = place.driver;
  await place.remove(batchAt(5));
  await objects.create(batchAt(5), await objects.read(batchAt(4), {}), {});
  await fails(place.open(), "DAMAGED");
});

test("a last batch that is deleted after a write-back is damage to a restore from the logs", async () => {
  const { driver, moveOn, remove } = bucket();
  await moveOn(1);
  const repository = await openRepository(memory(), { encryption: false });
  const { position } = await backup(driver, repository, PLAIN);
  await moveOn(3);
  const restoring = () => restore(repository, memory(), { ...PLAIN, survivingLogs: driver });
  expect(await restoring()).toMatchObject({ position: position + 3 });
  await remove(batchAt(position + 3));
  await expect(restoring()).rejects.toMatchObject(lostAfter(position + 2));
});

test("a lost map, with the log that it covered retired, is damage and not an older store", async () => {
  const { open, moveOn, names, remove } = bucket();
  await moveOn(2);
  await moveOn(2);
  await remove((await names("data/maps/")).at(-1));
  await fails(open(), "DAMAGED");
});

test("a read that fails is never the end of the log", async () => {
  const { open } = bucket();
  const [writer, reader] = [await open(), await open({ readOnly: true })];
  await writer.increment();
  reader.rule = ({ method }) => (method === "read" ? { kind: "fail", error: "final" } : undefined);
  await fails(reader.set.get("count"), "STORAGE_FAILED");
  reader.rule = undefined;
  expect(await reader.set.get("count")).toBe(1);
});
