import { undo, verify } from "@stillopen/backup";
import { SIZES } from "@stillopen/core/internal";
import { expect, onTestFinished, test } from "vitest";
import { KINDS, keyOf, placesOf, readAll, recordsOf, World } from "./world.js";

test.each(KINDS)(
  "a clear in pieces is one commit that is watched, archived, restored and undone (%s)",
  async (kind) => {
    const { pieceBytes } = SIZES;
    SIZES.pieceBytes = 5000;
    onTestFinished(() => void Object.assign(SIZES, { pieceBytes }));
    const world = await World.open(placesOf(kind));
    const records = recordsOf(1000);
    await world.write("set", records);
    const { position: before } = await world.backUp();
    const watch = world.store.watch();

    const set = await world.store.dataSet("set");
    const cleared = await set.clear({ start: keyOf(10) });
    const position = world.note(cleared, "set", recordsOf(10));
    const { value: watched } = await watch.next();
    await watch.return();
    expect(watched.position).toBe(position);
    expect(Object.fromEntries(watched.changes.map(({ key, before }) => [key, before]))).toEqual(
      Object.fromEntries(Object.entries(records).slice(10)),
    );

    await world.expectRestore((await world.backUp({ incremental: true })).position, {});
    for (const point of [before, position]) await world.expectRestore(point);
    await world.wearOutLog();
    await world.backUp({ incremental: true });
    await world.wearOutLog();
    world.note(await undo(world.store, position, { repository: world.repository }), "set", records);
    expect(await readAll(world.store)).toEqual(world.contents);
    await world.expectRestore((await world.backUp({ incremental: true })).position, {});
    await expect(verify(world.repository)).resolves.toMatchObject({ backups: 4 });
  },
);

test("a clear of more than a transaction can hold is undone", async () => {
  const world = await World.open(placesOf("folder"));
  const set = await world.store.dataSet("large");
  for (let key = 0; key < 70; key++) await set.put(key, Buffer.alloc(2 ** 20, key));
  const { position, count } = await set.clear();
  expect([count, await set.count(), await set.get(3)]).toEqual([70, 0, undefined]);
  await world.store.undo(position);
  await world.reopen();
  let key = 0;
  for await (const { value } of (await world.store.dataSet("large")).scan())
    expect(value.equals(Buffer.alloc(2 ** 20, key++))).toBe(true);
  expect(key).toBe(70);
});
