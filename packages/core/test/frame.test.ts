import fc from "fast-check";
import { expect, test } from "vitest";
import {
  addressOf,
  ByteReader,
  ByteWriter,
  decodeFrame,
  encodeFrame,
  endOf,
  frameAt,
  TieUps,
  Tokens,
} from "../dist/internal.js";
import { batchAfter, chainAfter, cursorOn, logOf, START } from "./batches.js";

const bytes = fc.uint8Array({ maxLength: 200 }).map((each) => Buffer.from(each));
const natural = fc.integer({ min: 0, max: 2 ** 47 });
const uint32 = fc.integer({ min: 0, max: 2 ** 32 - 1 });
const stamp = fc.stringMatching(/^[0-9a-f]{16}$/);
const text = fc.string({ unit: "binary" });
const absent = fc.constant(undefined);
const commit = fc.record({
  events: fc.array(fc.record({ type: fc.constant("create"), dataSet: natural, name: text })),
  sets: fc.array(
    fc.record({
      tally: fc.record({ dataSet: fc.oneof(fc.nat(3), natural), count: natural, digest: uint32 }),
      changes: fc.array(fc.tuple(bytes, fc.oneof(absent, uint32, bytes), fc.oneof(absent, bytes))),
    }),
    { maxLength: 3 },
  ),
});
const anyBatch = fc
  .tuple(
    fc.record({ updater: text, stamp, previous: stamp, durable: natural, time: natural }),
    natural,
    fc.array(commit, { minLength: 1, maxLength: 3 }),
  )
  .map(([header, first, commits]) => ({
    ...header,
    commits: commits.map(({ events, sets }, index) => ({
      position: first + index,
      events,
      tallies: sets.map(({ tally }) => tally),
      changes: sets.flatMap(({ tally, changes }) =>
        changes.map(([key, before, after]) => ({
          key: addressOf(tally.dataSet, key),
          before,
          after,
        })),
      ),
    })),
  }));

test("any batch comes back from its frame", () => {
  const comesBack = fc.property(anyBatch, (batch) => {
    const frame = frameAt(encodeFrame(batch, new Tokens()), 0);
    expect(frame.last).toBe(endOf(batch).position);
    expect(decodeFrame(frame, new TieUps())).toEqual(batch);
  });
  fc.assert(comesBack, { seed: 1, numRuns: 60 });
});

test("any safe integer comes back from a varint, and a cut one is damage", () => {
  const comesBack = fc.property(fc.maxSafeNat(), (number) => {
    const out = new ByteWriter(1);
    out.varint(number);
    expect(new ByteReader(out.finish(), "It").varint()).toBe(number);
    expect(() => new ByteReader(out.finish().subarray(0, -1), "It").varint()).toThrow(/malformed/);
  });
  fc.assert(comesBack, { seed: 2 });
});

test("no frame is found after any cut or any flipped bit, or in zeros", () => {
  const frame = logOf([batchAfter(START, "a", [1, 2])]);
  for (let bit = 0; bit < frame.length * 8; bit++) {
    const spoilt = Buffer.concat([frame, frame]);
    spoilt[bit >> 3] ^= 1 << (bit & 7);
    expect(frameAt(spoilt, 0)).toBeUndefined();
    expect(frameAt(frame.subarray(0, bit >> 3), 0)).toBeUndefined();
  }
  expect(frameAt(Buffer.alloc(4096), 0)).toBeUndefined();
});

test("a token is tied up once, and again after a renewal", () => {
  const tokens = new Tokens();
  const [first, second, third] = chainAfter(START, [..."aaa"], () => [7]);
  encodeFrame(first, tokens);
  expect(() => decodeFrame(frameAt(encodeFrame(second, tokens), 0), new TieUps())).toThrow(
    expect.objectContaining({ code: "DAMAGED", message: expect.stringMatching(/no tie-up/) }),
  );
  tokens.renewTieUps();
  expect(decodeFrame(frameAt(encodeFrame(third, tokens), 0), new TieUps())).toEqual(third);
});

test("a cursor finds the witnesses that lie beyond a frame with a bad body", async () => {
  const batches = chainAfter(START, [..."aaaa"]);
  const log = logOf(batches);
  log[logOf(batches.slice(0, 2)).length - 1] ^= 1;
  const cursor = cursorOn(log);
  await cursor.fill();
  cursor.advance();
  expect([await cursor.fill(), cursor.tail]).toEqual([false, "torn"]);
  expect(await cursor.searchForWitness()).toBe(3);
});
