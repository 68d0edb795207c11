import { isDeepStrictEqual } from "node:util";
import { rangeHolds } from "@stillopen/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeKey, encodeBounds, encodeKey } from "../modules/encoding/keys.js";
import { decodeValue, encodeValue } from "../modules/encoding/values.js";
import { anyBounds, compareKeys, nearKey, withinBounds } from "./key-model.js";
import { refusal } from "./stores.js";

const text = fc.string({ unit: "binary", size: "medium" });
const { key: anyKey } = fc.letrec((tie) => ({
  key: fc.oneof(
    nearKey,
    text,
    fc.double({ noNaN: true }).map((number) => number + 0),
    fc.array(tie("key"), { maxLength: 3 }),
  ),
}));

test("addresses sort as their keys do, and give the keys back", () => {
  const holds = (a, b) =>
    Buffer.compare(encodeKey(1, a), encodeKey(1, b)) === compareKeys(a, b) &&
    isDeepStrictEqual(decodeKey(encodeKey(1, a)), a);
  fc.assert(fc.property(anyKey, anyKey, holds), { seed: 1, numRuns: 2000 });
  fc.assert(fc.property(nearKey, nearKey, holds), { seed: 2, numRuns: 3000 });
  expect(encodeKey(1, -0)).toEqual(encodeKey(1, 0));
});

test("bounds hold exactly the keys that meet them, and none of another data set", () => {
  const holds = (bounds, keys) => {
    const range = encodeBounds(255, bounds);
    const inside = (key) => [254, 255, 256].filter((id) => rangeHolds(range, encodeKey(id, key)));
    return keys.every((key) => `${inside(key)}` === (withinBounds(key, bounds) ? "255" : ""));
  };
  const keys = fc.array(nearKey, { minLength: 20 });
  fc.assert(fc.property(anyBounds, keys, holds), { seed: 3, numRuns: 1000 });
});

test("what is not a key is refused", async () => {
  for (const key of [Number.NaN, null, undefined, true, 1n, {}, "\ud800", [[null]], Array(1)]) {
    await refusal(() => encodeKey(1, key), "INVALID_ARGUMENT");
  }
});

const name = fc.oneof(text, fc.constantFrom("constructor", "toJSON", "hasOwnProperty", "0", ""));
const { value: anyValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    fc.constantFrom(null, true, false, -0),
    fc.double(),
    fc.maxSafeInteger(),
    fc.bigInt(-(2n ** 63n), 2n ** 64n - 1n),
    fc.date({ noInvalidDate: true }),
    text,
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc.array(tie("value"), { maxLength: 4 }).map((parts) => [...parts]),
    fc.array(fc.tuple(name, tie("value")), { maxLength: 4 }).map(Object.fromEntries),
  ),
}));
const comesBack = (value) => isDeepStrictEqual(decodeValue(encodeValue(value)), value);

test("any value comes back the same", () => {
  fc.assert(fc.property(anyValue, comesBack), { seed: 4, numRuns: 3000 });
});

test.each([
  ["a short string with a byte order mark", "\ufeffa"],
  ["a long string with a byte order mark", `\ufeff${"é".repeat(500)}`],
  ["an undefined property", { a: undefined }],
  ["70,000 properties", Object.fromEntries(Array.from({ length: 70_000 }, (_, n) => [`k${n}`, n]))],
  ["dates at the edges", [-8.64e15, -1, 0, 2 ** 32 * 1000, 8.64e15].map((ms) => new Date(ms))],
])("%s comes back the same", (_, value) => {
  expect(comesBack(value)).toBe(true);
});

test.each([
  ["undefined", undefined],
  ["a Map", new Map()],
  ["a Set, deep inside", { a: [new Set()] }],
  ["a class instance", new (class Account {})()],
  ["a function", { run() {} }],
  ["a Float64Array", new Float64Array(1)],
  ["an invalid Date", new Date(Number.NaN)],
  ["a huge bigint", 2n ** 64n],
  ["half a surrogate pair", { "\ud800": 1 }],
  ["a property named __proto__", JSON.parse('{"__proto__":1}')],
  ["a property named by a symbol", { [Symbol("id")]: 1 }],
  ["an array with a named property", Object.assign([1], { total: 1 })],
])("%s is refused", async (_, value) => {
  await refusal(() => encodeValue(value), "INVALID_ARGUMENT");
});
