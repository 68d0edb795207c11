// The shell examples that neither the runbook's test nor that of the READMEs runs.
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "./command-line.js";
import { pathWithCommand, scriptsOf } from "./docs-page.js";
import { storesIn } from "./stores.js";

const HOLDS = scriptsOf("reference/holds.md")["From the command line"];

/** Folders of the test's own stand in for a volume and a bucket. */
function shellIn({ launch, path }, env = {}) {
  const PATH = pathWithCommand(path("bin"));
  return async (script) => {
    const confined = script.replaceAll("/mnt/", "./").replaceAll("s3://backups/bank", "r");
    const { code, stdout, stderr } = await launch("bash", ["-euc", confined], { PATH, ...env })
      .done;
    expect(code, stderr).toBe(0);
    return stdout;
  };
}

test("a hold with cp makes a copy that recovers", async () => {
  const scene = scratch();
  const { put, read } = storesIn(scene.path, { bank: "bank-logs" });
  await put("bank", { alice: 1 });
  await shellIn(scene)(HOLDS[0]);
  await put("bank", { bob: 2 });
  await scene.ok("recover nightly --surviving-logs bank-logs");
  expect(await read("nightly")).toEqual({ alice: 1, bob: 2 });
});

test("a hold with tar makes a copy that opens", async () => {
  const scene = scratch();
  const { put, read } = storesIn(scene.path);
  await put("bank", { alice: 1 });
  await shellIn(scene)(`${HOLDS[1]}\nmkdir copy; tar -xf bank.tar -C copy`);
  expect(await read("copy")).toEqual({ alice: 1 });
});

test("the past is read by time and by mark, after upkeep from another host", async () => {
  const scene = scratch();
  const { put, using, backUp } = storesIn(scene.path);
  onTestFinished(() => void vi.useRealTimers());
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - 3_600_000, shouldAdvanceTime: true });
  await put("bank", { alice: "old" });
  await backUp("bank");
  vi.useRealTimers();
  await put("bank", { alice: "marked" });
  await using("bank", (store) => store.mark("before-migration"));
  await put("bank", { alice: "new" });
  await backUp("bank");

  const shell = shellIn(scene, { REPO: "r" });
  await shell(scriptsOf("guides/deployment.md")["A bucket that denies deletes"][1]);
  const printed = await shell(scriptsOf("reference/past.md")["From the command line"][0]);
  expect(printed).toMatch(/"old".*"marked".*"new".*\n\{"key":"alice","value":"old"\}\n/s);
  expect(readFileSync(scene.path("accounts.jsonl"), "utf8")).toBe(
    '{"key":"alice","value":"marked"}\n',
  );
});
