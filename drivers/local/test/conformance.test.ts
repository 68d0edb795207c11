import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  checkDriver,
  coordinatorSuite,
  dataSetStorageSuite,
  logSinkSuite,
} from "@stillopen/driver-kit";
import { describe, expect, onTestFinished, test } from "vitest";
import { local } from "../dist/index.js";

const placesOf = (open) => () => {
  const folder = mkdtempSync(join(tmpdir(), "stillopen-"));
  return {
    open: () => open(local(folder)),
    cleanUp: () => rmSync(folder, { recursive: true, force: true }),
  };
};

test("a folder's objects pass, and so does all that is built on them", async () => {
  const place = placesOf((driver) => driver)();
  onTestFinished(place.cleanUp);
  const report = await checkDriver(place.open());
  expect(report.cases.filter(({ ok }) => !ok)).toEqual([]);
  expect(report.fitFor).toEqual(["repository", "store"]);
});

describe.each(
  Object.entries({
    DataSetStorage: dataSetStorageSuite(placesOf((driver) => driver.openStorage())),
    LogSink: logSinkSuite(
      placesOf((driver) => driver.openLogSink()),
      { kind: "appending" },
    ),
    Coordinator: coordinatorSuite(placesOf((driver) => driver.openCoordinator())),
  }),
)("the native %s", (_, cases) => {
  for (const { name, run } of cases) test(name, run);
});
