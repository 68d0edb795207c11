import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { hasMinio, startAzurite, startMinio } from "@stillopen/test-servers";
import { afterAll, expect, test } from "vitest";
import { manifestIn, ROOT } from "../published.js";
import { Project } from "./project.js";

const require = createRequire(join(ROOT, "packages/sqlite/"));
const Database = require("better-sqlite3");
const STILLOPEN = "node_modules/.bin/stillopen";
const RECORDS = '{"key":"a","value":{"balance":100}}\n{"key":"b","value":[1,2]}\n';

/** As on a machine that can neither download a binary of better-sqlite3 nor compile one. */
const NO_COMPILER = { npm_config_build_from_source: "better-sqlite3", CC: "false", CXX: "false" };

/** Settings under which better-sqlite3 takes the workspace's binary for its download. */
function prebuilt() {
  const folder = dirname(require.resolve("better-sqlite3/package.json"));
  const { version } = manifestIn(folder);
  const { platform, arch, versions } = process;
  const name = `better-sqlite3-v${version}-node-v${versions.modules}-${platform}-${arch}.tar.gz`;
  const downloads = new Project();
  downloads.run(["tar", "-czf", name, "-C", folder, "build/Release/better_sqlite3.node"]);
  const env = {
    npm_config_better_sqlite3_local_prebuilds: downloads.path(),
    npm_config_build_from_source: "false",
  };
  return { env, overrides: { "better-sqlite3": version } };
}

// An install takes the newest cloud SDKs that fit, and not those of our lockfile.
const servers = await Promise.all([startAzurite(), ...(hasMinio() ? [startMinio()] : [])]);
afterAll(() => Promise.all(servers.map((server) => server.stop())));

function expectStoreRestored(project) {
  Object.assign(project.env, ...servers.map(({ env }) => env));
  project.env.STILLOPEN_PASSPHRASE = "correct horse";
  project.run([STILLOPEN, "import", "bank", "accounts"], RECORDS);
  for (const [index, repository] of ["backups", ...servers.map(({ url }) => url())].entries()) {
    project.run([STILLOPEN, "backup", "bank", repository]);
    project.run([STILLOPEN, "restore", repository, `bank-${index}`]);
    expect(project.run([STILLOPEN, "export", `bank-${index}`, "accounts"])).toBe(RECORDS);
  }
}

function expectDatabaseRestored(project) {
  new Database(project.path("app.db")).exec("create table t (n); insert into t values (7)").close();
  project.run([STILLOPEN, "backup", "sqlite:app.db", "database-backups"]);
  project.run([STILLOPEN, "restore", "database-backups", "sqlite:app-2.db"]);
  const restored = new Database(project.path("app-2.db"));
  expect(restored.prepare("select n from t").all()).toEqual([{ n: 7 }]);
  restored.close();
}

function expectAdviceOnSqlite(project) {
  const { status, stderr } = project.attempt([STILLOPEN, "backup", "sqlite:app.db", "nowhere"]);
  expect(status).not.toBe(0);
  expect(stderr).toMatch(/SQLite needs the package better-sqlite3.*npm install.*approve-builds/s);
}

test("npm installs the packed command without a compiler, and SQLite can be added", () => {
  const project = Project.using("stillopen");
  Object.assign(project.env, NO_COMPILER);
  project.run(["npm", "install"]);
  expectStoreRestored(project);
  expectAdviceOnSqlite(project);

  const { env, overrides } = prebuilt();
  Object.assign(project.env, env);
  project.run(["npm", "install", `better-sqlite3@${overrides["better-sqlite3"]}`]);
  expectDatabaseRestored(project);
});

test("pnpm installs the packed command with every build script refused", () => {
  const project = Project.using("stillopen");
  project.run(["pnpm", "install"]);
  expectStoreRestored(project);
  expectAdviceOnSqlite(project);
});

test("npm installs the command from Git", () => {
  const origin = Project.ofCheckout();
  origin.run(["git", "init"]);
  origin.run(["git", "add", "."]);
  origin.run(["git", "-c", "user.name=check", "-c", "user.email=", "commit", "-m", "Check"]);

  const { env, overrides } = prebuilt();
  const project = new Project({ overrides });
  Object.assign(project.env, NO_COMPILER, env);
  project.run(["npm", "install", `git+${pathToFileURL(origin.path())}`]);
  expectStoreRestored(project);
  expectDatabaseRestored(project);
});
