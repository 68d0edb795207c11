import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { inspect } from "node:util";
import { backup, list, openRepository } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { PASSPHRASE } from "../../harness/locations.js";
import { failure, filesIn, PLAIN, scene } from "./scene.js";

// They share no run of letters, so compression alone hides none of them.
const SECRETS = { name: "payrollqz", key: "employeewx", value: "salaryjv", dropped: "unwantkb" };
// A chance match with the random bytes around a secret takes only these letters.
const padded = (secret) => `QXJ${secret}ZVK`;

test("no value, key or data set name is in any object's bytes or name", async () => {
  const { path, model, repository: plain, expectRestore } = await scene();
  const sealed = await openRepository(local(path("sealed")), { passphrase: PASSPHRASE });
  for (let round = 0; round < 2; round++) {
    await model.create(padded(SECRETS.dropped));
    await model.drop(padded(SECRETS.dropped));
    await model.write(padded(SECRETS.name), {
      [padded(SECRETS.key)]: padded(SECRETS.value) + round,
    });
    for (const repository of [plain, sealed]) await backup(model.store, repository);
  }
  const readableIn = (folder) => {
    const objects = filesIn(path(folder)).map(
      (name) => name + readFileSync(path(folder, name), "latin1"),
    );
    const forms = (text) =>
      ["utf8", "hex", "base64url"].map((form) => Buffer.from(text).toString(form));
    return [...Object.values(SECRETS), PASSPHRASE].filter((secret) =>
      forms(secret).some((form) => objects.join().includes(form)),
    );
  };
  expect(readableIn("repository")).toEqual(Object.values(SECRETS));
  expect(readableIn("sealed")).toEqual([]);
  expect(await list(sealed)).toMatchObject({ encrypted: true });

  await expectRestore(model.position + 2, {}, { from: sealed, to: "restored" });
  for (const folder of ["sealed", "restored"]) {
    const names = ["", ...readdirSync(path(folder), { recursive: true })];
    expect(names.filter((name) => statSync(path(folder, name)).mode & 0o077)).toEqual([]);
  }
});

test("a wrong, missing or needless passphrase is refused, and never shown", async () => {
  const { path, model, repository, expectRestore } = await scene();
  const open = (folder, options) => openRepository(local(path(folder)), options);
  await failure(backup(model.store, await open("sealed")), "PASSPHRASE_REQUIRED");
  expect(existsSync(path("sealed"))).toBe(false);

  const early = await open("sealed", PLAIN);
  const sealed = await open("sealed", { passphrase: PASSPHRASE });
  const { position } = await backup(model.store, sealed);
  await backup(model.store, repository);
  const errors = [
    await failure(open("sealed", { passphrase: `${PASSPHRASE}.` }), "WRONG_PASSPHRASE"),
    await failure(open("sealed"), "PASSPHRASE_REQUIRED"),
    await failure(open("sealed", PLAIN), "PASSPHRASE_REQUIRED"),
    await failure(backup(model.store, early), "PASSPHRASE_REQUIRED"),
    await failure(open("repository", { passphrase: PASSPHRASE }), "NOT_ENCRYPTED"),
    await failure(open("new", { passphrase: PASSPHRASE, ...PLAIN }), "INVALID_ARGUMENT"),
    await failure(open("new", { passphrase: "" }), "INVALID_ARGUMENT"),
    await failure(open("new", { passphrase: [PASSPHRASE] }), "INVALID_ARGUMENT"),
  ];
  expect(inspect([errors, sealed], { depth: 9, showHidden: true })).not.toContain(PASSPHRASE);
  await expectRestore(position, {}, { from: await open("sealed", { passphrase: PASSPHRASE }) });
});
