import { backup, list } from "@stillopen/backup";
import { expect, test, vi } from "vitest";
import { failure, scene } from "./scene.js";

const never = () => new Promise(() => {});
const fail = () => {
  throw new Error("The cache is broken.");
};
const cacheWith = (methods) => ({ name: "cache", writeTieUps() {}, writeBack() {}, ...methods });

test.each([{}, { exclusive: true }])(
  "a write-behind cache beside a store with %o is flushed into the backup",
  async (options) => {
    const { model, repository, expectRestore } = await scene(() => options);
    const requests = [];
    const cache = cacheWith({
      writeTieUps: (request) => void requests.push(request),
      async writeBack(request) {
        requests.push(request);
        await model.write("sessions", { first: "cached" });
        await model.write("sessions", { second: "cached" });
      },
    });
    const { id, recoveryTime } = await backup(model.store, repository, { participants: [cache] });
    const request = { backup: id, recoveryTime: recoveryTime.position };
    expect(requests).toMatchObject([request, request]);
    expect(model.contents.sessions).toEqual({ first: "cached", second: "cached" });
    await expectRestore(model.position);
  },
);

test("a participant's silence or failure fails the backup, and names it", async () => {
  const { model, repository, expectRestore } = await scene();
  const { position } = await backup(model.store, repository);
  for (const step of ["writeTieUps", "writeBack"]) {
    for (const [act, told] of [
      [never, "did not answer"],
      [fail, "is broken"],
    ]) {
      const asked = vi.fn(act);
      const cache = cacheWith({ [step]: asked });
      const options = { participants: [cache], answerTimeoutMs: act === never ? 50 : 86_400_000 };
      const error = await failure(backup(model.store, repository, options), "NO_ANSWER");
      expect(error).toMatchObject({ details: { participant: "cache" } });
      expect(error.message).toContain(told);
      expect(asked.mock.lastCall[0].signal.aborted).toBe(true);
    }
  }
  expect((await list(repository)).backups).toHaveLength(1);
  await expectRestore(position);
});

test("a stand-in does a failed participant's work", async () => {
  const { model, repository, expectRestore } = await scene();
  const standIn = () => model.write("sessions", { saved: "by the stand-in" });
  await backup(model.store, repository, {
    participants: [cacheWith({ writeBack: fail, standIn })],
  });
  expect(model.contents.sessions).toBeDefined();
  await expectRestore(model.position);
});

test("a stand-in that fails is no answer either", async () => {
  const { model, repository, expectRestore } = await scene();
  const participants = [cacheWith({ writeBack: fail, standIn: fail })];
  await failure(backup(model.store, repository, { participants }), "NO_ANSWER");
  await expectRestore((await backup(model.store, repository)).position);
});

test.each(["writeBack", "standIn"])("cancelling ends the wait for a hung %s", async (step) => {
  // An exclusive updater is not asked, so the cache is all that the backup waits for.
  const { model, repository, expectRestore } = await scene(() => ({ exclusive: true }));
  const controller = new AbortController();
  const hang = () => never(controller.abort());
  const participants = [cacheWith({ writeBack: fail, [step]: hang })];
  const options = { participants, signal: controller.signal, answerTimeoutMs: 86_400_000 };
  let outcome: unknown;
  backup(model.store, repository, options).catch((error) => (outcome = error));
  await expect.poll(() => outcome, { timeout: 20_000 }).toMatchObject({ code: "ABORTED" });
  await expectRestore((await backup(model.store, repository)).position);
});

test("what is not a participant, or one in a sharp backup, is refused", async () => {
  const { model, repository, expectRestore } = await scene();
  for (const options of [
    { participants: [{ name: "cache" }] },
    { participants: [cacheWith({})], mode: "sharp" },
  ]) {
    await failure(backup(model.store, repository, options), "INVALID_ARGUMENT");
  }
  await expectRestore((await backup(model.store, repository)).position);
});
