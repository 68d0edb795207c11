import { Database } from "../../harness/database.js";

/** Examples take it that the reader's app has a database. */
export function createAppDatabase(folder) {
  new Database(`${folder}/app.db`).exec("create table t (n); insert into t values (1)").close();
}
