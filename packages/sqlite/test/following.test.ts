import { copyFileSync, existsSync, readdirSync, readlinkSync, rmSync, statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { backup, openRepository } from "@stillopen/backup";
import { EVERY_ADDRESS } from "@stillopen/core/internal";
import { local } from "@stillopen/driver-local";
import { visible } from "@stillopen/source-kit/files";
import { sqlite } from "@stillopen/sqlite";
import { describe, expect, onTestFinished, test } from "vitest";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { closing } from "../../../tools/end-to-end/harness/scratch.js";
import { journalOf } from "./journal.js";
import {
  App,
  failure,
  followerOf,
  hasEnded,
  LISTS_PROCESSES,
  PLAIN,
  scene,
  until,
} from "./scene.js";
import { Writers } from "./writers.js";

describe.runIf(LISTS_PROCESSES)("with locks of our own", () => {
  test("the file is whole soon after the app's last close, and nothing is left beside it", async () => {
    const { app, file, path, guarding, restored } = await scene();
    const guard = await guarding();
    app.commit(3);
    app.close();
    await until(() => statSync(`${file}-wal`).size === 0);
    copyFileSync(file, path("copy.db"));
    expect(journalOf(path("copy.db"))).toEqual(app.record);
    await guard.close();
    expect([existsSync(`${file}-wal`), existsSync(`${file}-shm`)]).toEqual([false, false]);
    expect(await restored()).toEqual(app.record);
  });

  test("the WAL of a killed app is read as it is, and its index is left for the app to build", async () => {
    const { app, file, guarding, restored, ranges } = await scene();
    app.close();
    const writers = new Writers(file);
    writers.node();
    await writers.advance(5);
    await writers.kill();
    const guard = await guarding();
    expect(statSync(`${file}-shm`).size).toBe(0);
    const first = await restored();
    writers.expectWhole(first);
    writers.node({ impatient: true });
    await writers.advance(5);
    await writers.kill();
    await guard.close();
    const journal = journalOf(file);
    expect((await ranges()).map(([from, to]) => to - from)).toEqual([
      journal.length - first.length,
    ]);
    expect(await restored()).toEqual(journal);
  });

  test("on a database at rest, no checkpoint of an app with no busy timeout meets our locks", async () => {
    const { app, file, source, guarding, restored, ranges } = await scene();
    const guard = await guarding();
    const impatient = new Database(file, { timeout: 0 });
    onTestFinished(() => impatient.close());
    await until(() => impatient.checkpoint("TRUNCATE").busy === 0);
    let [isMarking, busy] = [true, 0];
    const marked = (async () => {
      for (let count = 0; count < 20; count++) await source.mark(`mark ${count}`);
    })().finally(() => (isMarking = false));
    for (; isMarking; await setImmediate())
      for (const mode of ["FULL", "RESTART", "TRUNCATE"]) busy += impatient.checkpoint(mode).busy;
    await marked;
    expect(busy).toBe(0);
    app.commit(3);
    await guard.close();
    expect(await ranges()).toHaveLength(1);
    expect(await restored()).toEqual(app.record);
  });

  test("a WAL that has grown large gives its room back", async () => {
    const { app, file, guarding, restored } = await scene();
    app.db.exec("CREATE TABLE filler AS SELECT zeroblob(4e7); DROP TABLE filler");
    const guard = await guarding();
    await until(() => app.commit() && statSync(`${file}-wal`).size < 2e7);
    app.commit(3);
    await guard.close();
    expect(journalOf(file)).toEqual(app.record);
    expect(await restored()).toEqual(app.record);
  });

  test("an increment keeps no before images once it has turned into a full copy", async () => {
    const { app, source, repository, restored } = await scene();
    const session = closing(await source.openSession("backup"));
    const asking = async () =>
      (await session.state.coordinator.holders()).filter(({ name }) => name.startsWith("snapshot"));
    const capture = await session.capture({
      backup: "0".repeat(16),
      mode: "snapshot",
      rewindsOnlyChanges: true,
    });
    expect(await asking()).toHaveLength(1);
    await capture.blocks(EVERY_ADDRESS)[Symbol.asyncIterator]().next();
    expect(await asking()).toEqual([]);
    await backup(source, repository, { incremental: true });
    expect(await restored()).toEqual(app.record);
  });

  test("a listener hears of commits and marks by others, whether its follower leads or not", async () => {
    const { app, file, source } = await scene();
    const other = closing(await sqlite(file));
    for (const each of [source, other]) {
      const session = closing(await each.openSession("protect"));
      let heard = 0;
      each.onCommit(() => heard++);
      for (const act of [() => app.commit(), async () => (await sqlite(file)).mark("here")]) {
        const before = await session.log.head();
        heard = 0;
        await act();
        await until(() => heard > 0);
        expect(await session.log.head()).toBe(before + 1);
      }
    }
  });

  test("one process follows every database, and one that is locked or lost holds up no other", async () => {
    const { app, file, path, guarding, restored, ranges } = await scene();
    const guard = await guarding();
    const another = async (name) => {
      const other = new App(path(`${name}.db`));
      other.commit(2);
      other.close();
      const repository = await openRepository(local(path(name)), PLAIN);
      return { other, source: closing(await sqlite(other.file)), repository };
    };
    const [lost, locked] = [await another("lost"), await another("locked")];
    const lostGuard = await guarding({}, lost.source, lost.repository);
    const follower = await followerOf(file);
    expect(await followerOf(lost.other.file)).toBe(follower);

    rmSync(lost.other.file);
    await failure(lostGuard.sync(), "FOREIGN_HISTORY");
    const descriptors = `/proc/${follower}/fd`;
    const leadsTo = (fd) => visible(() => readlinkSync(`${descriptors}/${fd}`)) ?? "";
    await until(() => !readdirSync(descriptors).some((fd) => leadsTo(fd).includes("lost.db (")));
    await failure(lostGuard.sync(), "FOREIGN_HISTORY");
    const lock = new Database(locked.other.file).exec(
      "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE",
    );
    const waiting = backup(locked.source, locked.repository);
    expect(await followerOf(locked.other.file)).toBe(follower);
    app.commit(3);
    await guard.sync();
    lock.close();
    await waiting;

    expect(hasEnded(follower)).toBe(false);
    await guard.close();
    expect(await ranges()).toHaveLength(1);
    expect(await restored()).toEqual(app.record);
    expect(await restored({}, locked.repository)).toEqual(locked.other.record);
  });
});
