import { checkDriver } from "@stillopen/driver-kit";
import { startAzurite } from "@stillopen/test-servers";
import { expect, onTestFinished, test } from "vitest";
import { setEnv } from "../../../tools/test-servers/test/cloud.ts";
import { azure } from "../dist/index.js";

test("Azure on Azurite passes all four suites", { timeout: 300_000 }, async () => {
  const server = await startAzurite();
  onTestFinished(server.stop);
  setEnv(server.env);
  const report = await checkDriver(azure(server.url()), { deadlineMs: 180_000 });
  expect(report.cases.filter(({ ok }) => !ok)).toEqual([]);
  expect(report.fitFor).toEqual(["repository", "store"]);
});
