import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { hasMinio, startProxy } from "../dist/index.js";

const entry = new URL("../dist/index.js", import.meta.url).href;
const program = (code) => [
  "--input-type=module",
  "--eval",
  `import * as servers from ${JSON.stringify(entry)}; ${code}`,
];

for (const start of ["startAzurite", "startMinio"]) {
  describe.runIf(start === "startAzurite" || hasMinio())(start, () => {
    test.each([
      ["stops it", "await server.stop()"],
      ["forgets it", ""],
      ["is killed", 'process.kill(process.pid, "SIGKILL")'],
    ])("leaves no server and no folder when its parent %s", async (_, ending) => {
      const scratch = mkdtempSync(join(tmpdir(), "stillopen-servers-"));
      onTestFinished(() => rmSync(scratch, { recursive: true }));
      const code = `const server = await servers.${start}(); console.log(server.endpoint);
        for await (const _ of process.stdin); ${ending}`;
      const parent = spawn(process.execPath, program(code), {
        env: { ...process.env, TMPDIR: scratch },
      });
      const [endpoint] = await once(createInterface(parent.stdout), "line");
      expect((await fetch(endpoint, { method: "HEAD" })).status).toBeGreaterThanOrEqual(400);
      expect(readdirSync(scratch)).toHaveLength(1);

      parent.stdin.end();
      await once(parent, "exit");
      await vi.waitFor(() => expect(readdirSync(scratch)).toEqual([]), { timeout: 30_000 });
      await expect(fetch(endpoint)).rejects.toThrow();
    });
  });
}

test("a missing MinIO is said once, and fails in CI", () => {
  const code = "console.log(servers.hasMinio(), servers.hasMinio())";
  const run = (env) => spawnSync(process.execPath, program(code), { env, encoding: "utf8" });
  const local = run({ PATH: "" });
  expect(local.stdout).toBe("false false\n");
  expect(local.stderr).toMatch(/^The S3 server tests are skipped.*minio-server.*\n$/);
  expect(run({ PATH: "", CI: "true" })).toMatchObject({ status: 1, stdout: "" });
});

test("the proxy holds and delays requests, counts them, and reports a rule that throws", async () => {
  const origin = await startProxy("http://127.0.0.1:1");
  onTestFinished(() => origin.stop());
  origin.setRule(({ path }) => ({ type: "answer", status: 200, body: path }));
  const proxy = await startProxy(origin.endpoint);

  proxy.setRule(async () => ({ type: "delay", milliseconds: 1 }));
  expect(await (await fetch(`${proxy.endpoint}/a%2F?comp=list`)).text()).toBe("/a%2F?comp=list");
  expect(origin.requests[0].headers.host).toBe(new URL(proxy.endpoint).host);
  await fetch(`${proxy.endpoint}/a?delete=`, { method: "POST" });
  await fetch(`${proxy.endpoint}/a`, { method: "HEAD" });
  expect(proxy.requests.map(({ kind }) => kind)).toEqual(["list", "delete", "read"]);

  proxy.setRule(() => expect.unreachable());
  await expect(fetch(proxy.endpoint)).rejects.toThrow();
  await expect(proxy.stop()).rejects.toThrow("A proxy rule threw");
});
