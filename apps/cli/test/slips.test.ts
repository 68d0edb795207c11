import { expect, test } from "vitest";
import { checkedPath } from "../modules/locations/typed-path.js";
import { linesOf, scratch } from "./command-line.js";
import { storesIn } from "./stores.js";

test.each([
  ["s3//bucket/app", /mistyped URL/],
  ["az;//container", /mistyped URL/],
  ["REPO=s3://bucket", /mistyped URL/],
  ['"s3://bucket/app"', /quote/],
  ["~/backups", /~/],
  ["$REPO", /variable/],
  ["me@host:/backups", /SSH/],
  ["/backups\r", /line end/],
])("%j is no folder unless it is spelled out", (path, cause) => {
  expect(() => checkedPath(path)).toThrow(cause);
  expect(checkedPath(`./${path}/`)).toBe(`./${path}/`);
});

test.each(["s3/app", "backups//app", "~old", "a$b", "me@2026", "my böck ups", "C:\\data"])(
  "%j is a folder",
  (path) => expect(checkedPath(path)).toBe(path),
);

test("a slip of the hand or of a script changes nothing", async () => {
  const { ok, run, names, path, write } = scratch();
  const { put, read, backUp, using } = storesIn(path);
  const position = await put("s", { a: 1 });
  await backUp("s");
  write("in.jsonl", linesOf(1));
  for (const [line, cause] of [
    [`undo s ${position} --repository --dry-run`, /--repository has no value/],
    ["restore r t --logs --dry-run", /--logs has no value/],
    ["backup s s3//bucket --no-encryption", /mistyped URL/],
    ["restore r sqlite:~/app.db", /starts with ~/],
    ["import s in.jsonl", /name is missing/],
  ])
    expect(await run(line)).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
  expect(names()).toEqual(["in.jsonl", "r", "s"]);
  expect(await read("s")).toEqual({ a: 1 });
  expect(await using("s", (store) => store.listDataSets())).toMatchObject([{ name: "accounts" }]);
  expect(await ok("hold s --copy-at=--x -- echo --logs --json")).toBe("--logs --json\n");
});
