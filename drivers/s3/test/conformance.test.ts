import { checkDriver } from "@stillopen/driver-kit";
import { hasMinio, startMinio } from "@stillopen/test-servers";
import { expect, onTestFinished, test } from "vitest";
import { setEnv } from "../../../tools/test-servers/test/cloud.ts";
import { s3 } from "../dist/index.js";

test.runIf(hasMinio())("S3 on MinIO passes all four suites", { timeout: 300_000 }, async () => {
  const server = await startMinio();
  onTestFinished(server.stop);
  setEnv(server.env);
  const report = await checkDriver(s3(server.url()), { deadlineMs: 180_000 });
  expect(report.cases.filter(({ ok }) => !ok)).toEqual([]);
  expect(report.fitFor).toEqual(["repository", "store"]);
});
