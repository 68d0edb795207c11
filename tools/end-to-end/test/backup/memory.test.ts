import { randomBytes } from "node:crypto";
import { backup } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect, test } from "vitest";
import { startChild } from "../../harness/child.js";
import { closing } from "../../harness/scratch.js";
import { scene } from "./scene.js";

const MIB = 2 ** 20;
const [COMMITS, RECORDS_A_COMMIT, RECORD_BYTES] = [64, 32, 64 * 1024];

test("no step of a backup or a restore holds on to the data", async () => {
  const { path, model, repository } = await scene();
  const first = await backup(model.store, repository);
  const noise = randomBytes(MIB);
  const valueAt = (key) => noise.subarray(key, key + RECORD_BYTES);
  const blobs = await model.store.dataSet("blobs");
  for (let commit = 0; commit < COMMITS; commit++) {
    await model.store.transaction((tx) => {
      const start = commit * RECORDS_A_COMMIT;
      for (let key = start; key < start + RECORDS_A_COMMIT; key++) tx.put(blobs, key, valueAt(key));
    });
  }
  await model.store.close();

  const targets = { fromCopy: path("from-copy"), fromLog: path("from-log") };
  const input = { store: path("store"), repository: path("repository"), firstBackup: first.id };
  const child = startChild(new URL("./weighed-job.js", import.meta.url), { ...input, targets });
  const peakBytes = await child.message();
  // The data is 128 MiB, and does not compress.
  for (const step of ["copy", "archive", "load", "forward-recovery"]) {
    expect(peakBytes[step] / MIB, step).toBeLessThan(100);
  }

  for (const folder of Object.values(targets)) {
    const store = closing(await openStore(local(folder), { readOnly: true }));
    let right = 0;
    for await (const { key, value } of (await store.dataSet("blobs")).scan()) {
      if (valueAt(key).equals(value)) right++;
    }
    expect(right).toBe(COMMITS * RECORDS_A_COMMIT);
  }
});
