import { execFile } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import {
  backup,
  changePassphrase,
  compact,
  fold,
  list,
  openRepository,
  prune,
  restore,
  verify,
} from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { Keyring, Objects, Vault } from "@stillopen/objects";
import { openStore } from "@stillopen/store";
import { describe, expect, test } from "vitest";
import { closing, scratch } from "../../harness/scratch.js";
import { versionOf } from "../bad-bytes/sealing.js";
import { namesIn } from "../cloud/bucket.ts";
import { guarding } from "../unattended/world.js";
import { contentsAt, frozenPath, PASSPHRASE, PLAIN, recordOf } from "./record.js";
import { bucketOf, readFiles, restored, returnToTimeOf } from "./thaw.js";

/** A built checkout of the release that wrote format 1. Without one, only what it goes by is checked. */
const RELEASED = process.env.STILLOPEN_FORMAT_1_BUILD;

const thawed = (name) => bucketOf(readFiles(frozenPath(1, name)));

test("protect ships the backlog that a format 1 store has for a format 1 repository, with no gap", async () => {
  const record = recordOf(1, "used-store");
  returnToTimeOf(record);
  const repository = await openRepository(await thawed("used-repository"), PLAIN);
  const rangesOf = async () => (await list(repository)).timelines.at(-1).ranges;
  const [before] = await rangesOf();
  const store = closing(await openStore(await thawed("used-store"), PLAIN));
  const guard = await guarding(store, repository, { incrementalEvery: false, fullEvery: false });
  const { position } = await guard.sync();
  await guard.close();
  expect(await rangesOf()).toMatchObject([{ from: before.from, to: { position } }]);
  await verify(repository);
  for (const each of record.filter(({ position }) => position >= before.from.position))
    expect((await restored(repository, { position: each.position })).contents).toEqual(
      contentsAt(record, each.position),
    );
});

describe("a prune that format 1 left half done is finished", () => {
  /** What that prune writes and deletes, in order, to remove the increment and the log after it. */
  const stepsOf = ({ id, timeline, position }, { receipt, manifest }) => [
    { write: `tombstones/${id}-${Date.now()}-0123456789abcdef` },
    { write: `tombstones/${timeline}-${Date.now()}-0123456789abcdef-${position}` },
    { write: `abandoned/${id}-${Date.now()}-done` },
    { remove: receipt },
    { remove: manifest },
    { write: `cuts/${timeline}/${String(position).padStart(15, "0")}-${position}` },
  ];

  test.each([1, 2, 3, 4, 5, 6])("after %i of its steps", async (count) => {
    const driver = await thawed("repository");
    const objects = new Objects(driver);
    const old = new Vault(
      objects,
      await Keyring.open(objects, { prefix: "keys/", format: 1 }, PLAIN),
    );
    const repository = await openRepository(driver, PLAIN);
    const increment = (await list(repository)).backups.find(({ parent }) => parent);
    const nameIn = async (folder) =>
      (await namesIn(driver, folder)).find((name) => name.includes(increment.id));
    const steps = stepsOf(increment, {
      receipt: await nameIn("published/"),
      manifest: await nameIn("backups/"),
    });
    for (const { write, remove } of steps.slice(0, count))
      await (write ? old.createJson(write, {}) : objects.delete([remove]));

    const { backups, problems } = await list(repository);
    expect([backups.length, problems]).toEqual([count < 3 ? 3 : 2, []]);
    await prune(repository, { keepLast: 1 });
    expect((await namesIn(driver)).filter((name) => /^(tombstones|cuts)\//.test(name))).toEqual([]);
    expect(await nameIn("copies/")).toBeUndefined();
    expect(await verify(repository)).toMatchObject({ backups: 1 });
    expect((await restored(repository)).contents).toEqual(contentsAt(recordOf(1, "repository")));
  });
});

describe("whatever format 2 has written to shows that among its keys, where format 1 looks first", () => {
  const writes = {
    async "a backup"(repository, path) {
      await restore(repository, local(path("store")));
      await backup(local(path("store")), repository);
    },
    "a prune": (repository) => prune(repository, { keepLast: 1 }),
    "a compaction": (repository) => compact(repository),
    async "a fold"(repository) {
      await fold(repository, { timeline: (await list(repository)).timelines[0].id });
    },
    "a new passphrase": (repository) => changePassphrase(repository, "next"),
  };

  test.each(Object.keys(writes))("%s", async (name) => {
    const path = scratch();
    cpSync(frozenPath(1, "repository-encrypted"), path("repository"), { recursive: true });
    const passphrase = name === "a new passphrase" ? "next" : PASSPHRASE;
    const versionsIn = (folder) =>
      [...readFiles(path("repository", folder)).values()].map(versionOf);
    const repository = await openRepository(local(path("repository")), { passphrase: PASSPHRASE });
    await verify(repository, { drill: true });
    expect(versionsIn("")).not.toContain(2);

    await writes[name](repository, path);
    const isWritten = versionsIn("").includes(2);
    expect(versionsIn("keys").includes(2)).toBe(isWritten);
    expect(isWritten || name === "a compaction").toBe(true);
    for (const args of RELEASED && isWritten
      ? [["list"], ["verify"], ["restore", path("old")], ["prune", "--keep-last", "1"]]
      : []) {
      const run = promisify(execFile)(
        process.execPath,
        [
          join(RELEASED, "apps/cli/dist/main.js"),
          args[0],
          path("repository"),
          ...args.slice(1),
          "--json",
        ],
        { env: { ...process.env, STILLOPEN_PASSPHRASE: passphrase } },
      );
      await expect(run).rejects.toMatchObject({
        stdout: expect.stringMatching(/NEWER_FORMAT.*format version 2/),
      });
    }
    expect((await restored(repository)).contents).toEqual(
      contentsAt(recordOf(1, "repository-encrypted")),
    );
  });
});
