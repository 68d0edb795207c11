import { expect, test } from "vitest";
import { scratch } from "../../harness/scratch.js";
import { logOf, startActor, startActors } from "./actors.js";

const MIB = 2 ** 20;
/** Each commit logs 2 MB: 50 records, before and after. */
const churn = ({ call }, from, to) => call("churn", from, to, 50, 20_000);

test("long transactions and a sleeping updater outlast the log that they knew", async () => {
  const spec = { data: scratch()("store") };
  const [writer, reader, copier, sleeper] = await startActors(4, spec);
  await churn(writer, 1, 1);
  const reads = [reader.call("longRead", false), copier.call("longRead", true)];
  for (const each of [reader, copier]) await each.message((message) => message === "reading");
  expect(await sleeper.call("versions")).toEqual(Array(50).fill(1));
  sleeper.pause();

  await churn(writer, 2, 15);
  // Its handle moves on under the open transaction.
  expect(await reader.call("versions")).toEqual(Array(50).fill(15));
  await churn(writer, 16, 40);
  await writer.call("close");
  expect(logOf(spec.data).first).toBeGreaterThan(20);

  for (const each of [reader, copier]) await each.call("finishReading");
  expect(await Promise.all(reads)).toEqual([
    { attempts: 1, versions: Array(50).fill(1) },
    { attempts: 2, versions: [40] },
  ]);
  sleeper.resume();
  expect(await sleeper.call("put", "woke", true)).toMatchObject({ position: 43 });
  expect(await sleeper.call("versions")).toEqual(Array(50).fill(40));
  await sleeper.kill();
  expect(await reader.call("get", "woke")).toBe(true);
});

test("an updater that slept at the start of a write-back does not undo later ones", async () => {
  const spec = { data: scratch()("store") };
  const [sleeper, writer] = await startActors(2, spec);
  await churn(sleeper, 1, 1);
  await sleeper.call("trap", { at: "apply", signal: "SIGSTOP" });
  const closed = sleeper.call("close");
  await sleeper.message((message) => message === "trapped");
  await churn(writer, 2, 12);
  await writer.call("close");
  sleeper.resume();
  await closed;
  await writer.call("open");
  expect(await writer.call("versions")).toEqual(Array(50).fill(12));
});

test("memory and the log stay bounded while 300 MB are logged", async () => {
  const spec = { data: scratch()("store") };
  const writer = await startActor(spec, { NODE_OPTIONS: "--expose-gc" });
  for (let from = 1; from < 150; from += 30) {
    expect(await churn(writer, from, from + 29)).toSatisfy(
      (bytes) => bytes > 0 && bytes < 160 * MIB,
    );
    expect(logOf(spec.data).bytes).toBeLessThan(100 * MIB);
  }
  await writer.call("close");
  expect(logOf(spec.data).bytes).toBeLessThan(12 * MIB);
});
