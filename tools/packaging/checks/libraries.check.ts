import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PUBLISHED, ROOT } from "../published.js";
import { npm, Project } from "./project.js";

/** For each library, an expression that uses it as `it`, and what that gives. */
const USES = {
  "@stillopen/core": ['it.damaged("x").code', "DAMAGED"],
  "@stillopen/objects": [
    "it.objectDriver({ create() {}, read() {}, stat() {}, list() {}, delete() {} } as never).remote",
    "true",
  ],
  "@stillopen/store": ["typeof it.openStore", "function"],
  "@stillopen/backup": ['it.millisecondsOf("2m", "2m")', "120000"],
  "@stillopen/folder": ['it.folder("uploads").kind', "folder"],
  "@stillopen/sqlite": ['(await it.sqlite("a.db")).kind', "sqlite"],
  "@stillopen/source-kit": ['new it.StateLayout("a").folder', "a-stillopen"],
  "@stillopen/driver-kit": ['await it.memoryObjects().create("a", Buffer.of(1), {})', "created"],
  "@stillopen/driver-local": ['await (await it.local("a").openStorage?.())?.close()', "undefined"],
  "@stillopen/driver-s3": ['it.s3("s3://bucket/a").location', "s3://bucket/a"],
  "@stillopen/driver-azure": ['it.azure("az://container/a").remote', "true"],
};

/** What only some libraries may bring along. */
const HEAVY = {
  "@aws-sdk/": ["@stillopen/driver-s3"],
  "@azure/": ["@stillopen/driver-azure"],
  lmdb: [
    "@stillopen/driver-local",
    "@stillopen/folder",
    "@stillopen/source-kit",
    "@stillopen/sqlite",
  ],
  "@photostructure/sqlite": ["@stillopen/sqlite"],
};

/** These start work when they are loaded. The command's checks run them. */
const PROGRAMS = /(main|thread)\.js$/;

describe.each(["npm", "pnpm"])("installed alone with %s", (manager) => {
  test.each(PUBLISHED.filter(({ exports }) => exports))("$name works", ({ name, folder }) => {
    const project = Project.using(name);
    project.run([...(manager === "npm" ? npm(10) : [manager]), "install", "--ignore-scripts"]);
    const lockfile = project.lockfile(manager).replace(/^overrides:.*?\n\n/ms, "");
    for (const [heavy, users] of Object.entries(HEAVY))
      expect(lockfile.includes(heavy), heavy).toBe(users.includes(name));

    const [use, result] = USES[name];
    const program = `
      (async () => console.log(String(${use})))();
      // @ts-expect-error: without types this would pass.
      it.noSuchExport;`;
    project.write("use.mts", `import * as it from "${name}";${program}`);
    project.write("use.cts", `import it = require("${name}");${program}`);
    project.run([
      ...["tsc", "--strict", "--module", "nodenext", "--target", "es2023", "use.mts", "use.cts"],
      ...["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")],
    ]);
    expect(project.run(["node", "use.cjs"])).toBe(`${result}\n`);

    // Some files load on demand, and what they import has to be there too.
    const imports = readdirSync(join(folder, "dist"), { recursive: true })
      .filter((file) => file.endsWith(".js"))
      .filter((file) => !PROGRAMS.test(file))
      .map((file) => `import "./node_modules/${name}/dist/${file}";`);
    project.write("all.mjs", `${imports.join("\n")}\nimport "./use.mjs";`);
    expect(project.run(["node", "all.mjs"])).toBe(`${result}\n`);
  });
});
