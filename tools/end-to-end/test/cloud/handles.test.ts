import { backup, openRepository, restore } from "@stillopen/backup";
import { memory, withFaults } from "@stillopen/driver-kit";
import { openStore } from "@stillopen/store";
import { expect, test, vi } from "vitest";
import { PASSPHRASE } from "../../harness/locations.js";
import { closing } from "../../harness/scratch.js";
import { bucket, contentsOf, fails, fakeTime, namesIn, PLAIN, refusingWrites } from "./bucket.ts";

const newRepository = (driver = memory()) => openRepository(driver, { encryption: false });

async function restored(repository) {
  const target = bucket();
  await restore(repository, target.driver, PLAIN);
  return target.contents();
}

test("with a passphrase, no name, key or value is readable in names or bytes", async () => {
  async function readable(options) {
    const driver = memory();
    const sent = [];
    const create = (name, bytes, given) =>
      sent.push(Buffer.from(name), bytes) && driver.objects.create(name, bytes, given);
    const store = await openStore({ ...driver, objects: { ...driver.objects, create } }, options);
    await (await store.dataSet("salaries")).put("treasurer", "a million");
    await store.close();
    const words = ["salaries", "treasurer", "a million", PASSPHRASE];
    return { driver, found: words.filter((word) => Buffer.concat(sent).includes(word)) };
  }
  expect((await readable({ encryption: false })).found).toHaveLength(3);
  const { driver, found } = await readable({ passphrase: PASSPHRASE });
  expect(found).toEqual([]);
  await fails(openStore(driver, { passphrase: "wrong" }), "WRONG_PASSPHRASE");
  await fails(openStore(driver, { encryption: false }), "PASSPHRASE_REQUIRED");
  const store = closing(await openStore(driver, { passphrase: PASSPHRASE }));
  expect(await contentsOf(store, "salaries")).toEqual({ treasurer: "a million" });
});

test("a passphrase or encryption: false is required, before anything is written", async () => {
  const { driver, names, moveOn } = bucket();
  await fails(openStore(driver), "PASSPHRASE_REQUIRED");
  expect(await names()).toEqual([]);
  await moveOn(1);
  await fails(openStore(driver, { passphrase: PASSPHRASE }), "NOT_ENCRYPTED");
});

test("a server that ignores conditions is refused for data and for logs, but holds a repository", async () => {
  const ignoring = (driver) =>
    withFaults(driver, ({ method }) =>
      method === "create" ? { kind: "ignore-condition" } : undefined,
    );
  const [server, good] = [ignoring(memory()), memory()];
  await fails(openStore(server, PLAIN), "UNSUPPORTED");
  await fails(openStore(good, { ...PLAIN, logs: server }), "UNSUPPORTED");
  expect([...(await namesIn(server)), ...(await namesIn(good))]).toEqual([]);

  const { driver, moveOn } = bucket();
  await moveOn(2);
  await fails(openStore(ignoring(driver), PLAIN), "UNSUPPORTED");
  const repository = await newRepository(server);
  await backup(driver, repository, PLAIN);
  expect(await restored(repository)).toEqual({ count: 2 });
  await fails(restore(repository, ignoring(memory()), PLAIN), "UNSUPPORTED");
});

test("an idle store finishes its write-back, and then makes no request", async () => {
  const pass = fakeTime();
  const { open, names } = bucket();
  const handles = [await open(), await open({ readOnly: true })];
  await handles[0].increment();
  await handles[1].set.get("count");
  await pass(8000);
  while ((await names("log/batches/")).length > 1) await pass(1);
  await pass(12_000);
  const calls = [];
  for (const handle of handles) handle.rule = (call) => void calls.push(call);
  await pass(3_600_000);
  expect(calls).toEqual([]);
  expect(await handles[0].increment()).toMatchObject({ value: 2 });
});

test("an exclusive updater keeps out updaters, but not readers or backups", async () => {
  const { driver, open, contents } = bucket();
  const owner = await open({ exclusive: true });
  await owner.increment();
  await fails(open(), "LOCKED");
  expect(await contents()).toEqual({ count: 1 });
  const repository = await newRepository();
  await backup(driver, repository, PLAIN);
  expect(await restored(repository)).toEqual({ count: 1 });
  await owner.store.close();
  await open();
  await fails(open({ exclusive: true }), "LOCKED");
});

test("an exclusive updater that idles lets another in, and neither loses a commit", async () => {
  const pass = fakeTime();
  const { open, contents } = bucket();
  const owner = await open({ exclusive: true });
  await pass(60_000);
  const other = await open();
  for (const each of [other, owner, other]) await each.increment();
  expect(await contents()).toEqual({ count: 3 });
});

test("a sharp backup refuses an open store, recovers a killed one, and keeps updaters out", async () => {
  const { driver, open } = bucket();
  const repository = await newRepository();
  const writer = await open();
  await writer.increment();
  writer.kill();
  const sharp = { ...PLAIN, mode: "sharp" };
  await fails(backup(driver, repository, sharp), "STORE_OPEN");

  const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 31_000);
  const refusals = [];
  await backup(driver, repository, {
    ...sharp,
    onProgress: ({ step }) =>
      step === "control-record" && open().catch(({ code }) => refusals.push(code)),
  }).finally(() => later.mockRestore());
  expect(refusals).toEqual(["LOCKED"]);
  expect(await restored(repository)).toEqual({ count: 1 });
});

test("readOnly needs no right to write, and sees commits that are only in the log", async () => {
  const { open, moveOn } = bucket();
  await moveOn(1);
  const reader = await open({ readOnly: true }, refusingWrites);
  await (await open()).increment();
  expect(await contentsOf(reader.store)).toEqual({ count: 2 });
  await fails(reader.increment(), "READ_ONLY");
  await reader.store.close();
  await fails(open({}, refusingWrites), "ACCESS_DENIED");
});

test("a backup needs no right to delete in a repository, and a restore only reads", async () => {
  const [{ driver, moveOn }, target, stored] = [bucket(), bucket(), memory()];
  await moveOn(1);
  const writeOnce = withFaults(stored, (call) =>
    call.method === "delete" ? refusingWrites(call) : undefined,
  );
  await backup(driver, await newRepository(writeOnce), PLAIN);
  await moveOn(2);
  const repository = await newRepository(withFaults(stored, refusingWrites));
  await restore(repository, target.driver, {
    ...PLAIN,
    survivingLogs: withFaults(driver, refusingWrites),
  });
  expect(await target.contents()).toEqual({ count: 3 });
});

test.each([-1, 1])(
  "an updater whose clock is %i hour off leaves a running backup its log",
  async (hours) => {
    const { driver, moveOn } = bucket();
    await moveOn(1);
    const repository = await newRepository();
    await backup(driver, repository, {
      ...PLAIN,
      async onProgress({ step }) {
        if (step !== "control-record") return;
        const wrong = vi.spyOn(Date, "now").mockReturnValue(Date.now() + hours * 3_600_000);
        await moveOn(3).finally(() => wrong.mockRestore());
      },
    });
    expect(await restored(repository)).toEqual({ count: 4 });
  },
);
