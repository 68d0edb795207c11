import { backup, list, prune, restore } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { expect, test } from "vitest";
import { writeRemoval } from "../../../../packages/backup/modules/repository/removals.js";
import { failure, PLAIN, skippingClock, world } from "./world.js";

const DAY_MS = 86_400_000;

async function expectAtTime(repository, model, at, position) {
  const target = memory();
  expect(await restore(repository, target, { ...PLAIN, at })).toMatchObject({ position });
  await model.expectAt(target, position, PLAIN);
}

/** Three backups, of which a prune takes the second, and so leaves two ranges. */
async function pruneTheMiddle({ model, repository }, skip) {
  await model.advance();
  skip(DAY_MS);
  await backup(model.store, repository);
  const commit = await model.advance();
  const last = await backup(model.store, repository);
  await prune(repository, { keepDaily: 2 });
  const { ranges } = (await list(repository)).timelines[0];
  expect(ranges).toHaveLength(2);
  return { commit, last, ranges };
}

test("a backup whose clock jumped does not vouch for times that later commits have", async () => {
  const skip = skippingClock();
  const made = await world();
  const { model, repository } = made;
  const jumps = { "control-record": 3 * DAY_MS, check: -3 * DAY_MS };
  await backup(model.store, repository, { onProgress: ({ step }) => void skip(jumps[step] ?? 0) });
  const { last, ranges } = await pruneTheMiddle(made, skip);
  await expectAtTime(repository, model, ranges[1].to.time, last.position);
  const at = Date.now() + DAY_MS;
  await failure(restore(repository, memory(), { ...PLAIN, at }), "OUT_OF_RANGE");
});

test("a time gives no later commit where a prune has cut the log within an object", async () => {
  const skip = skippingClock();
  const { model, repository } = await world();
  const first = await backup(model.store, repository);
  skip(1000);
  const { position } = await model.advance(2);
  await model.advance(2);
  await backup(model.store, repository);
  const { id: timeline } = (await list(repository)).timelines[0];
  const cut = { of: "log", timeline, first: position + 1, last: position + 2 };
  await writeRemoval((await repository.require()).vault, cut);

  const [{ from, to }] = (await list(repository)).timelines[0].ranges;
  expect([from.position, to.position]).toEqual([first.position, position]);
  await expectAtTime(repository, model, from.time, first.position);
});
