import { randomBytes } from "node:crypto";
import { createRequire } from "node:module";
import { crc32 } from "node:zlib";
import fc from "fast-check";
import { compressSync } from "lz4-napi";
import { describe, expect, test } from "vitest";
import { Vault } from "../dist/index.js";
import { fails, keysWith, place } from "./place.ts";
import { noise } from "./records.ts";

const HEADER_BYTES = 33;
const BLOCKS = [
  Buffer.from("first "),
  Buffer.from("second"),
  Buffer.alloc(600, "readable "),
  Buffer.from("end"),
];

async function seal(vault, name, blocks = BLOCKS) {
  const writer = vault.writer(name);
  const offsets = [writer.size];
  for (const block of blocks.slice(0, -1)) {
    await writer.add(block);
    offsets.push(writer.size);
  }
  const bytes = await writer.finish(blocks.at(-1));
  return { bytes, pieces: [0, ...offsets].map((start, at) => bytes.subarray(start, offsets[at])) };
}

const open = async (vault, name, bytes) => [...(await vault.reader(name, bytes)).blocks(bytes)];

describe.each([
  ["encrypted", randomBytes(32)],
  ["plain", undefined],
])("%s", (_, secret) => {
  const vault = place(keysWith(secret)).vault();
  const isDamaged = (bytes, name = "a") => fails(open(vault, name, bytes), "DAMAGED");

  test("any blocks come back as they were", async () => {
    const block = fc
      .tuple(fc.uint8Array({ maxLength: 300, size: "max" }), fc.integer({ min: 1, max: 40 }))
      .map(([bytes, times]) => Buffer.concat(Array(times).fill(bytes)));
    await fc.assert(
      fc.asyncProperty(fc.array(block, { minLength: 1 }), async (blocks) => {
        const found = await open(vault, "a", (await seal(vault, "a", blocks)).bytes);
        expect(found.map((each) => each.toString("hex"))).toEqual(
          blocks.map((each) => each.toString("hex")),
        );
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  test("every truncation is damage, and so is an added byte", async () => {
    const { bytes } = await seal(vault, "a");
    for (let length = 0; length < bytes.length; length++)
      await isDamaged(bytes.subarray(0, length));
    await isDamaged(Buffer.concat([bytes, Buffer.alloc(1)]));
  });

  test("every flipped bit is damage", async () => {
    const { bytes } = await seal(vault, "a");
    for (let bit = 0; bit < bytes.length * 8; bit++) {
      const copy = Buffer.from(bytes);
      copy[bit >> 3] ^= 1 << (bit & 7);
      await isDamaged(copy);
    }
  });

  test("blocks that are swapped, dropped or repeated are damage", async () => {
    const [header, ...blocks] = (await seal(vault, "a")).pieces;
    const orders = fc.oneof(
      fc.shuffledSubarray([0, 1, 2, 3]),
      fc.array(fc.nat(3), { maxLength: 5 }),
    );
    await fc.assert(
      fc.asyncProperty(orders, async (order) => {
        fc.pre(order.join("") !== "0123");
        await isDamaged(Buffer.concat([header, ...order.map((at) => blocks[at])]));
      }),
      { seed: 1, numRuns: 300, examples: [[[1, 0, 2, 3]]] },
    );
  });

  test("a piece of another object is damage, even of one with the same name and contents", async () => {
    const [ours, theirs] = [await seal(vault, "a"), await seal(vault, "a")];
    for (const [at, piece] of theirs.pieces.entries()) {
      await isDamaged(Buffer.concat(ours.pieces.with(at, piece)));
    }
  });

  test("an object that is moved to another name or location is damage", async () => {
    const { bytes } = await seal(vault, "a");
    await isDamaged(bytes, "b");
    await fails(open(place().vault(), "a", bytes), "DAMAGED");
  });

  test("a newer version is refused by name", async () => {
    const { bytes } = await seal(vault, "some/name");
    bytes[4] = 3;
    bytes.writeUInt32BE(crc32(bytes.subarray(0, HEADER_BYTES - 4)), HEADER_BYTES - 4);
    await expect(open(vault, "some/name", bytes)).rejects.toMatchObject({
      code: "NEWER_FORMAT",
      message: expect.stringMatching(/some\/name has format version 3/),
    });
  });

  test("contents show only without a secret", async () => {
    expect((await seal(vault, "a")).bytes.includes("readable")).toBe(!secret);
  });
});

test("an independent LZ4 decoder reads our blocks", async () => {
  const { uncompress } = createRequire(import.meta.url)("lz4/lib/binding.js");
  const vault = place(keysWith(undefined)).vault();
  const words = fc.array(fc.nat(20), { minLength: 100, maxLength: 3000, size: "max" });
  await fc.assert(
    fc.asyncProperty(words, async (seeds) => {
      const raw = Buffer.concat(seeds.map((seed) => noise(seed, 8 + seed * 3)));
      const [, block] = (await seal(vault, "a", [raw])).pieces;
      expect(block[4], "the codec").toBe(1);
      const payload = block.subarray(6, 6 + block.readUInt32BE());
      const decoded = Buffer.alloc(payload.readUInt32LE());
      expect(uncompress(payload.subarray(4), decoded)).toBe(raw.length);
      expect(decoded.equals(raw)).toBe(true);
    }),
    { seed: 1, numRuns: 20 },
  );
});

test("a block that does not compress grows by only its header and tag", async () => {
  const { bytes } = await seal(place().vault(), "a", [noise(1, 10_000)]);
  expect(bytes.length).toBe(HEADER_BYTES + 6 + 10_000 + 16);
});

test("a compressor's wrong output is never stored", async () => {
  const { objects, names } = place();
  const wrong = { compress: (bytes) => compressSync(Buffer.alloc(bytes.length)) };
  await fails(new Vault(objects, keysWith(undefined), wrong).create("a", BLOCKS[2]), "DAMAGED");
  expect(await names("")).toEqual([]);
});

test("a compressor may use one output buffer for every block", async () => {
  const plain = place().vault();
  const scratch = Buffer.alloc(4096);
  const compress = (raw) => scratch.subarray(0, compressSync(raw).copy(scratch));
  const writer = new Vault(plain.objects, plain.keys, { compress }).writer("a");
  const blocks = ["x", "y", "z"].map((letter) => Buffer.alloc(1000, letter));
  await Promise.all(blocks.slice(0, 2).map((block) => writer.add(block)));
  await plain.upload("a", await writer.finish(blocks[2]));
  expect([...(await plain.blocks("a")).blocks]).toEqual(blocks);
});
