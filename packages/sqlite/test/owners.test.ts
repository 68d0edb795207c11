import {
  chmodSync,
  chownSync,
  lstatSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { backup, restore, status } from "@stillopen/backup";
import { sqlite } from "@stillopen/sqlite";
import { describe, expect, test } from "vitest";
import { scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { journalOf } from "./journal.js";
import { scene } from "./scene.js";
import { IS_ROOT } from "./volumes.js";

const [USER, GROUP] = [4100, 4200];

function ownedByOthers(folder) {
  return readdirSync(folder, { recursive: true }).filter((name) => {
    const found = lstatSync(`${folder}/${name}`, { throwIfNoEntry: false });
    return found && !name.includes(".draft-") && (found.uid !== USER || found.gid !== GROUP);
  });
}

describe.runIf(IS_ROOT)("what root makes", () => {
  test.each(["WAL", "DELETE"])(
    "beside a database in journal mode %s is its owner's",
    async (mode) => {
      // The folder stays root's, so the owner can come only from the database.
      const folder = scratch();
      const { app, file, source, repository } = await scene([`journal_mode = ${mode}`], folder);
      app.close();
      chownSync(file, USER, GROUP);
      const seen = new Set();
      function onProgress({ step }) {
        if (step === "copy") for (const name of ownedByOthers(folder())) seen.add(name);
      }
      await backup(source, repository, { onProgress });
      await status(source);
      await restore(repository, source, { replace: true });
      expect([...seen, ...ownedByOthers(folder())]).toEqual([]);
      expect(journalOf(file)).toEqual(app.record);
    },
  );

  test("on a volume that root shares with the app's group is open to that group", async () => {
    const folder = scratch();
    const { app, source, repository } = await scene();
    await backup(source, repository);
    chownSync(folder(), 0, GROUP);
    chmodSync(folder(), 0o2775);
    await restore(repository, await sqlite(folder("app.db")));
    for (const name of readdirSync(folder(), { recursive: true })) {
      const { gid, mode } = lstatSync(folder(name));
      expect({ name, gid, group: (mode >> 3) & 7, others: mode & 7 }).toEqual({
        name,
        gid: GROUP,
        group: (mode >> 6) & 7,
        others: 0,
      });
    }
    expect(journalOf(folder("app.db"))).toEqual(app.record);
  });

  test("in a restore belongs to the owner of the folder, or of the empty file", async () => {
    const folder = scratch();
    const { app, path, source, repository } = await scene();
    await backup(source, repository);
    chownSync(folder(), USER, GROUP);
    const file = folder("new", "deeper", "app.db");
    await restore(repository, await sqlite(file));
    rmSync(file);
    await restore(repository, await sqlite(file));
    expect(ownedByOthers(folder())).toEqual([]);
    expect(journalOf(file)).toEqual(app.record);

    writeFileSync(path("empty.db"), "");
    chownSync(path("empty.db"), USER, GROUP);
    chmodSync(path("empty.db"), 0o660);
    await restore(repository, await sqlite(path("empty.db")));
    expect(statSync(path("empty.db"))).toMatchObject({ uid: USER, gid: GROUP, mode: 0o100660 });
    expect(ownedByOthers(path("empty.db-stillopen"))).toEqual([]);
    expect(journalOf(path("empty.db"))).toEqual(app.record);
  });
});
