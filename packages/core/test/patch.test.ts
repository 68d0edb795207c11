import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  addressOf,
  applyRuns,
  blockOf,
  decodeFrame,
  encodeFrame,
  entriesIn,
  ForwardRecovery,
  frameAt,
  patchInto,
  runsFit,
  SIZES,
  Tallies,
  TieUps,
  Tokens,
  termOf,
} from "../dist/internal.js";
import { batchAfter, START } from "./batches.js";

const KEY = addressOf(1, Buffer.from("k"));

function changeBetween(before, after) {
  const runs = before && after && patchInto(Buffer.from(before), after);
  const patch = runs && { length: after.length, term: termOf(KEY, after), runs };
  return { key: KEY, before: before && termOf(KEY, before), after: patch ?? after };
}

function tallied(record) {
  const tallies = new Tallies();
  tallies.change(KEY, undefined, record);
  return tallies.list();
}

/** Recovers one record from a copy of it and a log of its versions. */
async function recovered(copy, versions, options = {}) {
  let stored: Buffer | undefined;
  const write = async ([first]) => {
    stored = first?.value && Buffer.from(first.value);
  };
  const target = {
    load: (block) => write(entriesIn(block)),
    editor: { write, read: async () => [stored] },
  };
  const start = { point: START, dataSets: [{ id: 1, name: "one", ...tallied(versions[0])[0] }] };
  const recovery = new ForwardRecovery(target, start, options);
  if (copy)
    await recovery.load({ bytes: blockOf([{ key: KEY, value: copy }]), tallies: tallied(copy) });
  for (let position = 1; position < versions.length; position++) {
    const changes = [changeBetween(versions[position - 1], versions[position])];
    const commits = [{ position, events: [], changes, tallies: tallied(versions[position]) }];
    await recovery.apply({ ...batchAfter(START, "u"), commits }, position);
  }
  await recovery.finish();
  return stored;
}

const edit = fc.oneof(
  { weight: 8, arbitrary: fc.array(fc.tuple(fc.nat(), fc.nat(3)), { maxLength: 12 }) },
  { weight: 4, arbitrary: fc.record({ to: fc.nat(200), from: fc.nat(200), bytes: fc.nat(60) }) },
  fc.constant("delete"),
  fc.integer({ min: 1, max: 200 }),
);

function edited(record, how) {
  if (how === "delete") return undefined;
  if (typeof how === "number" || !record) return noise(typeof how === "number" ? how : 101);
  const next = Buffer.from(record);
  if (!Array.isArray(how)) return next.copyWithin(how.to, how.from, how.from + how.bytes);
  for (const [at, byte] of how) next[at % next.length] = byte;
  return next;
}

test("a copy of any version comes out right, whenever recovery writes", async () => {
  const usual = SIZES.recoveryFlushBytes;
  const inputs = [fc.array(edit, { minLength: 1, maxLength: 12 }), fc.nat(), fc.nat(700)];
  const property = fc.asyncProperty(...inputs, async (edits, copied, flushBytes) => {
    SIZES.recoveryFlushBytes = flushBytes;
    const versions = [Buffer.alloc(150)];
    for (const how of edits) versions.push(edited(versions.at(-1), how));
    expect(await recovered(versions[copied % versions.length], versions)).toEqual(versions.at(-1));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 }).finally(() => {
    SIZES.recoveryFlushBytes = usual;
  });
});

test("a patch over a wrong or missing record fails the check, and is never read in place", async () => {
  const versions = [Buffer.alloc(64), Buffer.alloc(64).fill(7, 10, 12)];
  for (const copy of [Buffer.alloc(64).fill(1, 40, 41), Buffer.alloc(63), undefined])
    await expect(recovered(copy, versions)).rejects.toMatchObject({ code: "DAMAGED" });
  await expect(recovered(undefined, versions, { checked: false })).rejects.toMatchObject({
    code: "UNSUPPORTED",
  });
});

test("runs hold only what changed, and a record that is mostly new stays whole", () => {
  const after = Buffer.alloc(4096).fill(9, 300, 303).fill(8, 4095);
  const runs = patchInto(Buffer.alloc(4096), after);
  expect([...runs.subarray(4)]).toEqual([172, 2, 6, 9, 9, 9, 208, 29, 2, 8]);
  expect(patchInto(Buffer.from(after), after)).toHaveLength(4);
  const record = Buffer.alloc(4096);
  expect(patchInto(record, Buffer.alloc(4096, 1))).toBeUndefined();
  expect(record).toEqual(Buffer.alloc(4096));
});

const noise = (length) =>
  createHash("shake256", { outputLength: length }).update(String(length)).digest();

test("bytes that only change places are not logged again", () => {
  const before = noise(4096);
  const cells = Array.from({ length: 128 }, (_, at) => before.subarray(32 * at, 32 * at + 32));
  const shifted = Buffer.from(before).copyWithin(12, 10, 600);
  for (const [after, mostBytes] of [
    [shifted, 16],
    [Buffer.concat(cells.toReversed()), 700],
  ]) {
    const record = Buffer.from(before);
    const runs = patchInto(Buffer.from(before), after);
    expect([runs.length < mostBytes, runsFit(runs, 4096)]).toEqual([true, true]);
    expect([applyRuns(record, runs), applyRuns(record, runs)]).toEqual([true, false]);
    expect(record).toEqual(after);
  }
});

test("a copy that is ahead is told from the before image, though both end in their own CRC", async () => {
  const versions = [3, 20, 9, 41].map((shift) => {
    const record = noise(200).copyWithin(shift, 0, 100);
    record.writeUInt32LE(crc32(record.subarray(0, 196)), 196);
    return record;
  });
  expect(new Set(versions.map((each) => termOf(KEY, each))).size).toBe(1);
  for (const copy of versions) expect(await recovered(copy, versions)).toEqual(versions.at(-1));
});

test("a frame keeps notes only if asked to, and a store's reader refuses one with a patch", () => {
  const change = changeBetween(Buffer.alloc(64), Buffer.alloc(64).fill(7, 10, 12));
  const noted = { ...change, after: { ...change.after, note: Buffer.from("note") } };
  const batchOf = (first) => {
    const batch = batchAfter(START, "u");
    const [commit] = batch.commits;
    const changes = [first, ...commit.changes, { key: KEY, before: 1, after: undefined }];
    return { ...batch, commits: [{ ...commit, changes, pieces: { id: batch.stamp, count: 3 } }] };
  };
  const batch = batchOf(noted);
  const frameOf = (options) => frameAt(encodeFrame(batch, new Tokens(), options), 0);
  const read = (options) => decodeFrame(frameOf(options), new TieUps(), (_, named) => named);
  expect(read({ notes: true })).toEqual(batch);
  expect(read().commits[0].changes[0]).toEqual(change);
  expect(() => decodeFrame(frameOf(), new TieUps())).toThrow(/malformed/);
});
