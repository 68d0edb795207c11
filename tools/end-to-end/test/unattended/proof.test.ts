import { backup, changePassphrase, openRepository, status, verify } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { expect, test } from "vitest";
import { PASSPHRASE } from "../../harness/locations.js";
import { pastTimes } from "./past-times.js";
import { DENIED, expectRestore, failure, guarding, vault, world } from "./world.js";

test("a drill restores the latest point through a chain, a load and shipped log", async () => {
  const past = await pastTimes();
  await past.take("full", "timeline", "load", "increment", "ship");
  const { drills } = await verify(past.repository, { drill: true });
  const { position, contents, store } = past.model;
  const dataSets = Object.entries(contents).map(([name, records]) => ({
    name,
    count: Object.keys(records).length,
  }));
  expect(drills).toMatchObject([{ position, timeline: store.timeline, dataSets }]);
});

test("a drill catches shipped log that is whole, yet not what was committed", async () => {
  const { model, repository } = await world();
  await backup(model.store, repository);
  // A source that misreads its own log.
  const misreading = {
    location: model.store.location,
    async openSession(purpose) {
      const session = await model.store.openSession(purpose);
      const log = session.log.read;
      session.log.read = async function* (after, through) {
        for await (const batch of log(after, through)) {
          for (const change of batch.commits.flatMap(({ changes }) => changes))
            change.after = Buffer.of(1);
          yield batch;
        }
      };
      return session;
    },
  };
  await model.advance();
  await (await guarding(misreading, repository)).close();
  await verify(repository);
  expect((await failure(verify(repository, { drill: true }), "DAMAGED")).message).toContain(
    '"notes"',
  );
});

test("protect's drill finds a damaged part, and passes again after a full backup", async () => {
  const { model, repository, place } = await world();
  const { id } = await backup(model.store, repository);
  place.rule = ({ method, name }) =>
    method === "read" && name === `copies/${id}/part-0` ? { kind: "flip-byte" } : undefined;
  const guard = await guarding(model.store, repository, { drillEvery: 1 });
  expect((await guard.next("problem", { task: "drill" })).error.code).toBe("DAMAGED");
  await guard.close();
  expect(await status(model.store)).toMatchObject({
    healthy: false,
    repositories: [{ lastDrill: { passed: false } }],
  });
  await backup(model.store, repository);
  await (await guarding(model.store, repository)).next("drill");
  expect((await status(model.store)).healthy).toBe(true);
});

test("a new passphrase rewrites no data, and fails while the old one works", async () => {
  const { model } = await world();
  const place = await vault(memory(), { passphrase: PASSPHRASE });
  const guard = await guarding(model.store, await place.open());
  await guard.ready;
  const data = async () =>
    (await place.names()).filter((name) => !/^(keys|heartbeats)\//.test(name));
  const before = await data();
  const keys = await place.names("keys/");
  place.rule = ({ method }) => (method === "delete" ? DENIED : undefined);
  await failure(changePassphrase(place.repository, "new"), "ACCESS_DENIED");
  expect(await place.names("keys/")).toEqual(keys);
  place.rule = ({ method, name }) =>
    method === "delete" && keys.includes(name) ? DENIED : undefined;
  const { message } = await failure(changePassphrase(place.repository, "new"), "ACCESS_DENIED");
  expect(message).toContain("The old passphrase still opens");
  place.rule = undefined;
  await changePassphrase(place.repository, "new");
  expect(await data()).toEqual(before);
  expect(await place.names("keys/")).toHaveLength(1);
  await failure(place.open(), "WRONG_PASSPHRASE");

  await model.advance().then(() => guard.close());
  await expectRestore(await openRepository(place.driver, { passphrase: "new" }), model);
});

test("an unencrypted repository has no passphrase to change", async () => {
  const { model, repository } = await world();
  await backup(model.store, repository);
  await failure(changePassphrase(repository, "new"), "NOT_ENCRYPTED");
  await failure(changePassphrase(repository, ""), "INVALID_ARGUMENT");
});
