import { sourceSuite } from "@stillopen/source-kit/suite";
import { describe, test } from "vitest";
import { knowingEngine, mapSubject, sqliteSubject, storeSubject } from "./subjects.js";

// The guide's LevelDB runs the suite by the page's own program, in guide.test.ts.
describe.each(
  Object.entries({
    "the store": storeSubject,
    "SQLite in WAL mode": sqliteSubject("WAL"),
    "SQLite in rollback-journal mode": sqliteSubject("DELETE"),
    "an engine that knows its changes": mapSubject(knowingEngine),
  }),
)("%s", (_, subject) => {
  for (const { name, run } of sourceSuite(subject)) test(name, run);
});
