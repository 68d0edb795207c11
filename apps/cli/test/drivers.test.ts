import { mkdirSync } from "node:fs";
import { hasMinio, startAzurite, startMinio } from "@stillopen/test-servers";
import { expect, onTestFinished, test } from "vitest";
import { linesOf, scratch } from "./command-line.js";
import { FOLDER_DRIVER } from "./folder-driver.js";

async function started(start) {
  const server = await start();
  onTestFinished(() => server.stop());
  return server;
}

test("a store on Azure with its own passphrase, and a repository on disk with none", async () => {
  const server = await started(startAzurite);
  const { ok, json, write } = scratch(server.env);
  const [store, target] = [server.url(), server.url()];
  const own = "--store-passphrase-file p";
  write("p", "the store's\n");
  expect((await json(`import ${store} d`)).error.code).toBe("PASSPHRASE_REQUIRED");
  await ok(`import ${store} d ${own}`, { input: linesOf(50) });
  await ok(`backup ${store} r --no-encryption ${own}`);
  await ok(`restore r ${target} ${own}`);
  const env = { STILLOPEN_PASSPHRASE: "the store's" };
  expect(await ok(`export ${target} d`, { env })).toBe(linesOf(50));
});

test.skipIf(!hasMinio())("an unencrypted store and an encrypted repository on S3", async () => {
  const server = await started(startMinio);
  const { ok, json } = scratch(server.env);
  const [store, repo] = [server.url(), server.url()];
  const env = { STILLOPEN_PASSPHRASE: "secret" };
  await ok(`import ${store} d --no-encryption`, { input: linesOf(50) });
  expect((await json(`backup ${store} ${repo}`, { env })).error.code).toBe("NOT_ENCRYPTED");
  await ok(`backup ${store} ${repo} --no-store-encryption`, { env });
  expect(await json(`list ${repo}`, { env })).toMatchObject({ encrypted: true });
  await ok(`restore ${repo} t`, { env });
  expect(await ok("export t d")).toBe(linesOf(50));
});

test("--driver loads a package from the working directory", async () => {
  const { ok, json, write, path } = scratch({ STILLOPEN_PASSPHRASE: "secret" });
  mkdirSync(path("node_modules/far"), { recursive: true });
  write("node_modules/far/package.json", '{"exports":{".":{"import":"./far.mjs"}}}');
  write("node_modules/far/far.mjs", FOLDER_DRIVER);
  write("none.mjs", "export default { schemes: {} }");
  write("wrong.mjs", "export default {}");
  expect((await json("list r --driver wrong.mjs")).error.message).toMatch(/not a driver package/);
  await ok("import s d", { input: linesOf(50) });
  await ok("--driver far backup s far://r --driver none.mjs");

  const restore = "restore far://r far://t --driver far";
  expect(await json(restore, { env: { FAIL_CREATE: "^data/" } })).toMatchObject({
    code: 3,
    error: { code: "DISK_FULL", details: { incomplete: true } },
  });
  await ok(restore);
  expect(await ok("export far://t d --driver far")).toBe(linesOf(50));
});

test("a failure half-way through an import names the lines that are in", async () => {
  const { ok, json, write } = scratch({ STILLOPEN_PASSPHRASE: "secret" });
  const wide = (count) => linesOf(count, (key) => ({ key, value: "x".repeat(1000) }));
  write("d.mjs", FOLDER_DRIVER);
  const env = { FAIL_CREATE: "^log/.*000003$" };
  const { code, error } = await json("import far://s d --driver d.mjs", { input: wide(6000), env });
  expect(code).toBe(1);
  expect(error.details.records).toBeGreaterThan(0);
  expect(await ok("export far://s d --driver d.mjs")).toBe(wide(error.details.importedThroughLine));
});

test("driver check passes a folder, and fails a broken driver", async () => {
  const { json, run, write } = scratch();
  expect(await json("driver check here")).toMatchObject({ code: 0, passed: true });
  write("d.mjs", FOLDER_DRIVER);
  const broken = await run("driver check far://x --driver d.mjs", { env: { LOSE_DELETES: "1" } });
  expect(broken).toMatchObject({ code: 1, stdout: expect.stringMatching(/^FAIL .*delet/m) });
});
