// Unencrypted sealed objects and frames, as docs/internals/formats.md has them, for making checksums right again.
import { brotliDecompressSync, crc32 } from "node:zlib";
import { uncompressSync } from "lz4-napi";
import * as zstd from "../../../../packages/objects/modules/sealed/zstd.js";

await zstd.loadDecoder();

const HEADER_BYTES = 33;
const FIELD_BYTES = 29;
const VERSION_AT = 4;

/** By the number of a codec. */
const DECODERS = [
  (payload) => payload,
  (payload) => uncompressSync(payload),
  (payload) => Buffer.from(zstd.decompress(payload.subarray(4), payload.readUInt32LE())),
  (payload) => brotliDecompressSync(payload.subarray(4)),
];

function numberBytes(value, length) {
  const bytes = Buffer.alloc(length);
  const width = Math.min(length, 6);
  bytes.writeUIntBE(value, length - width, width);
  return bytes;
}

export const isSealed = (bytes) => bytes.toString("latin1", 0, 4) === "STOP";
export const versionOf = (bytes) => bytes[VERSION_AT];

/** Each block as it is stored: `{ codec, payload }`. */
export function storedBlocksOf(bytes) {
  const blocks = [];
  for (let at = HEADER_BYTES; at < bytes.length; ) {
    const end = at + 6 + bytes.readUInt32BE(at);
    blocks.push({ codec: bytes[at + 4], payload: bytes.subarray(at + 6, end) });
    at = end + 4;
  }
  return blocks;
}

export function blocksOf(bytes) {
  return storedBlocksOf(bytes).map(({ codec, payload }) => DECODERS[codec](payload));
}

/** The name by which a source's own objects know one. */
export const withinSource = (name) => name.replace(/^sources\/[0-9a-f]{16}\//, "");

/** An object with the header of `like`, and where its last block starts. */
export function seal(name, like, blocks) {
  const fields = like.subarray(0, FIELD_BYTES);
  let bytes = Buffer.concat([fields, numberBytes(crc32(fields), 4)]);
  let lastOffset = 0;
  for (const [index, { codec, payload }] of blocks.entries()) {
    lastOffset = bytes.length;
    const flags = Buffer.of(codec, Number(index === blocks.length - 1));
    const block = Buffer.concat([numberBytes(payload.length, 4), flags, payload]);
    const tag = crc32(
      Buffer.concat([fields, Buffer.from(withinSource(name)), numberBytes(lastOffset, 12), block]),
    );
    bytes = Buffer.concat([bytes, block, numberBytes(tag, 4)]);
  }
  return { bytes, lastOffset };
}

/** The object as a later release might write it. Nothing but the header can be relied on. */
export function withVersion(bytes, version) {
  const changed = Buffer.from(bytes);
  changed[VERSION_AT] = version;
  changed.writeUInt32BE(crc32(changed.subarray(0, FIELD_BYTES)), FIELD_BYTES);
  return changed;
}

/** The frames that these bytes consist of, or none if they are something else. */
export function framesIn(bytes) {
  const frames = [];
  for (let at = 0; at + 8 < bytes.length; at += frames.at(-1).length) {
    const frame = bytes.subarray(at, at + Math.max(bytes.readUInt32BE(at + 4), 8));
    if (crc32(frame.subarray(4)) !== frame.readUInt32BE()) break;
    frames.push(frame);
  }
  return frames;
}

/** For what starts with a CRC-32 of the rest. */
export function withChecksum(bytes) {
  const rest = bytes.subarray(4);
  return Buffer.concat([numberBytes(crc32(rest), 4), rest]);
}

export function withLengthAndChecksum(frame) {
  return withChecksum(
    Buffer.concat([Buffer.alloc(4), numberBytes(frame.length, 4), frame.subarray(8)]),
  );
}

/** Where a database's state file has these. */
export const STATE = { format: 4, jsonBytes: 16, json: 20 };

export function withStateJson(bytes, change) {
  const end = STATE.json + bytes.readUInt32BE(STATE.jsonBytes);
  const json = change(bytes.subarray(STATE.json, end));
  const changed = Buffer.concat([bytes.subarray(0, STATE.json), json, bytes.subarray(end)]);
  changed.writeUInt32BE(json.length, STATE.jsonBytes);
  return withChecksum(changed);
}
