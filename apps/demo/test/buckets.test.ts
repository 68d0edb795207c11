import { readdirSync } from "node:fs";
import { azure } from "@stillopen/driver-azure";
import { s3 } from "@stillopen/driver-s3";
import { Objects } from "@stillopen/objects";
import { hasMinio, startAzurite, startMinio } from "@stillopen/test-servers";
import { expect, onTestFinished, test, vi } from "vitest";
import { runDemo } from "./run-demo.js";

// A whole run on a busy machine. The limit only ends a hang.
const options = { timeout: 300_000 };
// Named as the demo names its own things, in the prefix that it is given and next to it.
const BYSTANDERS = ["mine-too/data/a", "mine/data/a", "mine/logs/a", "mine/repository/a"];

async function expectCleanPass(server, driver, flags) {
  onTestFinished(server.stop);
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
  const bucket = new Objects(driver(server.url("")));
  vi.unstubAllEnvs();
  for (const name of BYSTANDERS) await bucket.create(name, Buffer.from(name));
  const before = await bucket.list("");
  expect(before.map(({ name }) => name)).toEqual(BYSTANDERS);

  const located = flags.flatMap((flag) => [flag, server.url("mine")]);
  const { code, stdout, stderr, folder } = await runDemo(located, server.env);

  expect({ code, stderr }, stdout).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(
    /GeoNames.*CC BY 4\.0.*Recovery Time.*request.*answers in.*control record.* copy .*SIGKILL.* copy .*archive.*publish.*mistake.*increment +\d+ KiB.*Lisbon was deleted.*813 cities back.*identical +135,233 cities.*identical +134,420 cities.*identical +135,233 cities/s,
  );
  expect(stdout).toMatch(
    /SQLite file.*log +commit \d+ deleted 813.*diff .*Lisbon.*query .*Lisbon.*813 cities back.*identical +135,233 cities/s,
  );
  expect(stdout).not.toContain("\u001b");
  expect(await bucket.list("")).toEqual(before);
  expect(readdirSync(folder)).toEqual([]);
  return stdout;
}

test.runIf(hasMinio())("passes with the repository on S3", options, async () => {
  const stdout = await expectCleanPass(await startMinio(), s3, ["--to"]);
  expect(stdout).toMatch(/repository +"s3:\/\/bucket\/mine\/stillopen-demo-\w+\//);
});

test.runIf(process.env.STILLOPEN_LONG)(
  "passes with the store and logs on the user's Azure, beside its own",
  options,
  async () => {
    const stdout = await expectCleanPass(await startAzurite(), azure, ["--store", "--logs"]);
    expect(stdout).toMatch(/data +"az:\/\/container\/mine\/stillopen-demo-\w+\//);
    expect(stdout).toMatch(/logs +"az:\/\/container\/mine\/stillopen-demo-\w+\//);
  },
);
