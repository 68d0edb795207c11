import { sourceSuite } from "@stillopen/source-kit/suite";
import { describe, test } from "vitest";
import { knowingEngine, mapSubject, sqliteSubject, storeSubject } from "./subjects.js";

// The guide's LevelDB runs the suite by the page's own program, in guide.test.ts.
describe.concurrent.each(
  Object.entries({
    "the store": sourceSuite(storeSubject),
    "SQLite in WAL mode": sourceSuite(sqliteSubject("WAL")),
    "SQLite in rollback-journal mode": sourceSuite(sqliteSubject("DELETE")),
    "an engine that knows its changes": sourceSuite(mapSubject(knowingEngine)).filter(({ name }) =>
      /increment|empty|drills|a time/.test(name),
    ),
  }),
)("%s", (_, cases) => {
  for (const { name, run } of cases) test(name, run);
});
