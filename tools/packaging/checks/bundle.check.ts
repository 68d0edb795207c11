import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { Database } from "../../end-to-end/harness/database.js";
import { npm, Project } from "./project.js";

const APP = `
  import { backup, openRepository, restore } from "@stillopen/backup";
  import { local } from "@stillopen/driver-local";
  import { sqlite } from "@stillopen/sqlite";
  import { openStore } from "@stillopen/store";

  (async () => {
    const open = (name) => openRepository(local(name), { passphrase: "correct horse" });
    const [ofStore, ofDatabase] = [await open("r1"), await open("r2")];
    const store = await openStore(local("bank"));
    await (await store.dataSet("accounts")).put("a", 100);
    await backup(store, ofStore);
    await store.close();
    await restore(ofStore, local("bank-2"));
    const restored = await openStore(local("bank-2"));
    console.log(await (await restored.dataSet("accounts")).get("a"));
    await restored.close();

    const database = await sqlite("app.db");
    await backup(database, ofDatabase);
    await database.close();
    await restore(ofDatabase, await sqlite("app-2.db"));
  })();`;

test("an app that esbuild has bundled works without our packages, and says at once if it has them", () => {
  const project = Project.using("stillopen");
  project.run([...npm(10), "install", "--ignore-scripts"]);
  project.write("app.js", APP);
  // Enough to start the workers.
  new Database(project.path("app.db"))
    .exec("create table t (n); insert into t values (zeroblob(30000000))")
    .close();
  const bundle = (outfile, external) => {
    const format = outfile.endsWith(".mjs") ? "esm" : "cjs";
    const options = { bundle: true, platform: "node", logLevel: "silent", format };
    buildSync({
      ...options,
      absWorkingDir: project.path(),
      entryPoints: ["app.js"],
      outfile,
      external,
    });
    return ["node", outfile];
  };

  // What someone would leave out who only follows esbuild's own errors.
  const addons = ["lmdb", "lz4-napi", "@node-rs/*", "msgpackr", "@photostructure/sqlite"];
  for (const outfile of ["whole.mjs", "whole.cjs"]) {
    const { status, stderr } = project.attempt(bundle(outfile, addons));
    expect(status).toBe(1);
    expect(stderr).toMatch(/StillOpenError: @stillopen\/\S+ has been bundled into the app/);
  }

  expect(project.run(bundle("bundled.cjs", ["@stillopen/*"]))).toBe("100\n");
  const restored = new Database(project.path("app-2.db"));
  expect(restored.prepare("select length(n) as n from t").all()).toEqual([{ n: 30_000_000 }]);
  restored.close();
});
