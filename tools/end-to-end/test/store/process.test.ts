import { mkdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { openSpec } from "../../harness/locations.js";
import { closing, scratch } from "../../harness/scratch.js";
import { run } from "./actors.js";

const node = process.execPath;
const IMPORTS = `import { openStore } from "@stillopen/store";
  import { local } from "@stillopen/driver-local";`;
const REQUIRES = `const { openStore } = require("@stillopen/store");
  const { local } = require("@stillopen/driver-local");`;
// LMDB's own code reports a refused page write on standard error, and has no switch for that.
const SILENT_BUT_FOR_LMDB = /^(Write error: [\w ]+ position \d+, size \d+)*$/;
const works = (...command) =>
  run(...command, "true").then(
    () => true,
    () => false,
  );

test.each([
  ["module", IMPORTS],
  ["commonjs", REQUIRES],
])("a %s script prints nothing, and ends with a store left open", async (type, header) => {
  const data = scratch()("store");
  const script = `${header} (async () => {
    const [left, closed] = await Promise.all([1, 2].map(() => openStore(local(process.argv[1]))));
    await (await closed.dataSet("set")).put(1, "written back");
    await closed.close();
    await (await left.dataSet("set")).put(2, "only logged");
    process.exitCode = process.listenerCount("SIGINT") + process.listenerCount("SIGTERM");
  })()`;
  expect(await run(node, `--input-type=${type}`, "-e", script, data)).toEqual({
    stdout: "",
    stderr: "",
  });
  const set = await closing(await openSpec({ data })).dataSet("set");
  expect([await set.get(1), await set.get(2)]).toEqual(["written back", "only logged"]);
});

test("another PID namespace is refused while the store is open here", async () => {
  const unshare = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child"];
  const data = scratch()("store");
  const script = `${IMPORTS} await openStore(local(process.argv[1])).then(
    (store) => store.close().then(() => console.log("opened")), (error) => console.log(error.code))`;
  // Where namespaces cannot be made, the second process shares ours, and must be let in.
  const apart = await works(...unshare);
  const attempt = () =>
    run(...(apart ? unshare : []), node, "--input-type=module", "-e", script, data);
  const store = closing(await openSpec({ data }));
  expect((await attempt()).stdout).toBe(apart ? "LOCKED\n" : "opened\n");
  await store.close();
  expect((await attempt()).stdout).toBe("opened\n");
});

describe.each([
  ["the log", 4096, false],
  ["storage", 20_000, true],
])("when %s fills the disk", (part, blocks, reopen) => {
  test("the error is clear, and nothing acknowledged is lost", async () => {
    const spec = { data: scratch()("store") };
    // Blocks have 512 bytes. The larger limit is above the size of any segment.
    const script = `ulimit -f ${blocks}; exec "$0" filler.js "$1"`;
    const input = JSON.stringify({ spec, bytes: 1_000_000, reopen });
    const { stdout, stderr } = await run("sh", "-c", script, node, input);
    const { acknowledged, ...failure } = JSON.parse(stdout);
    expect({ ...failure, stderr }).toEqual({
      code: "DISK_FULL",
      message: expect.stringContaining(part === "storage" ? "store/data" : "store/log"),
      stderr: expect.stringMatching(SILENT_BUT_FOR_LMDB),
    });

    const store = closing(await openSpec(spec));
    const set = await store.dataSet("set");
    expect(await store.listDataSets()).toMatchObject([{ count: acknowledged }]);
    for (let key = 0; key < acknowledged; key++) {
      expect(Buffer.alloc(1_000_000, key).equals(await set.get(key))).toBe(true);
    }
    await set.put("again", true);
    await store.close();
  });
});

const mountable = await works("unshare", "--map-root-user", "--mount");

// A limit on file size is the nearest thing where no volume can be mounted; the tests above use it.
for (const reopen of mountable ? [false, true] : []) {
  test(`a volume that runs out of blocks (with write-backs: ${reopen})`, async () => {
    const at = scratch();
    mkdirSync(at("volume"));
    const spec = { data: at("volume", "store") };
    const input = JSON.stringify({
      spec,
      ballast: at("volume", "ballast"),
      bytes: 200_000,
      reopen,
    });
    const script = 'mount -t tmpfs -o size=3700k none "$2" && exec "$0" filler.js "$1"';
    const command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script];
    const { stdout, stderr } = await run(...command, node, input, at("volume"));
    const report = JSON.parse(stdout);
    expect({ ...report, stderr }).toMatchObject({
      code: "DISK_FULL",
      found: report.acknowledged,
      stderr: expect.stringMatching(SILENT_BUT_FOR_LMDB),
    });
    expect(report.found).toBeGreaterThan(1);
  });
}
