import { expect } from "vitest";
import { Database } from "../../end-to-end/harness/database.js";

export const STILLOPEN = "node_modules/.bin/stillopen";
const RECORDS = '{"key":"a","value":{"balance":100}}\n{"key":"b","value":[1,2]}\n';

/** Has the installed command back up and restore a database, and a store in a folder and on each server. */
export function expectMainJob(project, servers = []) {
  Object.assign(project.env, ...servers.map(({ env }) => env));
  project.env.STILLOPEN_PASSPHRASE = "correct horse";
  project.run([STILLOPEN, "import", "bank", "accounts"], RECORDS);
  for (const [index, repository] of ["backups", ...servers.map(({ url }) => url())].entries()) {
    project.run([STILLOPEN, "backup", "bank", repository]);
    project.run([STILLOPEN, "restore", repository, `bank-${index}`]);
    expect(project.run([STILLOPEN, "export", `bank-${index}`, "accounts"])).toBe(RECORDS);
  }

  new Database(project.path("app.db")).exec("create table t (n); insert into t values (7)").close();
  project.run([STILLOPEN, "backup", "sqlite:app.db", "database-backups"]);
  project.run([STILLOPEN, "restore", "database-backups", "sqlite:app-2.db"]);
  const restored = new Database(project.path("app-2.db"));
  expect(restored.prepare("select n from t").all()).toEqual([{ n: 7 }]);
  restored.close();
}
