import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { local } from "../dist/index.js";

test("where birth times are change times, a fingerprint outlasts a change of mode", async () => {
  const at = scratch();
  const { stat } = fs;
  const spy = vi.spyOn(fs, "stat").mockImplementation(async (...given) => {
    const info = await stat(...given);
    return Object.assign(info, { birthtimeNs: info.ctimeNs });
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  const driver = local(at());
  await driver.objects.create("a", Buffer.of(1), {});
  const own = await driver.fingerprint("a");
  const changedAt = async () => (await stat(at("a"), { bigint: true })).ctimeNs;
  for (const before = await changedAt(); (await changedAt()) === before; )
    await fs.chmod(at("a"), 0o640);
  expect(await driver.fingerprint("a")).toBe(own);
  await fs.cp(at("a"), at("b"), { preserveTimestamps: true });
  expect(await driver.fingerprint("b")).not.toBe(own);
});
