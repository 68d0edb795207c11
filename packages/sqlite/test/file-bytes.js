import { execFileSync } from "node:child_process";

/** An idle app's database, as its file is after a checkpoint. Closing that file here would drop the app's locks. */
export function bytesOf(db, file) {
  const deadline = Date.now() + 60_000;
  for (
    let result = { busy: 1 };
    result.busy || result.checkpointed < result.log;
    result = db.checkpoint("PASSIVE")
  )
    if (Date.now() > deadline) throw new Error("The checkpoint is held back.");
  return execFileSync("cat", [file], { maxBuffer: 2 ** 30 });
}
