import { backup, list } from "@stillopen/backup";
import { storeSource } from "@stillopen/store";
import { expect, test } from "vitest";
import { failure, scene } from "../backup/scene.js";

test("an increment that is cancelled stops reading the log, and the next has its changes", async () => {
  const { model, repository, expectRestore } = await scene();
  const full = await backup(model.store, repository);
  const { position } = await model.advance(20);

  const cancel = new AbortController();
  let batches = 0;
  const source = storeSource(model.location, {});
  const cancelling = {
    location: source.location,
    async openSession(purpose) {
      const session = await source.openSession(purpose);
      const log = session.log.read;
      session.log.read = async function* (...range) {
        for await (const batch of log(...range)) {
          if (++batches === 2) cancel.abort();
          yield batch;
        }
      };
      return session;
    },
  };
  const options = { incremental: true, signal: cancel.signal };
  await failure(backup(cancelling, repository, options), "ABORTED");
  expect(batches).toBe(2);
  expect((await list(repository)).backups).toHaveLength(1);

  const next = await backup(model.store, repository, { incremental: true });
  expect(next).toMatchObject({ parent: full.id });
  expect(next.position).toBeGreaterThanOrEqual(position);
  await expectRestore(next.position, { backup: next.id });
});
