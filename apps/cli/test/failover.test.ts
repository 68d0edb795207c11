import { mkdirSync } from "node:fs";
import { expect, test } from "vitest";
import { journalOf } from "../../../packages/sqlite/test/journal.js";
import { App } from "../../../packages/sqlite/test/scene.js";
import { scratch, until } from "./command-line.js";
import { pathWithCommand, scriptsOf } from "./docs-page.js";

test.skipIf(process.platform !== "linux")("the failover guide works, in its order", async () => {
  const { launch, path, ok } = scratch({ STILLOPEN_PASSPHRASE: "correct horse battery" });
  const env = { PATH: pathWithCommand(path("bin")), REPO: "repository" };
  const left = Object.values(scriptsOf("guides/failover.md")).flat();
  /** The last command of a block takes the shell's place, and so gets the signals. */
  const next = () => launch("bash", ["-euc", left.shift().replace(/^stillopen /m, "exec $&")], env);
  async function service() {
    const running = next();
    await until(() => running.seen.stderr).toContain('"ready"');
    return running;
  }
  const tokensIn = (folder) => journalOf(path(folder, "app.db"));
  mkdirSync(path("primary"));
  const app = new App(path("primary/app.db"));
  app.commit(2);

  const primary = await service();
  const standby = await service();
  const shipped = app.commit(3);
  await until(() => tokensIn("standby")).toEqual(shipped);
  primary.child.kill("SIGKILL");
  await primary.done;
  const unshipped = app.commit();
  app.close();

  standby.child.kill("SIGTERM");
  expect(await standby.done).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/is at position/),
  });
  expect(await next().done).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/0 pages changed/),
  });
  const heir = Object.assign(Object.create(App.prototype), {
    file: path("standby/app.db"),
    record: [...shipped],
  });
  const promoted = await service();
  heir.commit(2);

  const demoted = await service();
  const record = heir.commit();
  await until(() => tokensIn("primary")).toEqual(record);
  expect(journalOf(path("unshipped.db"))).toEqual(unshipped);
  heir.close();
  for (const { child, done } of [promoted, demoted]) {
    child.kill("SIGTERM");
    expect((await done).code).toBe(0);
  }
  await ok("restore repository sqlite:last/app.db");
  expect(tokensIn("last")).toEqual(record);
  expect(left).toEqual([]);
});
