import fc from "fast-check";
import {
  byteMutation,
  choice,
  jsonMutation,
  mutateBytes,
  mutateJson,
  mutateName,
  pick,
  placesIn,
} from "./mutations.js";
import {
  blocksOf,
  framesIn,
  isSealed,
  seal,
  storedBlocksOf,
  withinSource,
  withLengthAndChecksum,
} from "./sealing.js";

/** A change to what a file holds, after which every checksum around it is made right. */
export const forgery = fc.record({
  block: choice,
  frame: choice,
  layer: fc.constantFrom("stored", "bytes", "fields", "fields", "fields", "fields"),
  bytes: byteMutation,
  json: jsonMutation,
});

export const isJson = (bytes) => ["{}", "[]"].includes(String.fromCharCode(bytes[0], bytes.at(-1)));

/** For JSON, a sequence of frames, or any other bytes. */
export function forgeContent(content, how) {
  const frames = framesIn(content);
  if (how.layer === "fields" && isJson(content)) return mutateJson(content, how.json);
  if (how.layer !== "fields" || frames.length === 0) return mutateBytes(content, how.bytes);
  const chosen = pick(frames, how.frame);
  const forged = withLengthAndChecksum(mutateBytes(chosen, how.bytes));
  return Buffer.concat(frames.map((frame) => (frame === chosen ? forged : frame)));
}

/** The files of an unencrypted location, with one of them forged. */
export function withForgery(files, name, how) {
  const bytes = files.get(name);
  if (!isSealed(bytes)) return new Map(files).set(name, forgeContent(bytes, how));
  const blocks = storedBlocksOf(bytes);
  const at = how.block % blocks.length;
  blocks[at] =
    how.layer === "stored"
      ? { ...blocks[at], payload: mutateBytes(blocks[at].payload, how.bytes) }
      : { codec: 0, payload: forgeContent(blocksOf(bytes)[at], how) };
  return withBlocks(files, name, blocks);
}

/** The files, with one of them forged, or with other bytes or another name and nothing made right. */
export function withChange(files, name, change, how) {
  if (change === "forged") return withForgery(files, name, how);
  if (change === "bytes") return new Map(files).set(name, mutateBytes(files.get(name), how.bytes));
  const renamed = new Map(files);
  renamed.delete(name);
  return renamed.set(mutateName(name, how.json), files.get(name));
}

export const change = fc.constantFrom("forged", "forged", "forged", "bytes", "name");

/** Replaces an object. If it is a part of a run, whatever lists it gets its new size. */
export function withBlocks(files, name, blocks) {
  const { bytes, lastOffset } = seal(name, files.get(name), blocks);
  const forged = new Map(files).set(name, bytes);
  if (!/part-|runs\//.test(name)) return forged;
  for (const lister of [...files.keys()].filter((each) => /contents$|maps\//.test(each))) {
    const changed = editedJson(files, lister, (json) => {
      for (const [part, key] of placesIn(json))
        if (key === "name" && part.name === withinSource(name))
          Object.assign(part, { size: bytes.length, indexOffset: lastOffset });
    });
    forged.set(lister, changed);
  }
  return forged;
}

/** The bytes of a sealed JSON object, after `edit` has changed it in place. */
export function editedJson(files, name, edit) {
  const json = JSON.parse(blocksOf(files.get(name))[0]);
  edit(json);
  return seal(name, files.get(name), [{ codec: 0, payload: Buffer.from(JSON.stringify(json)) }])
    .bytes;
}
