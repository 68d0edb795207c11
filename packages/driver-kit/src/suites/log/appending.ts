import assert from "node:assert/strict";
import type { AppendingLogSink, Segment } from "@stillopen/core";
import { seededBytes } from "../../seeded.js";
import { expectBytes } from "../expect.js";
import type { Checks } from "../suite.js";

const BYTES = seededBytes(1, 200_000);

async function expectSegments(sink: AppendingLogSink, expected: readonly Segment[]): Promise<void> {
  const show = (segments: readonly Segment[]) =>
    segments.map(({ name, base, log }) => JSON.stringify({ name, base, log })).sort();
  assert.deepEqual(show(await sink.list()), show(expected));
}

/** A handle knows another's segments by listing them. */
async function find(sink: AppendingLogSink, { name }: Segment): Promise<Segment> {
  const found = (await sink.list()).find((segment) => segment.name === name);
  assert.ok(found, `The segment ${name} is not listed.`);
  return found;
}

async function expectLength(
  sink: AppendingLogSink,
  segment: Segment,
  length: number,
): Promise<void> {
  const found = await sink.read(await find(sink, segment), 0, BYTES.length + 1);
  expectBytes(found, BYTES.subarray(0, length), `The segment ${segment.name}`);
}

export const appending: Checks<AppendingLogSink> = {
  async "every handle lists a new segment, with its base and log"({ open }) {
    const [first, second] = [await open(), await open()];
    const made: Segment[] = [];
    for (const [sink, base, log] of [
      [first, 1, "a"],
      [second, 10, "-1-a-"],
      [first, 2 ** 40, "z9".repeat(32)],
    ] as const) {
      for (const each of [first, second]) await expectSegments(each, made);
      const segment = await sink.create(base, log);
      assert.deepEqual({ base: segment.base, log: segment.log }, { base, log });
      made.push(segment);
    }
    for (const each of [first, second]) await expectSegments(each, made);
  },

  async "each create makes a new, empty segment with a name of its own"({ open }) {
    const [first, second] = [await open(), await open()];
    const made: Segment[] = [];
    for (const sink of [first, first, second]) {
      const segment = await sink.create(1, "same");
      assert.ok(
        made.every(({ name }) => name !== segment.name),
        "Two segments have one name.",
      );
      await expectLength(sink, segment, 0);
      made.push(segment);
      await sink.write(segment, 0, BYTES.subarray(0, made.length));
    }
    for (const [index, segment] of made.entries()) await expectLength(first, segment, index + 1);
  },

  async "readOn, if there is one, misses no write or new segment of another handle"({ open }) {
    const [writer, reader] = [await open(), await open()];
    if (!reader.readOn) return;
    const made = await writer.create(1, "a");
    const [segment, listing] = [await find(reader, made), await reader.list()];
    await expectLength(reader, segment, 0);
    await writer.write(made, 0, BYTES.subarray(0, 10));
    for (const offset of [0, 3, 10]) {
      const tail: Uint8Array | undefined = reader.readOn(listing, [{ segment, offset }])?.[0];
      if (tail) assert.deepEqual([...tail], [...BYTES.subarray(offset, 10)], "It missed a write.");
    }
    await writer.create(1, "b");
    const tails: unknown = reader.readOn(listing, [{ segment, offset: 10 }]);
    assert.equal(tails, undefined, "It missed a segment.");
  },

  async "every handle reads a write at once, before any sync"({ open }) {
    const [writer, reader] = [await open(), await open()];
    const segment = await writer.create(1, "a");
    let length = 0;
    for (const end of [1, 100, BYTES.length]) {
      await writer.write(segment, length, BYTES.subarray(length, end));
      length = end;
      for (const sink of [reader, writer]) await expectLength(sink, segment, length);
    }
  },

  async "handles can write to one segment in turn"({ open }) {
    const [first, second] = [await open(), await open()];
    const segment = await first.create(1, "group");
    for (const [index, sink] of [first, second, first, second].entries()) {
      const offset = index * 10;
      await sink.write(await find(sink, segment), offset, BYTES.subarray(offset, offset + 10));
    }
    await expectLength(first, segment, 40);
  },

  async "writing bytes again neither extends nor cuts a segment"({ open }) {
    const [first, second] = [await open(), await open()];
    const segment = await first.create(1, "a");
    await first.write(segment, 0, BYTES.subarray(0, 100));
    for (const sink of [first, second]) {
      const own = await find(sink, segment);
      await sink.write(own, 20, BYTES.subarray(20, 50));
      await sink.sync(own);
      await expectLength(sink, segment, 100);
    }
  },

  async "read gives the range, cut at the segment's end"({ open }) {
    const sink = await open();
    const segment = await sink.create(1, "a");
    const bytes = BYTES.subarray(0, 100);
    await sink.write(segment, 0, bytes);
    for (const [offset, length] of [
      [0, 1],
      [10, 20],
      [90, 20],
      [100, 5],
      [500, 5],
    ] as const) {
      const expected = bytes.subarray(offset, offset + length);
      expectBytes(await sink.read(segment, offset, length), expected, `${length} from ${offset}`);
    }
  },

  async "synced bytes outlive every handle"({ open, close }) {
    const writer = await open();
    const segment = await writer.create(1, "a");
    await writer.write(segment, 0, BYTES.subarray(0, 100));
    await writer.sync(segment);
    await close(writer);
    await expectLength(await open(), segment, 100);
  },

  async "retire removes the segments below the base, in every log"({ open }) {
    const [first, second] = [await open(), await open()];
    await first.create(1, "a");
    await second.create(9, "b");
    const kept = [await first.create(10, "a"), await second.create(100, "b")];
    for (const base of [10, 10, 5]) {
      await first.retire(base);
      for (const sink of [first, second]) await expectSegments(sink, kept);
    }
  },

  async "a segment that is gone reads as undefined, not as empty"({ open }) {
    const [first, second] = [await open(), await open()];
    const segment = await first.create(1, "a");
    await first.write(segment, 0, BYTES.subarray(0, 10));
    const seen = await find(second, segment);
    const kept = await first.create(2, "a");
    await first.retire(2);
    await expectSegments(second, [kept]);
    assert.equal(await first.read(segment, 0, 10), undefined);
    assert.equal(await second.read(seen, 0, 10), undefined);
  },
};
