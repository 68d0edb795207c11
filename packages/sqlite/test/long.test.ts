import { createHash } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { backup, restore } from "@stillopen/backup";
import { sqlite } from "@stillopen/sqlite";
import { describe, expect, test } from "vitest";
import { journalOf } from "./journal.js";
import { LONG, scene } from "./scene.js";

const GIB = 2 ** 30;

async function hashOf(path) {
  const hash = createHash("sha1");
  await pipeline(createReadStream(path), hash);
  return hash.digest("hex");
}

describe.runIf(LONG)("long", { timeout: 20 * 60_000 }, () => {
  test("a database grows past the lock-byte page at 1 GiB, and shrinks below it", async () => {
    const { app, file, path, source, repository, guarding, ranges, restored } = await scene([
      "auto_vacuum = FULL",
      "journal_mode = WAL",
    ]);
    app.db.exec("CREATE TABLE filler (bytes)");
    const growTo = (bytes) => {
      while (app.db.pragma("page_count", { simple: true }) * 4096 < bytes)
        app.db.exec("INSERT INTO filler VALUES (randomblob(1e5) || zeroblob(1e6))");
    };
    growTo(GIB - 2e7);
    const guard = await guarding();
    growTo(GIB + 2e7);
    const grown = { record: app.commit(5), ...(await guard.sync()) };
    await restore(repository, await sqlite(path("grown.db")));
    expect(statSync(path("grown.db")).size).toBeGreaterThan(GIB);
    expect(journalOf(path("grown.db"))).toEqual(grown.record);

    const full = { record: app.commit(), ...(await backup(source, repository)) };
    app.db.exec("DELETE FROM filler WHERE rowid <= 40");
    app.commit(5);
    await guard.close();
    app.close();
    expect(await ranges()).toHaveLength(1);
    expect(await restored({ backup: full.id })).toEqual(full.record);
    await restore(repository, await sqlite(path("shrunk.db")));
    expect(statSync(path("shrunk.db")).size).toBeLessThan(GIB);
    expect(await hashOf(path("shrunk.db"))).toBe(await hashOf(file));
  });

  test("a VACUUM of 2 GiB is one commit, with no gap", async () => {
    const { app, file, path, repository, guarding, ranges } = await scene();
    app.db.exec("CREATE TABLE filler (bytes)");
    while (app.db.pragma("page_count", { simple: true }) * 4096 < 2 * GIB + 2e7)
      app.db.exec("INSERT INTO filler VALUES (randomblob(1e5) || zeroblob(1e6))");
    app.db.exec("DELETE FROM filler WHERE rowid <= 5");
    const guard = await guarding();
    const { position } = await guard.sync();
    app.db.exec("VACUUM");
    expect(await guard.sync()).toMatchObject({ position: position + 1 });
    await guard.close();
    app.close();
    expect(await ranges()).toHaveLength(1);
    await restore(repository, await sqlite(path("new.db")));
    expect(await hashOf(path("new.db"))).toBe(await hashOf(file));
  });
});
