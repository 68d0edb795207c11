import { pathToFileURL } from "node:url";
import { hasMinio, startAzurite, startMinio } from "@stillopen/test-servers";
import { afterAll, expect, test } from "vitest";
import { Database } from "../../end-to-end/harness/database.js";
import { Project } from "./project.js";

const STILLOPEN = "node_modules/.bin/stillopen";
const RECORDS = '{"key":"a","value":{"balance":100}}\n{"key":"b","value":[1,2]}\n';

/** As on a machine that has no compiler. */
const NO_COMPILER = { CC: "false", CXX: "false" };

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

test("npm installs the packed command without a compiler", () => {
  const project = Project.using("stillopen");
  Object.assign(project.env, NO_COMPILER);
  project.run(["npm", "install"]);
  expectStoreRestored(project);
  expectDatabaseRestored(project);
});

test("pnpm installs the packed command with every build script refused", () => {
  const project = Project.using("stillopen");
  project.run(["pnpm", "install"]);
  expectStoreRestored(project);
  expectDatabaseRestored(project);
});

test("npm installs the command from Git", () => {
  const origin = Project.ofCheckout();
  origin.run(["git", "init"]);
  origin.run(["git", "add", "."]);
  origin.run(["git", "-c", "user.name=check", "-c", "user.email=", "commit", "-m", "Check"]);

  const project = new Project();
  Object.assign(project.env, NO_COMPILER);
  project.run(["npm", "install", `git+${pathToFileURL(origin.path())}`]);
  expectStoreRestored(project);
  expectDatabaseRestored(project);
});
