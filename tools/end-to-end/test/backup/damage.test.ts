import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { backup, list, openRepository, restore, verify } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { describe, expect, test } from "vitest";
import { PASSPHRASE } from "../../harness/locations.js";
import { atStep, failure, filesIn, PLAIN, scene } from "./scene.js";

const flipped = (bytes, offset) => bytes.map((byte, at) => (at === offset ? byte ^ 0x10 : byte));
/** Each gives the object's new bytes, from its own and another object's. */
const HARMS = {
  missing: () => undefined,
  truncated: (bytes) => bytes.subarray(0, -1),
  emptied: (bytes) => bytes.subarray(0, 0),
  flipped: (bytes) => flipped(bytes, bytes.length >> 1),
  swapped: (_, other) => other,
};

/** Three backups, each with commits before and during its copy. */
async function smallRepository(options = PLAIN) {
  const made = await scene();
  const { path, model } = made;
  const repository = await openRepository(local(path("repository")), options);
  const backups = [];
  for (let count = 0; count < 3; count++) {
    await model.advance(2);
    const onProgress = atStep("copy", () => model.advance(2));
    backups.push(await backup(model.store, repository, { onProgress }));
  }
  const names = filesIn(path("repository"));

  /** Harms an object for the length of a check. A swap harms the next one too. */
  async function whileHarmed(name, harm, check) {
    const kindOf = (each) => each.replace(/[0-9a-f-]{16,}/g, "");
    const kin = names.filter((each) => kindOf(each) === kindOf(name));
    const other =
      kin.length > 1
        ? kin[(kin.indexOf(name) + 1) % kin.length]
        : names.find((each) => each !== name);
    const files = [name, other].map((each) => path("repository", each));
    const [own, others] = files.map((file) => readFileSync(file));
    const bytes = harm(own, others);
    if (bytes) writeFileSync(files[0], bytes);
    else rmSync(files[0]);
    if (bytes === others) writeFileSync(files[1], own);
    try {
      await check(bytes === others ? [name, other] : [name]);
    } finally {
      writeFileSync(files[0], own);
      writeFileSync(files[1], others);
    }
  }
  return { ...made, repository, backups, names, whileHarmed };
}

// A new handle each time, since a handle keeps the key and the manifests that it has read.
const reopened = (path) => openRepository(local(path("repository")), PLAIN);
const namesOneOf = (names) => new RegExp(names.join("|").replace(/keys\/\w+/, "keys/"));

describe.each(Object.keys(HARMS))("with each object in turn %s", (kind) => {
  test("a restore is right, or names the object and a last good position that restores", async () => {
    const { path, backups, names, whileHarmed, expectRestore } = await smallRepository();
    const [latest, between] = [backups[2].position, backups[1].position + 1];
    let failures = 0;
    for (const name of names) {
      await whileHarmed(name, HARMS[kind], async (harmed) => {
        for (const position of [undefined, between]) {
          const error = await reopened(path)
            .then((from) => expectRestore(position ?? latest, { position }, { from }))
            .then(
              () => undefined,
              (thrown) => thrown,
            );
          if (!error) continue;
          failures++;
          expect(error, `${name}: ${error.stack}`).toMatchObject({ code: "DAMAGED" });
          expect(error.message).toMatch(namesOneOf(harmed));
          // Without the key, or with a second harmed object, nothing more can be promised.
          if (name.startsWith("keys/") || harmed.length > 1) continue;
          const good = error.details.lastGoodPosition;
          expect(good, error.message).toBeGreaterThanOrEqual(backups[0].position);
          expect(error.message).toContain(`position is ${good}`);
          const options = { position: good, backup: /--backup (\w+)/.exec(error.hint)?.[1] };
          await expectRestore(good, options, { from: await reopened(path) });
        }
      });
    }
    expect(failures).toBeGreaterThanOrEqual(8);
  });

  test("verify names it", async () => {
    const { path, backups, names, whileHarmed, expectRestore } = await smallRepository();
    const unseen = [];
    for (const name of names) {
      await whileHarmed(name, HARMS[kind], async (harmed) => {
        const outcome = await reopened(path)
          .then(verify)
          .catch((error) => error);
        const seen = outcome.code === "DAMAGED" && namesOneOf(harmed).test(outcome.message);
        // A receipt only witnesses its manifest, and a killed backup may never write it.
        if (!seen && !name.startsWith("published/"))
          unseen.push(`${name}: ${outcome.message ?? "passed"}`);
      });
    }
    expect(unseen).toEqual([]);
    expect(await verify(await reopened(path))).toMatchObject({ backups: 3 });
    await expectRestore(backups[2].position);
  });
});

test("no byte of an encrypted part or log object can change unseen", async () => {
  const made = await smallRepository({ passphrase: PASSPHRASE });
  const { path, repository, backups, names, whileHarmed, expectRestore } = made;
  const unseen = [];
  for (const name of [`copies/${backups[2].id}/part-0`, names[0]]) {
    const { length } = readFileSync(path("repository", name));
    // All of the header and the trailer, and a sample between.
    for (let offset = 0; offset < length; offset += offset < 48 || offset > length - 32 ? 1 : 16) {
      await whileHarmed(
        name,
        (bytes) => flipped(bytes, offset),
        async () => {
          const outcome = await verify(repository).catch((error) => error);
          if (outcome.code !== "DAMAGED") unseen.push(`${name} ${offset}: ${outcome.message}`);
        },
      );
    }
  }
  expect(unseen).toEqual([]);
  await expectRestore(backups[2].position, {}, { from: repository });
});

test.each([
  ["after a gap", (model) => model.wearOutLog().then(() => model)],
  [
    "of a new timeline",
    async (_, { restoreAs }, { position }) => {
      const restored = await restoreAs("restored", position);
      await restored.advance();
      return restored;
    },
  ],
])(
  "losing the manifest of the latest backup, %s, gives no older data in silence",
  async (_, moveOn) => {
    const made = await scene();
    const { path, model, repository, expectRestore } = made;
    const first = await backup(model.store, repository, { attach: false });
    const like = await moveOn(model, made, first);
    const last = await backup(like.store, repository);
    const name = filesIn(path("repository")).find((each) =>
      new RegExp(`^backups/.*${last.id}$`).test(each),
    );
    rmSync(path("repository", name));

    const from = await reopened(path);
    await expectRestore(last.position, {}, { from, like }).catch((error) => {
      expect(error, error.message).toMatchObject({ code: "DAMAGED" });
      expect(error.message).toContain(name);
    });
    await expectRestore(
      first.position,
      { position: first.position, timeline: first.timeline },
      { from },
    );
  },
);

test("a lost log object shows in the listing, and spoils no later backup", async () => {
  const { path, model, repository, backups, names, expectRestore, ranges } =
    await smallRepository();
  const [first, , third] = backups;
  const lost = names.filter((name) => name.startsWith("archive/"))[1];
  rmSync(path("repository", lost));
  await model.advance();
  const { position } = await backup(model.store, repository);
  expect((await list(repository)).problems).toEqual([expect.stringContaining(lost)]);
  expect(await ranges()).toEqual([
    [first.position, first.position],
    [third.position, position],
  ]);
  const inHole = { position: first.position + 1 };
  await failure(restore(repository, local(path("new")), inHole), "DAMAGED");
  await expectRestore(position);
});

test("a repository that is wiped under an open handle takes no backup that cannot be read", async () => {
  const { path, model, repository, expectRestore } = await scene();
  await backup(model.store, repository);
  rmSync(path("repository"), { recursive: true });
  await model.advance();
  const { position } = await backup(model.store, repository).catch(async (error) => {
    expect(error).toMatchObject({ name: "StillOpenError" });
    return backup(model.store, await reopened(path));
  });
  await expectRestore(position, {}, { from: await reopened(path) });
});
