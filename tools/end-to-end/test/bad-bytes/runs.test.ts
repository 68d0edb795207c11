import { addressOf, blockOf, decodeJson, EVERY_ADDRESS } from "@stillopen/core/internal";
import { memory } from "@stillopen/driver-kit";
import {
  BlockCache,
  lookUp,
  mergeStreams,
  Objects,
  PLAIN,
  RunWriter,
  readBlocks,
  readRun,
  runSchema,
  scanRuns,
  streamRun,
  Vault,
} from "@stillopen/objects/internal";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bucketOf } from "../frozen/thaw.js";
import { byteMutation, choice, jsonMutation, mutateBytes, mutateJson, pick } from "./mutations.js";
import { forAll, unlessRefused } from "./property.js";
import { seal, storedBlocksOf } from "./sealing.js";

// The frozen runs have one block each. This one has several parts of several blocks.
const ENTRIES = Array.from({ length: 24 }, (_, index) => ({
  key: addressOf(1, Buffer.of(index)),
  value: Buffer.alloc(20_000, index),
}));

const written = new Vault(new Objects(memory()), PLAIN);
const writer = new RunWriter(written, (index) => `part-${index}`, { partBytes: 200_000 });
await writer.add(ENTRIES);
const RUN = await writer.finish();
const FILES = new Map();
for (const { name } of RUN) FILES.set(name, await written.objects.read(name));

/** Reads in every way. Each result is undefined if it was refused. */
async function readAll(files, run, key) {
  const vault = new Vault(new Objects(await bucketOf(files)), PLAIN);
  const scan = (reverse) =>
    unlessRefused(async () => {
      const request = { ...EVERY_ADDRESS, reverse, maxRecords: 200, maxBytes: Infinity };
      const { records } = await scanRuns(new BlockCache(vault), [run], request);
      return reverse ? records.toReversed() : records;
    });
  return [
    await unlessRefused(() => readRun(vault, run)),
    await scan(false),
    await scan(true),
    await unlessRefused(async () => [
      { key, value: await lookUp(new BlockCache(vault), [run], key) },
    ]),
  ];
}

const key = fc.constantFrom(...ENTRIES.map((entry) => entry.key));

test("with changed bytes, every read of a run is right or refused", () =>
  forAll(100, { part: choice, how: byteMutation, key }, async ({ part, how, key }) => {
    const [name, bytes] = pick([...FILES], part);
    const results = await readAll(new Map(FILES).set(name, mutateBytes(bytes, how)), RUN, key);
    const joined = (entries) => Buffer.concat(entries.flatMap(({ key, value }) => [key, value]));
    const expected = [ENTRIES, ENTRIES, ENTRIES, ENTRIES.filter((entry) => entry.key === key)];
    for (const [index, found] of results.entries())
      if (found) expect(joined(found).equals(joined(expected[index]))).toBe(true);
  }));

test("with a forged index, every read ends, and every failure is typed", () =>
  forAll(200, { part: choice, how: byteMutation, key }, async ({ part, how, key }) => {
    const [name, like] = pick([...FILES], part);
    const blocks = storedBlocksOf(like);
    blocks.push({ codec: 0, payload: mutateBytes(blocks.pop().payload, how) });
    const { bytes } = seal(name, like, blocks);
    const run = RUN.map((each) => (each.name === name ? { ...each, size: bytes.length } : each));
    await readAll(new Map(FILES).set(name, bytes), run, key);
  }));

test("so it is with a forged list of parts", () =>
  forAll(200, { how: jsonMutation, key }, async ({ how, key }) => {
    const forged = mutateJson(JSON.stringify(RUN), how);
    const run = await unlessRefused(() => decodeJson(runSchema, forged, "The run"));
    if (run) await readAll(FILES, run, key);
  }));

test.each([
  ["4 GiB", [0xff, 0xff, 0xff, 0xff]],
  ["2 GiB", [0xff, 0xff, 0xff, 0x7f]],
  ["nothing", [0, 0, 0, 0]],
])("an LZ4 block that announces %s is damage", (_, size) =>
  forAll(1, {}, async () => {
    const [[name, like]] = FILES;
    const [first, ...rest] = storedBlocksOf(like);
    expect(first.codec).toBe(1);
    const payload = Buffer.concat([Buffer.from(size), first.payload.subarray(4)]);
    const { bytes } = seal(name, like, [{ codec: 1, payload }, ...rest]);
    const vault = new Vault(new Objects(await bucketOf([[name, bytes]])), PLAIN);
    await expect(vault.read(name)).rejects.toMatchObject({ code: "DAMAGED" });
  }),
);

test("keys that are out of order are damage, which a merge would otherwise never get past", async () => {
  const vault = new Vault(new Objects(memory()), PLAIN);
  const shuffled = [0, 5, 6, 1].map((index) => ENTRIES[index]);
  const writer = new RunWriter(vault, (index) => `part-${index}`);
  await writer.add(shuffled);
  await expect(writer.finish()).rejects.toMatchObject({ code: "DAMAGED" });

  const forger = vault.writer("forged");
  await forger.add(blockOf(shuffled));
  const sealed = await forger.finish(Buffer.of());
  await vault.upload("forged", sealed);
  const unsorted = [{ ...RUN[0], name: "forged", size: sealed.length }];
  await expect(readBlocks(vault, unsorted).next()).rejects.toThrow(/out of order/);
  const streams = [streamRun(vault, unsorted, 1), streamRun(written, RUN, 1)];
  await expect(mergeStreams(streams).next()).rejects.toMatchObject({ code: "DAMAGED" });
});

test.each([false, true])("so is a part that is listed twice (reverse: %s)", async (reverse) => {
  const { name, size, indexOffset } = RUN.at(reverse ? -1 : 0);
  const run = RUN.map((part) => ({ ...part, name, size, indexOffset }));
  const request = { ...EVERY_ADDRESS, reverse, maxRecords: 200, maxBytes: Infinity };
  await expect(scanRuns(new BlockCache(written), [run], request)).rejects.toMatchObject({
    code: "DAMAGED",
  });
});
