import { expect, test } from "vitest";
import { unpack } from "../../../../packages/objects/modules/sealed/codec.js";
import { frozenPath, VERSIONS } from "../frozen/record.js";
import { readFiles } from "../frozen/thaw.js";
import { byteMutation, choice, mutateBytes, pick } from "./mutations.js";
import { forAll } from "./property.js";
import { isSealed, storedBlocksOf } from "./sealing.js";

const BLOCKS = [...readFiles(frozenPath(VERSIONS.at(-1)))]
  .filter(([name, bytes]) => isSealed(bytes) && !name.includes("encrypted"))
  .flatMap(([, bytes]) => storedBlocksOf(bytes));

// On Node 20 one instance of WebAssembly reads all zstd, so a bad block must not spoil it for the next.
test.each([
  ["LZ4", 1],
  ["zstd", 2],
  ["Brotli", 3],
])("a changed block of %s has the length that it announces, or is refused", (_, codec) => {
  const sound = BLOCKS.filter((block) => block.codec === codec && block.payload.length < 4096).map(
    ({ payload }) => ({ payload, raw: unpack({ codec, bytes: payload }, "It") }),
  );
  return forAll(600, { block: choice, how: byteMutation }, ({ block, how }) => {
    const { payload, raw } = pick(sound, block);
    const bytes = mutateBytes(payload, how);
    const found = unpack({ codec, bytes }, "It");
    if (found) expect(found.length).toBe(bytes.readUInt32LE());
    expect(unpack({ codec, bytes: payload }, "It").equals(raw)).toBe(true);
  });
});
