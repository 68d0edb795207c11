import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scratch } from "./command-line.js";
import { FILE_SOURCE } from "./file-source.js";

async function backedUp() {
  const scene = scratch();
  scene.write("p.mjs", FILE_SOURCE);
  scene.write("a.txt", "hello");
  const printed = await scene.ok("backup text:a.txt r --no-encryption --plugin p.mjs");
  return { ...scene, printed, read: (name) => readFileSync(scene.path(name), "utf8") };
}

test("a plug-in's source is backed up and restored, as records", async () => {
  const { ok, json, printed, read, write } = await backedUp();
  expect(printed).toMatch(/1 record in 1 data set/);
  expect(await ok("list r")).toMatch(/\(text\).*Records/s);
  expect(await json("status text:a.txt --driver=p.mjs")).toMatchObject({ code: 0, healthy: true });
  write("calls", "");
  expect(await ok("restore r TEXT:b.txt --if-absent --plugin p.mjs")).toMatch(/1 record/);
  expect([read("b.txt"), read("calls")]).toEqual(["hello", "open close "]);
});

test("a drill of a plug-in's kind needs the plug-in", async () => {
  const { ok, json } = await backedUp();
  expect((await json("verify r --drill")).error).toMatchObject({
    code: "UNSUPPORTED",
    hint: expect.stringContaining("--plugin"),
  });
  expect(await ok("verify r --drill --plugin p.mjs")).toMatch(/The drill passed.*1 record/);
});

test("what a plug-in's source cannot do is refused", async () => {
  const { json } = await backedUp();
  expect((await json("mark text:a.txt m --plugin p.mjs")).error.code).toBe("UNSUPPORTED");
  expect(await json("export text:a.txt d --plugin p.mjs")).toMatchObject({
    code: 2,
    error: { message: expect.stringMatching(/^A "text:" location is a plug-in's source/) },
  });
});

test.each([
  ["{ sources: { bad: 1 } }", /not a driver package or a plug-in/],
  ["{ sources: { b: () => {} } }", /source named "b"/],
  ["{ schemes: { bad() {} }, sources: { bad() {} } }", /source named "bad"/],
  ["{ sources: { bad: async () => {} } }", /did not return an object/],
  ['{ sources: { bad: () => ({ kind: "k", location: "l" }) } }', /its openSession is missing/],
])("the plug-in %s is wrong usage", async (exported, message) => {
  const { json, write, names } = scratch();
  write("p.mjs", `export default ${exported}`);
  const { code, error } = await json("backup bad:x r --no-encryption --plugin p.mjs");
  expect([code, error.message, names()]).toEqual([2, expect.stringMatching(message), ["p.mjs"]]);
});
