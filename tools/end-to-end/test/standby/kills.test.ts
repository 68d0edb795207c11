import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { backup, restore } from "@stillopen/backup";
import { StillOpenError } from "@stillopen/core";
import { withFaults } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { openStore } from "@stillopen/store";
import { expect, test } from "vitest";
import { journalOf } from "../../../../packages/sqlite/test/journal.js";
import { LONG, scene } from "../../../../packages/sqlite/test/scene.js";
import { Database } from "../../harness/database.js";
import { failure, scene as storeScene } from "../backup/scene.js";

const KEEPER = fileURLToPath(new URL("killed-keeper.js", import.meta.url));

test.skipIf(process.platform !== "linux").each([
  ["WAL", true],
  ["DELETE", false],
  ...(LONG
    ? [
        ["WAL", false],
        ["DELETE", true],
      ]
    : []),
])(
  "a refresh in %s mode that is killed leaves a whole commit, and no changes of its own (reader: %s)",
  async (mode, hasReader) => {
    const { app, path, source, repository } = await scene([`journal_mode = ${mode}`]);
    const old = [...app.record];
    const first = await backup(source, repository);
    const record = app.commit();
    const { position, timeline } = await backup(source, repository, { incremental: true });
    const wanted = path("wanted.db");
    await restore(repository, await sqlite(wanted));

    const [copy, outcomes] = [path("copy.db"), new Set()];
    const target = await sqlite(copy);
    const goBack = () => restore(repository, target, { refresh: true, backup: first.id });
    for (let step = 1, isKilled = true; isKilled; step += LONG ? 1 : { WAL: 6, DELETE: 11 }[mode]) {
      await goBack();
      const reader = hasReader ? new Database(copy) : undefined;
      const tokens = () => reader.prepare("SELECT token FROM journal ORDER BY n").pluck().all();
      if (reader) tokens();
      const job = JSON.stringify({ copy, wanted, position, timeline, step });
      const { signal, status, stderr } = spawnSync(process.execPath, [KEEPER, job]);
      isKilled = signal === "SIGKILL";
      if (!isKilled) expect(status, String(stderr)).toBe(0);
      const found = reader ? tokens() : journalOf(copy);
      expect([old, record]).toContainEqual(found);
      outcomes.add(found.length);
      await restore(repository, target, { refresh: true });
      expect(reader ? tokens() : journalOf(copy)).toEqual(record);
      reader?.close();
    }
    expect(outcomes.size).toBe(2);
  },
  LONG ? 600_000 : undefined,
);

test("a store whose own commits were half discarded cannot be opened, and the next refresh ends that", async () => {
  const { model, repository, path } = await storeScene();
  const { position } = await backup(model.store, repository);
  for (const [index, name] of ["log/pairing/", "pairing/", "log/notes/origin/"].entries()) {
    const copy = path(`copy-${index}`);
    await restore(repository, local(copy));
    const staging = await model.branch(copy, position);
    await staging.advance();
    await staging.store.close();
    const error = new StillOpenError("STORAGE_FAILED", "It is cut short here.");
    // The first write to a pairing only raises the store's format, and discards nothing.
    let spared = name.includes("pairing") ? 1 : 0;
    const faulty = withFaults(local(copy), (call) =>
      call.method === "create" && call.name.startsWith(name) && spared-- <= 0
        ? { kind: "fail", error }
        : undefined,
    );
    await failure(restore(repository, faulty, { refresh: true, discardChanges: true }), error.code);
    await expect(openStore(local(copy))).rejects.toMatchObject({
      code: expect.stringMatching(/RESTORE_INCOMPLETE|WRONG_PAIRING/),
    });
    await restore(repository, local(copy), { refresh: true });
    await model.expectAt(copy);
  }
});
