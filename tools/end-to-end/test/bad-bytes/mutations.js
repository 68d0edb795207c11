import fc from "fast-check";

const run = (byte, length) => Array(length).fill(byte);

/** Extremes of lengths, counts and varints, and the MessagePack headers that announce the most. */
const EXTREMES = [
  ...[0, 1, 2, 0x7f, 0x80, 0xff].map((byte) => [byte]),
  run(0, 4),
  run(0xff, 4),
  run(0xff, 10),
  [0x7f, 0xff, 0xff, 0xff],
  [0xff, 0xff, 0xff, 0x7f],
  [...run(0xff, 4), 0x0f],
  [...run(0xff, 7), 0x7f],
  [0xdd, 0x01, 0xff, 0xff, 0xff],
  ...[0xc6, 0xc9, 0xdb, 0xdd, 0xdf].map((type) => [type, ...run(0xff, 4)]),
];

/** A number that picks a place. fast-check's leaning to small ones would pick only the first few. */
export const choice = fc.noBias(fc.nat(2 ** 30));
export const pick = (items, number) => items[number % items.length];

/** `{ at, remove, insert }`, where `remove` may be "same" or "rest"; or `{ at, flip }`; or `{ at, repeat }`. */
const patch = fc.oneof(fc.constantFrom(...EXTREMES), fc.array(fc.nat(255), { minLength: 1 }));
export const byteMutation = fc.oneof(
  { weight: 3, arbitrary: fc.record({ at: choice, flip: fc.nat(7) }) },
  { weight: 4, arbitrary: fc.record({ at: choice, remove: fc.constant("same"), insert: patch }) },
  fc.record({ at: choice, remove: fc.nat(1), insert: patch }),
  fc.record({ at: choice, remove: fc.oneof(fc.integer({ min: 1, max: 16 }), fc.constant("rest")) }),
  fc.record({ at: choice, repeat: fc.integer({ min: 1, max: 64 }) }),
);

export function mutateBytes(bytes, { at: number, flip, repeat, remove, insert = [] }) {
  // Headers are short, and hold most of what there is to get wrong.
  const at = (number >> 2) % (number % 4 === 0 ? Math.min(bytes.length, 48) : bytes.length) || 0;
  const splice = (count, added) =>
    Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + count)]);
  if (flip !== undefined) return splice(1, [bytes[at] ^ (1 << flip)]);
  if (repeat) return splice(0, bytes.subarray(at, at + repeat));
  return splice({ same: insert.length, rest: bytes.length }[remove] ?? remove, insert);
}

export const WAYS_OUT = ["../../escaped", "a/../../../escaped", "/escaped", "..\\..\\escaped"];
const NUMBERS = [0, 1, -1, 0.5, 2 ** 31, 2 ** 32, 2 ** 48 - 1, 2 ** 48, 2 ** 53 - 1];
const TEXTS = ["", "\0", "__proto__", "0".repeat(16), "x".repeat(5000), "\uffff", ...WAYS_OUT];

export const jsonMutation = fc.record({
  at: choice,
  how: fc.constantFrom(
    "extreme",
    "extreme",
    "extreme",
    "near",
    "borrow",
    "remove",
    "repeat",
    "retype",
  ),
  with: choice,
});

/** Every `[holder, key]` in a value. */
export function placesIn(holder) {
  if (typeof holder !== "object" || holder === null) return [];
  return Object.keys(holder).flatMap((key) => [[holder, key], ...placesIn(holder[key])]);
}

/** Changes one field. Most changes keep its type, so that they get past the schema. */
export function mutateJson(bytes, { at, how, with: number }) {
  const root = [JSON.parse(bytes)];
  const places = placesIn(root);
  const [holder, key] = pick(places, at);
  const old = holder[key];
  const alike = places
    .map(([each, name]) => each[name])
    .filter((each) => typeof each === typeof old);
  if (how === "remove" && Array.isArray(holder)) holder.splice(key, 1);
  else if (how === "remove") delete holder[key];
  else if (how === "repeat" && Array.isArray(holder)) holder.push(old);
  else if (how === "retype") holder[key] = pick([null, true, 7, "text", [], {}], number);
  else if (how === "borrow") holder[key] = structuredClone(pick(alike, number));
  else if (typeof old === "number")
    holder[key] = pick(how === "near" ? [old - 1, old + 1] : NUMBERS, number);
  else if (typeof old === "string")
    holder[key] = pick(how === "near" ? [old.slice(0, -1), `${old}0`] : TEXTS, number);
  else holder[key] = Array.isArray(old) ? pick([[], old.toReversed()], number) : {};
  return Buffer.from(JSON.stringify(root[0] ?? null));
}

/** Names are parsed too. This changes one number or id in one, or adds to its end. */
export function mutateName(name, { at, with: number }) {
  const { 0: old, index } = pick([...name.matchAll(/\b[0-9a-f]+\b|$/g)], at);
  const near = (step) =>
    String(Math.abs(Number.parseInt(old, 10) + step || 1)).padStart(old.length, "0");
  const text = pick(
    [
      near(1),
      near(-1),
      "0".repeat(old.length || 1),
      "9".repeat(old.length || 1),
      "9".repeat(30),
      "x",
    ],
    number,
  );
  return name.slice(0, index) + text + name.slice(index + old.length);
}
