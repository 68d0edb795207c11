// The worker thread that applies batches, so that page writes and syncs never stall the app.
import { parentPort, workerData } from "node:worker_threads";
import { compareKeys, type KeyRange, messageOf } from "@stillopen/core";
import {
  DOWNWARDS,
  encodeHead,
  HEAD_KEY,
  NOTE_KEY,
  openTables,
  readHead,
  storedOf,
} from "./database.js";
import { forEachWrite, type PackedBatch } from "./packed-batch.js";
import { noteSize } from "./prepare-files.js";

export type Reply = { applied: boolean } | { message: string; code: unknown };

const path: string = workerData;
const { root, records, state } = openTables(path);
const APPEND = { append: true };

function clear(range: KeyRange): void {
  for (;;) {
    const keys = [...records.getKeys({ ...range, limit: 10_000 })];
    if (keys.length === 0) return;
    for (const key of keys) records.removeSync(key);
  }
}

function apply(batch: PackedBatch): boolean {
  if (readHead(state.get(HEAD_KEY), path).revision !== batch.revision) return false;
  batch.clear.forEach(clear);
  let [last] = records.getKeys({ ...DOWNWARDS, limit: 1 });
  forEachWrite(batch, (key, stored) => {
    // Past the last key, appending fills pages instead of splitting them.
    if (last && compareKeys(key, last) > 0) last = undefined;
    if (!stored) records.removeSync(key);
    else if (last) records.putSync(key, stored);
    else if ((records.putSync(key, stored, APPEND) as unknown) === false) {
      throw new Error("the batch's keys are not in ascending order");
    }
  });
  state.putSync(NOTE_KEY, storedOf(NOTE_KEY, batch.note));
  state.putSync(HEAD_KEY, encodeHead(batch.revision + 1, batch.watermark));
  return true;
}

parentPort?.on("message", (batch: PackedBatch | "close") => {
  if (batch === "close") return void root.close().then(() => parentPort?.close());
  let reply: Reply;
  try {
    // A killed reader would keep every old page alive.
    root.readerCheck();
    // The asynchronous form commits what came before a throw, and ends the process on a failure.
    reply = { applied: root.transactionSync(() => apply(batch)) };
    if (reply.applied) noteSize(path);
  } catch (error) {
    reply = { message: messageOf(error), code: Reflect.get(Object(error), "code") };
  }
  // This thread seldom collects garbage, so the batch's memory goes back.
  parentPort?.postMessage({ reply, spare: batch.writes }, [batch.writes]);
});
