import { createHash } from "node:crypto";
import { addressOf, blockOf, entriesIn, SIZES, Tallies } from "@stillopen/core/internal";
import { expect, onTestFinished, test } from "vitest";
import { BEST_CODEC, RunWriter, readBlocks, Vault } from "../dist/internal.js";
import { place } from "./place.js";

const keyOf = (number) =>
  addressOf(1 + Math.floor(number / 10_000), Buffer.from(String(number).padStart(6, "0")));
const textOf = (number, version = 0) =>
  Buffer.alloc(900, createHash("sha256").update(`${number} ${version}`).digest("hex"));
const recordsOf = (count) =>
  Array.from({ length: count }, (_, half) => ({ key: keyOf(2 * half), value: textOf(2 * half) }));
const digestOf = (records) => createHash("sha256").update(blockOf(records)).digest("hex");

async function written(vault, records, tallies) {
  const writer = new RunWriter(vault, (index) => `part-${index}`, { partBytes: 2 ** 20, tallies });
  for (let at = 0; at < records.length; at += 300)
    await writer.addBlock(blockOf(records.slice(at, at + 300)));
  return writer.finish();
}

async function read(vault, run, options) {
  const [records, tallies] = [[], new Tallies()];
  for await (const block of readBlocks(vault, run, options)) {
    records.push(...entriesIn(Buffer.from(block.bytes)));
    tallies.add(block.tallies);
  }
  return { digest: digestOf(records), tallies: tallies.list() };
}

function expected(records) {
  const tallies = new Tallies();
  tallies.count(records);
  return { digest: digestOf(records), tallies: tallies.list() };
}

/** Counts the workers that start from now on. */
function workers() {
  const started = [];
  const note = (worker) => void started.push(worker);
  process.on("worker", note);
  onTestFinished(() => void process.off("worker", note));
  return started;
}

test("a small job starts no worker, and a large one gives the same through the pool", async () => {
  const started = workers();
  const { objects, keys } = place().vault();
  const small = recordsOf(1500);
  const vault = new Vault(objects, keys, BEST_CODEC);
  expect(await read(vault, await written(vault, small))).toEqual(expected(small));
  expect(started).toEqual([]);

  const [large, other, tallies] = [recordsOf(30_000), place().vault(), new Tallies()];
  const run = await written(other, large, tallies);
  expect(started).not.toEqual([]);
  expect(tallies.list().sort((a, b) => a.dataSet - b.dataSet)).toEqual(expected(large).tallies);
  expect(await read(other, run)).toEqual(expected(large));

  // A worker's error keeps its code, and names the object.
  const { name } = run.at(-2);
  const bytes = Buffer.from(await other.objects.read(name));
  bytes[1000] ^= 1;
  await other.objects.delete([name]);
  await other.objects.create(name, bytes);
  await expect(read(other, run)).rejects.toMatchObject({
    code: "DAMAGED",
    details: { object: name },
  });
});

test.each([SIZES.overlayBytes, 50_000])(
  "newer entries are laid over a run, %i bytes at a time",
  async (bytes) => {
    const usual = SIZES.overlayBytes;
    SIZES.overlayBytes = bytes;
    onTestFinished(() => void Object.assign(SIZES, { overlayBytes: usual }));
    const vault = place().vault();
    const base = recordsOf(8000).slice(500);
    const run = await written(vault, base);
    // Before the run, within it and after it: new keys, new values and deletions.
    const changes = Array.from({ length: 3000 }, (_, index) => 7 * index).map((number) => ({
      key: keyOf(number),
      value: number % 3 === 0 ? undefined : textOf(number, 1),
    }));
    const model = new Map([...base, ...changes].map((each) => [each.key.toString("hex"), each]));
    const merged = [...model.keys()]
      .sort()
      .map((name) => model.get(name))
      .filter(({ value }) => value);
    async function* overlay() {
      for (let at = 0; at < changes.length; at += 100) yield changes.slice(at, at + 100);
    }
    expect(await read(vault, run, { overlay: overlay() })).toEqual(expected(merged));
    const second = merged.filter(({ key }) => key[5] === 2);
    expect(await read(vault, run, { overlay: overlay(), dataSets: new Set([2]) })).toEqual(
      expected(second),
    );
  },
);
