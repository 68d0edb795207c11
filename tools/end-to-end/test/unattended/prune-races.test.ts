import { backup, compact, fold, list, prune, restore, verify } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { expect, test } from "vitest";
import { gate } from "../cloud/bucket.ts";
import { edgesOf, pastTimes } from "./past-times.js";
import { atStep, expectRestore, failure, ifLong, OUTAGE, PLAIN } from "./world.js";

/** Opens a handle that runs `other` to its end just before its request number `at`. */
async function interrupted(place, at, other) {
  const race = { outcome: undefined };
  let left = Number.POSITIVE_INFINITY;
  const repository = await place.open(async () => {
    if (left-- === 0) race.outcome = other().then(() => true);
    if (left < 0) await race.outcome;
  });
  left = at;
  return Object.assign(race, { repository });
}

const orPruned = (call) =>
  call.catch((error) => void expect(error.code, error.stack).toMatch(/RETIRED/));
const pruneHard = (repository) => prune(repository, { keepLast: 1 });

test.each([
  ["a compaction", compact, pruneHard, 2],
  ["a compaction, by another", compact, compact, 2],
  ["a prune, by a compaction", pruneHard, compact, 4],
  ["a prune, by another", (repository) => prune(repository, { keepLast: 2 }), pruneHard, 4],
  ["a verification", verify, pruneHard, 4],
])("%s can be overtaken at any request", async (_, slow, quick, stride) => {
  const past = await pastTimes();
  await past.take("full", "ship", "increment", "ship", "full", "ship", "full", "ship");
  for (let at = 0; ; at += ifLong(stride, stride * 3 + 1)) {
    const place = await past.place.clone();
    const race = await interrupted(place, at, () => quick(place.repository));
    await slow(race.repository);
    if (!(await race.outcome)) return expect(at).toBeGreaterThan(20);
    await verify(place.repository);
    const points = await past.expectListed(place.repository, edgesOf);
    expect(points.at(-1).position).toBe(past.model.position);
  }
});

test("a restore beside a prune and a compaction is right, or says that it was pruned", async () => {
  const past = await pastTimes();
  await past.take("full", "increment", "ship");
  const old = past.model.position;
  await past.take("full", "ship");
  for (const position of [old, past.model.position]) {
    for (let at = 0, race = { outcome: true }; await race.outcome; at += ifLong(1, 3)) {
      const place = await past.place.clone();
      race = await interrupted(place, at, () =>
        pruneHard(place.repository).then(() => compact(place.repository)),
      );
      const restored = expectRestore(race.repository, past.model, { position });
      if (position !== old) await restored;
      else
        await restored.catch((error) =>
          expect(error.code, error.stack).toMatch(/RETIRED|OUT_OF_RANGE/),
        );
    }
  }
});

test("a restore says so if the backup that was to supply an unlogged load is pruned", async () => {
  const past = await pastTimes();
  const [{ id: base }] = await past.take("full", "load");
  const { id: supplier, position } = (await list(past.repository)).backups.at(-1);
  const wish = { ...PLAIN, backup: base, position };
  await expectRestore(past.repository, past.model, wish);
  const its = (await past.place.names()).filter((name) => name.includes(supplier));
  const onProgress = atStep("load", () => past.place.remove(...its));
  await failure(restore(past.repository, memory(), { ...wish, onProgress }), "RETIRED");
});

test("a start-up restore that a backup and a prune overtake never finds the repository empty", async () => {
  const past = await pastTimes();
  await past.take("full");
  const renew = () => past.take("full").then(() => pruneHard(past.repository));
  let restores = 0;
  for (let at = 0; at < 10; at++) {
    const { repository } = await interrupted(past.place, at, renew);
    const target = memory();
    const result = await orPruned(restore(repository, target, { ...PLAIN, ifBackedUp: true }));
    if (!result) continue;
    expect(result.outcome).toBe("restored");
    await past.model.expectAt(target, result.position, PLAIN);
    restores++;
  }
  expect(restores).toBeGreaterThan(0);
});

test.each([
  ["a full backup", (store, repository) => backup(store, repository)],
  ["an increment", (store, repository) => backup(store, repository, { incremental: true })],
  ["a fold", (_, repository) => fold(repository)],
])("%s that a newer backup and a prune overtake is right, or fails", async (_, slow) => {
  const past = await pastTimes();
  const { place, repository, model } = past;
  await past.take("full");
  for (let at = 0, race = { outcome: true }; await race.outcome; at += ifLong(3, 11)) {
    await past.take("increment");
    race = await interrupted(place, at, () => past.take("full").then(() => pruneHard(repository)));
    const result = await orPruned(slow(model.store, race.repository));
    await verify(repository);
    await past.expectListed(repository, edgesOf);
    if (result && (await list(repository)).backups.some(({ id }) => id === result.id))
      await expectRestore(repository, model, { backup: result.id });
  }
});

test("an increment that began while a prune was choosing keeps its chain", async () => {
  const past = await pastTimes();
  const { place, repository, model } = past;
  await past.take("full");
  const [declaring, copying, proposing] = ["/control", "/contents", "removals/proposed-"].map(
    (part) => {
      const held = gate("create", "");
      return { ...held, rule: (call) => (call.name.includes(part) ? held.rule(call) : undefined) };
    },
  );
  const slow = await place.open((call) => declaring.rule(call) ?? copying.rule(call));
  const increment = backup(model.store, slow, { incremental: true });
  await declaring.reached;
  await past.take("full");
  const pruned = pruneHard(await place.open(proposing.rule));
  await proposing.reached;
  declaring.release();
  await copying.reached;
  proposing.release();
  await pruned;
  copying.release();
  await expectRestore(repository, model, { backup: (await increment).id });
});

test("a backup that one prune takes for dead does not make another drop the rest", async () => {
  const past = await pastTimes();
  const { place, repository, model } = past;
  await past.take("full");
  const [publishing, abandoning] = [gate("create", "backups/"), gate("create", "removals/final-")];
  const late = backup(model.store, await place.open(publishing.rule), {
    onProgress: atStep("control-record", () => model.advance(1)),
  });
  await publishing.reached;
  past.skip(1000);
  const first = prune(await place.open(abandoning.rule), { keepLast: 1, abandonedAfter: 1 });
  await abandoning.reached;
  publishing.release();
  await failure(late, "RETIRED");
  await pruneHard(repository);
  abandoning.release();
  await first;
  await expectRestore(repository, model);
});

test("a prune of first backups that raced leaves no hole, wherever it stops", async () => {
  const past = await pastTimes();
  const { model, repository } = past;
  const overtake = atStep("check", async () => {
    await model.advance();
    await backup(model.store, repository);
  });
  await backup(model.store, repository, { onProgress: overtake });
  await past.take("full");
  for (let at = 0, done = false; !done; at++) {
    const place = await past.place.clone();
    let left = at;
    const dying = await place.open(({ method }) =>
      (method === "create" || method === "delete") && left-- <= 0 ? OUTAGE : undefined,
    );
    done = await pruneHard(dying).then(
      () => true,
      () => false,
    );
    await past.expectListed(place.repository, edgesOf);
  }
});
