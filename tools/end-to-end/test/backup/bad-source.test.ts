import { readFileSync, writeFileSync } from "node:fs";
import { backup, list, openRepository } from "@stillopen/backup";
import { EVERY_ADDRESS } from "@stillopen/core/internal";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { failure, filesIn, PLAIN, scene } from "./scene.js";

/** A valid LZ4 block of literals alone, after its length. For inputs of 15 bytes or more. */
function literalBlock(bytes) {
  const rest = bytes.length - 15;
  const head = [0, 0, 0, 0, 0xf0, ...Array(Math.floor(rest / 255)).fill(255), rest % 255];
  const block = Buffer.concat([Buffer.from(head), bytes]);
  block.writeUInt32LE(bytes.length);
  return block;
}

test("a wrong byte from the compressor, in any block, fails the backup unpublished", async () => {
  const { path, model, expectRestore } = await scene();
  let callsUntilWrong = Number.POSITIVE_INFINITY;
  const compressor = {
    compress(bytes) {
      const block = literalBlock(bytes);
      if (callsUntilWrong-- === 0) block[block.length - 20] ^= 1;
      return block;
    },
  };
  const repository = await openRepository(local(path("repository")), { ...PLAIN, compressor });
  await backup(model.store, repository);
  for (let wrong = 0; ; wrong++) {
    await model.write("notes", { long: `${wrong} `.repeat(500) });
    callsUntilWrong = wrong;
    const outcome = await backup(model.store, repository).catch((error) => error);
    if (callsUntilWrong >= 0) {
      // A part, a log object and the manifest, at least.
      expect(wrong).toBeGreaterThanOrEqual(3);
      await expectRestore(outcome.position);
      break;
    }
    expect(outcome).toMatchObject({
      code: "DAMAGED",
      message: expect.stringMatching(/compressor/),
    });
    expect((await list(repository)).backups).toHaveLength(1);
  }
});

function flipOnDisk({ path }) {
  for (const name of filesIn(path("store", "data"))) {
    const bytes = readFileSync(path("store", "data", name), "latin1");
    if (!bytes.includes("precious")) continue;
    writeFileSync(path("store", "data", name), bytes.replaceAll("precious", "preciouz"), "latin1");
  }
}

/** Changes the last record through the driver, so that its own checksums hold. */
const behindTheLog =
  (change) =>
  async ({ model }) => {
    const storage = await model.location.openStorage();
    const snapshot = await storage.snapshot();
    const { revision, watermark, note } = snapshot;
    const page = await snapshot.scan({ ...EVERY_ADDRESS, maxRecords: 99, maxBytes: 2 ** 20 });
    snapshot.release();
    const writes = [change(page.records.at(-1))];
    expect(await storage.apply({ revision, watermark, note, clear: [], writes })).toBe(true);
    await storage.close();
  };

const CORRUPTIONS = {
  "a byte flipped on disk": flipOnDisk,
  "a changed record": behindTheLog(({ key, value }) => ({ key, value: value.toReversed() })),
  "a lost record": behindTheLog(({ key }) => ({ key, value: undefined })),
  "an extra record": behindTheLog(({ key, value }) => ({ key: Buffer.from([...key, 1]), value })),
};

test.each(Object.keys(CORRUPTIONS))(
  "%s fails the backup, which names the data set",
  async (kind) => {
    const made = await scene();
    const { model, repository, expectRestore } = made;
    await backup(model.store, repository);
    await model.write("jewels", { ruby: "a precious stone" });
    await model.store.close();
    await CORRUPTIONS[kind](made);

    for (const mode of ["sharp", "fuzzy"]) {
      const { message } = await failure(backup(model.location, repository, { mode }), "DAMAGED");
      expect(message).toContain('"jewels"');
    }
    expect((await list(repository)).backups).toHaveLength(1);
    // The fuzzy backup's request is a commit too.
    await expectRestore(model.position + 1, { survivingLogs: model.location });
  },
);
