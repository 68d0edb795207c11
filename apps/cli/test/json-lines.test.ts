import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import fc from "fast-check";
import { expect, test } from "vitest";
import { recordsOf } from "../modules/import/records.js";
import { formatRecord, parseRecord } from "../modules/json-lines/record.js";
import { scratch } from "./command-line.js";

const parse = (text) => parseRecord(Buffer.from(text));

async function read(bytes, chunkBytes = 7) {
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += chunkBytes) yield bytes.subarray(at, at + chunkBytes);
  }
  const all = [];
  for await (const group of recordsOf(chunks())) all.push(...group);
  return all.map(({ key, value }) => ({ key, value }));
}

const text = fc.string({ unit: "binary", maxLength: 8 });
const name = fc.oneof(text, fc.constantFrom("types", "$date", "0", "length", "constructor"));
const { key, value } = fc.letrec((tie) => ({
  key: fc.oneof({ maxDepth: 2 }, text, fc.double({ noNaN: true }), fc.array(tie("key"))),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, undefined, true, -0, Number.NaN, Infinity, -Infinity, 2 ** 63, 1e21),
    text,
    fc.double(),
    fc.double({ min: 2 ** 53, max: 1e22 }),
    fc.bigInt(-(2n ** 63n), 2n ** 64n - 1n),
    fc.date({ noInvalidDate: true }),
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(name, tie("value"), { maxKeys: 4, noNullPrototype: true }),
  ),
}));

test("whatever a store holds survives export and import", async () => {
  const store = await openStore(local(scratch().path("store")));
  const [from, to] = [await store.dataSet("from"), await store.dataSet("to")];
  const record = fc.record({ key, value: value.filter((each) => each !== undefined) });
  const records = fc.sample(record, { seed: 1, numRuns: 3000 });
  records.push({ key: [Infinity, [-Infinity]], value: [undefined] });
  await store.transaction((tx) => {
    for (const each of records) tx.put(from, each.key, each.value);
  });
  const held = [];
  for await (const each of from.scan()) held.push(each);
  const exported = held.map((each) => `${formatRecord(each)}\n`).join("");
  const imported = await read(Buffer.from(exported), 1000);
  await store.transaction((tx) => {
    for (const each of imported) tx.put(to, each.key, each.value);
  });
  const again = [];
  for await (const each of to.scan()) again.push(each);
  await store.close();
  expect(held.length).toBeGreaterThan(2000);
  expect(again).toEqual(held);
  expect(again.map(formatRecord)).toEqual(held.map(formatRecord));
});

test("plain JSON is written plainly and never reinterpreted", () => {
  const lookalikes = fc.constantFrom(
    { $date: "2026-01-01T00:00:00.000Z" },
    { types: "date" },
    "NaN",
  );
  const check = (json) => {
    const line = JSON.stringify({ key: "k", value: json });
    expect(parse(line)).toEqual(JSON.parse(line));
    expect(formatRecord(JSON.parse(line))).toBe(line);
  };
  fc.assert(fc.property(fc.oneof(fc.jsonValue(), lookalikes), check), { seed: 2, numRuns: 500 });
});

test("types name the stand-ins", () => {
  const value = { at: new Date(0), list: [1, 2n, undefined, -0], raw: Uint8Array.of(1, 2) };
  expect(JSON.parse(formatRecord({ key: Infinity, value }))).toEqual({
    key: "Infinity",
    value: { at: "1970-01-01T00:00:00.000Z", list: [1, "2", null, 0], raw: "AQI=" },
    types: {
      key: "number",
      value: {
        at: "date",
        list: { 1: "bigint", 2: "undefined", 3: "negative-zero" },
        raw: "bytes",
      },
    },
  });
});

const [A, B] = ['{"key":"é","value":"😀"}', '{"key":2,"value":null}'];

test.each([
  `${A}\n${B}`,
  `\ufeff${A}\r\n${B}\r\n`,
  `\n \t\r\n${A}\n\n${B}\n\n`,
  `\ufeff${A}\n\ufeff${B}\n`,
])("reads %j", async (content) => {
  expect(await read(Buffer.from(content))).toEqual([JSON.parse(A), JSON.parse(B)]);
});

const withValue = (json, types = "") => `{"key":1,"value":${json}${types && `,"types":${types}`}}`;

test.each([
  [Buffer.from(`${A}\n`, "utf16le"), /line 1: .*UTF-16/],
  [Buffer.from(`\ufeff${A}\n`, "utf16le"), /line 1: .*UTF-16/],
  [Buffer.from(`${A}\n`, "utf16le").swap16(), /line 1: .*UTF-16/],
  [Buffer.from(`${B}\n${withValue('"é"')}`, "latin1"), /line 2: .*not valid UTF-8/],
  [`[${A},${B}]`, /line 1: .*JSON array/],
  [`[\n${A}\n]`, /line 1: .*JSON array/],
  [JSON.stringify(JSON.parse(A), null, 2), /line 1: .*pretty-printed/],
  [`${A},\n${B}`, /line 1: .*comma/],
  [`${A}\r${B}\r`, /line 1: .*CR/],
  ["key,value\na,1\n", /line 1: .*CSV/],
  ['"key";"value"\n', /line 1: .*CSV/],
  [`${A}\n\n{"key":1}`, /line 3: .*no "value"/],
  ['{"id":1,"value":2}', /no "key" and an unknown field "id"/],
  ['{"key":1,"value":2,"note":3}', /unknown field "note"/],
  [withValue("[NaN]"), /no NaN/],
  ["```json", /Markdown/],
  ["12", /not a JSON object/],
  ['{"key":null,"value":1}', /key cannot be null/],
  [`{"key":"${"k".repeat(2000)}","value":1}`, /key's size/],
  [withValue('"\\ud800"'), /surrogate/],
  [withValue('{"__proto__":1}'), /__proto__/],
  [withValue("[".repeat(50_000) + "]".repeat(50_000)), /nesting/],
  ['{"key":9007199254740993,"value":1}', /9007199254740993 .* 9007199254740992/],
  [withValue('{"a\\"":[-12345678901234567890]}'), /does not fit/],
  [withValue("9007199254740993.0"), /does not fit/],
  [withValue("9.007199254740993e15"), /does not fit/],
  [withValue("1e999"), /become Infinity/],
  [withValue("1e-999"), /become 0/],
  [withValue('"2026-02-30T00:00:00.000Z"', '{"value":"date"}'), /says date/],
  [withValue('"not base64!"', '{"value":"bytes"}'), /says bytes/],
  [withValue('""', '{"value":"bigint"}'), /says bigint/],
  [withValue("5", '{"value":"undefined"}'), /says undefined/],
  [withValue("5", '{"value":"money"}'), /one of date/],
  [withValue("[]", '{"value":{"length":"negative-zero"}}'), /does not have/],
  [withValue("{}", '{"value":{"__proto__":{}}}'), /does not have/],
  [withValue("1", '"date"'), /must be an object/],
])("refuses bad input %#", async (content, message) => {
  await expect(read(Buffer.from(content), 4096)).rejects.toThrow(message);
});

test.each(["9007199254740992", "1e21", "0e5", "0.12345678901234567890", '[",9007199254740993"]'])(
  "takes the value %s",
  (json) => expect(parse(withValue(json)).value).toEqual(JSON.parse(json)),
);
