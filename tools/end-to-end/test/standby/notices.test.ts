import { mkdirSync } from "node:fs";
import { openRepository, protect } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { expect, test } from "vitest";
import {
  FEW_SOURCES,
  NoticeReader,
} from "../../../../packages/backup/modules/repository/notices.js";
import { Bell } from "../../../../packages/backup/modules/standby/bell.js";
import { follow } from "../../../../packages/backup/modules/standby/follow.js";
import { journalOf } from "../../../../packages/sqlite/test/journal.js";
import { App, PLAIN } from "../../../../packages/sqlite/test/scene.js";
import { closing, scratch } from "../../harness/scratch.js";
import { readOnly, standby, until } from "./scene.js";

const DAY_MS = 86_400_000;

test.skipIf(process.platform !== "linux")(
  "a large fleet gives notice of a quiet source's commit, and its standby reads each notice once",
  async () => {
    const path = scratch();
    mkdirSync(path("tenants"));
    const apps = Array.from(
      { length: FEW_SOURCES + 1 },
      (_, index) => new App(path("tenants", `${index}.db`)),
    );
    for (const app of apps) app.commit();
    const repository = await openRepository(local(path("repository")), PLAIN);
    const tenants = await sqlite(path("tenants/*.db"));
    const fleet = closing(await protect([tenants], repository));
    await fleet.ready;
    const [{ top }, notices] = [await repository.require(), new NoticeReader()];
    await until(async () => (await notices.next(top)).size > 0);

    const remote = await readOnly(path("repository"));
    const copies = await sqlite(path("copies/0.db*"));
    const following = standby(remote.repository, copies, { all: true, pollEvery: undefined });
    await following.said(({ type }) => type === "ready");
    await until(() => remote.calls.some((call) => call.startsWith("read notices/")));
    await notices.next(top);
    apps[0].commit();
    const { positions } = await fleet.sync();
    await until(async () => (await notices.next(top)).has("0.db"));
    await following.at(positions["0.db"]);
    expect(journalOf(path("copies/0.db"))).toEqual(apps[0].record);
    const reads = remote.calls.filter((call) => call.startsWith("read notices/"));
    expect(reads).toEqual([...new Set(reads)]);
  },
);

test("a ring ends a standby's pause, and one during a look is not lost", async () => {
  const [bell, stop] = [new Bell(), new AbortController()];
  let looks = 0;
  const update = async () => void (++looks === 2 && bell.ring());
  const following = follow(
    { update, warnings: [] },
    {
      signal: stop.signal,
      pollMs: DAY_MS,
      idleMs: () => DAY_MS,
      bell,
      inTurn: (work) => work(),
      onSettled() {},
    },
  );
  await until(() => looks === 1);
  bell.ring();
  await until(() => looks === 3);
  stop.abort();
  await following;
  expect(looks).toBe(3);
});
