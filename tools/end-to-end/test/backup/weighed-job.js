// Backs up and restores far more data than it may hold, and reports the most that each step held.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { backup, openRepository, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";

setFlagsFromString("--expose-gc");
// Otherwise a buffer is still counted for a while after it is collected.
setFlagsFromString("--no-concurrent-array-buffer-sweeping");
const collect = runInNewContext("gc");

const { store, repository: folder, targets, firstBackup } = JSON.parse(process.argv[2]);
const peakBytes = {};
let reports = 0;
function onProgress({ step }) {
  if (reports++ % 4) return;
  collect();
  const { heapUsed, external } = process.memoryUsage();
  peakBytes[step] = Math.max(peakBytes[step] ?? 0, heapUsed + external);
}

const repository = await openRepository(local(folder), { encryption: false });
const { position } = await backup(local(store), repository, { onProgress });
await restore(repository, local(targets.fromCopy), { onProgress });
await restore(repository, local(targets.fromLog), { onProgress, backup: firstBackup, position });
process.send(peakBytes, () => process.disconnect());
