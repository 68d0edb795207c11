import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  linkSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { fileURLToPath } from "node:url";
import { backup, restore, status } from "@stillopen/backup";
import { sqlite } from "@stillopen/sqlite";
import { describe, expect, onTestFinished, test } from "vitest";
import { SEES_EVERY_LOCK } from "../modules/follower/processes.js";
import { checkOtherPaths } from "../modules/follower/second-path.js";
import { journalOf } from "./journal.js";
import { failure, followerOf, hasEnded, LISTS_PROCESSES, scene, until } from "./scene.js";
import { sqlOf } from "./transactions.js";
import { MAY_MOUNT, mount } from "./volumes.js";
import { hasShell } from "./writers.js";

const MAY_HIDE_PROCESSES =
  MAY_MOUNT &&
  hasShell() &&
  spawnSync("unshare", ["--pid", "--fork", "--mount-proc", "true"]).status === 0;

/** Each gives the file a second path, and returns a function that takes it away. */
const WAYS = {
  "hard link"(file, other) {
    linkSync(file, other);
    return () => rmSync(other);
  },
  mount(file, other) {
    writeFileSync(other, "");
    return mount("--bind", file, other);
  },
};

describe.runIf(LISTS_PROCESSES).each(MAY_MOUNT ? Object.keys(WAYS) : ["hard link"])(
  "a %s",
  (way) => {
    test("is refused by either path", async () => {
      const { app, file, path, source, repository, restored } = await scene();
      app.close();
      await backup(source, repository);
      const undo = WAYS[way](file, path("other.db"));
      const other = await sqlite(path("other.db"));
      expect((await failure(backup(source, repository), "UNSUPPORTED")).message).toContain(way);
      expect((await failure(backup(other, repository), "UNSUPPORTED")).message).toContain(way);
      await failure(restore(repository, source, { replace: true }), "UNSUPPORTED");
      undo();
      expect(await restored()).toEqual(app.record);
    });

    test("that appears under protect costs the app no row, and shows in status", async () => {
      const { app, file, path, source, guarding, restored } = await scene();
      app.close();
      const guard = await guarding();
      const follower = await followerOf(file);
      mkdirSync(path("box"));
      app.file = path("box/app.db");
      const undo = WAYS[way](file, app.file);
      await until(() => hasEnded(follower));
      app.commit(3);
      app.close();
      const { healthy, problems } = await status(source);
      expect([healthy, problems.join()]).toEqual([false, expect.stringContaining(way)]);
      undo();
      rmSync(path("box"), { recursive: true });
      expect(journalOf(file)).toEqual(app.record);
      await guard.close();
      expect(await restored()).toEqual(app.record);
    });
  },
);

test.runIf(LISTS_PROCESSES)(
  "an app whose WAL has another name is left to close first",
  async () => {
    const { app, file, path, repository, restored } = await scene();
    renameSync(file, path("renamed.db"));
    const error = await failure(
      backup(await sqlite(path("renamed.db")), repository),
      "UNSUPPORTED",
    );
    expect(error.message).toContain(`Process ${process.pid} uses`);
    renameSync(path("renamed.db"), file);
    await backup(await sqlite(file), repository);
    expect(await restored()).toEqual(app.record);
  },
);

describe.runIf(MAY_HIDE_PROCESSES)(
  "an app in another container, with the file alone mounted",
  () => {
    /** Gives the command its own table of processes. */
    const apart = (...command) => ["--pid", "--fork", "--kill-child", "--mount-proc", ...command];
    const startApart = (input) => {
      const script = fileURLToPath(new URL("./contained.js", import.meta.url));
      const child = spawn("unshare", apart(process.execPath, script, JSON.stringify(input)));
      onTestFinished(() => void child.kill("SIGKILL"));
      let said = "";
      child.stdout.on("data", (text) => (said += text));
      return (words) => until(() => said.includes(words));
    };

    test.each(["before", "after"])(
      "is found if it opens %s protect starts, and loses no row",
      async (when) => {
        const { app, file, path } = await scene();
        app.close();
        const input = { file, repository: path("repository") };
        let says = when === "after" && startApart(input);
        if (says) await says("ready");
        // Only the app's own namespace has this mount, and the backup cannot see into that.
        mkdirSync(path("box"));
        const inBox = path("box/app.db");
        writeFileSync(inBox, "");
        const script = 'mount --bind "$0" "$1" && exec sqlite3 "$1"';
        const shell = spawn("unshare", ["--mount", "sh", "-c", script, file, inBox]);
        onTestFinished(() => void shell.kill("SIGKILL"));
        shell.stdin.write(`${sqlOf(4)}\nSELECT 'committed';\n`);
        await once(shell.stdout, "data");
        says ||= startApart(input);
        await says("perhaps in another container");
        shell.stdin.end();
        await once(shell, "exit");
        expect(journalOf(file)).toEqual([...app.record, 4]);
      },
    );
  },
);

test.runIf(SEES_EVERY_LOCK)("outside a container, the search for one takes no lock", async () => {
  const { app, file } = await scene();
  app.close();
  // A descriptor that is open for reading can take no exclusive lock, and the attempt would throw.
  const fd = openSync(file, "r");
  onTestFinished(() => closeSync(fd));
  await expect(checkOtherPaths({ path: file, fd, isWalMode: true })).resolves.toBeUndefined();
});

test("the links that a killed restore leaves are no second path", async () => {
  const { app, file, source, repository, restored } = await scene();
  for (const link of [`${file}-stillopen/restoring/database`, `${file}-replaced-1/app.db`]) {
    mkdirSync(link.slice(0, link.lastIndexOf("/")), { recursive: true });
    linkSync(file, link);
  }
  await backup(source, repository);
  expect(await restored()).toEqual(app.record);
});
