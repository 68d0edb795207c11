import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, lstatSync, mkdirSync, readdirSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { backup, fold, openRepository, prune, restore, status, verify } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../harness/scratch.js";
import { PLAIN, readAt, run } from "../methods/world.js";

const OWNER = 1234;
const script = fileURLToPath(new URL("./owner.js", import.meta.url));
const asOwner = [`--reuid=${OWNER}`, `--regid=${OWNER}`, "--clear-groups", process.execPath];
const canSwitch =
  process.geteuid?.() === 0 && spawnSync("setpriv", [...asOwner, "--check", script]).status === 0;

function startApp(store, repository) {
  const app = spawn("setpriv", [...asOwner, script, store, repository], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  onTestFinished(() => void app.kill("SIGKILL"));
  const exited = once(app, "close");
  const lines = createInterface({ input: app.stdout })[Symbol.asyncIterator]();
  return {
    async commit(key) {
      app.stdin.write(`${key}\n`);
      expect((await lines.next()).value).toBe("[]");
    },
    async stop() {
      app.stdin.end();
      expect((await exited)[0]).toBe(0);
    },
  };
}

test.skipIf(!canSwitch)("after each of root's commands, the app commits and ships", async () => {
  const at = scratch();
  chownSync(at(), OWNER, OWNER);
  const location = local(at("store"));
  const expected = {};
  let app = startApp(at("store"), at("repository"));
  const commit = async (key) => {
    await app.commit(key);
    expected[key] = true;
  };
  await commit("first");
  const repository = await openRepository(local(at("repository")), { encryption: false });
  const withStore = async (work) => {
    const store = await openStore(location);
    await work(store).finally(() => store.close());
  };
  const commands = {
    status: () => status(location, { repository }),
    write: () => withStore(async (store) => (await store.dataSet("roots")).put("a", 1)),
    mark: () => withStore((store) => store.mark("by root")),
    async load() {
      await withStore((store) => store.loadUnlogged("roots", [{ key: "b", value: 2 }]));
      await backup(location, repository, { incremental: true });
    },
    hold: () =>
      withStore((store) => store.hold(() => run("cp", ["-a", at("store", "data"), at("held")]))),
    fold: () => fold(repository),
    snapshot: () => backup(location, repository, { mode: "snapshot" }),
    verify: () => verify(repository),
    prune: () => prune(repository, { keepLast: 1 }),
    restore: () => restore(repository, local(at("missing", "restored"))),
  };
  for (const [name, command] of Object.entries(commands)) {
    await command();
    await commit(name);
  }
  await app.stop();
  await restore(repository, location, { replace: true });
  const roots = readdirSync(at(), { recursive: true }).filter(
    (name) => lstatSync(at(name)).uid === 0,
  );
  expect(roots).toEqual([]);

  // These really are root's, and none of ours.
  for (const folder of [
    "store",
    "store/log/notes",
    "store/log/leases",
    "repository",
    "repository/backups",
  ])
    mkdirSync(at(folder, "System Volume Information"), 0o700);
  mkdirSync(at("repository", "backups", "private"), 0o700);
  app = startApp(at("store"), at("repository"));
  await commit("replaced");
  await app.stop();
  const target = memory();
  await restore(repository, target, PLAIN);
  expect(await readAt(target)).toEqual({ set: expected, roots: { b: 2 } });
});
