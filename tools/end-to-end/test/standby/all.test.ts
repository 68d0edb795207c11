import { mkdirSync } from "node:fs";
import { backup, openRepository, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { expect, test } from "vitest";
import { journalOf } from "../../../../packages/sqlite/test/journal.js";
import { App, failure, PLAIN } from "../../../../packages/sqlite/test/scene.js";
import { Database } from "../../harness/database.js";
import { scratch } from "../../harness/scratch.js";
import { readOnly, standby } from "./scene.js";

test.skipIf(process.platform !== "linux")(
  "every source is refreshed and followed, new ones too",
  async () => {
    const path = scratch();
    mkdirSync(path("tenants"));
    const apps = Object.fromEntries(
      ["a.db", "b.db"].map((name) => [name, new App(path("tenants", name))]),
    );
    const repository = await openRepository(local(path("repository")), PLAIN);
    async function commitAndBackUp() {
      for (const app of Object.values(apps)) app.commit();
      return backup(await sqlite(path("tenants/*.db")), repository, { incremental: true });
    }
    function expectCopies() {
      for (const [name, { record }] of Object.entries(apps))
        expect(journalOf(path("copies", name))).toEqual(record);
    }
    await commitAndBackUp();
    const [remote, copies] = [
      await readOnly(path("repository")),
      await sqlite(path("copies/*.db")),
    ];
    const refresh = async () =>
      (await restore(remote.repository, copies, { all: true, refresh: true })).map(
        ({ outcome }) => outcome,
      );
    expect(await refresh()).toEqual(["restored", "restored"]);
    await commitAndBackUp();
    expect(await refresh()).toEqual(["refreshed", "refreshed"]);
    expectCopies();

    const following = standby(remote.repository, copies, { all: true });
    await following.said(({ type }) => type === "ready");
    apps["c.db"] = new App(path("tenants/c.db"));
    for (const { source, position } of await commitAndBackUp())
      await following.said((event) => event.source === source && event.position === position);
    expectCopies();
    expect((await following.stop()).map(({ source }) => source)).toEqual(Object.keys(apps));

    new Database(path("copies/b.db")).exec("CREATE TABLE own (a)").close();
    await failure(standby(remote.repository, copies, { all: true }).ended, "NOT_EMPTY");
  },
);
