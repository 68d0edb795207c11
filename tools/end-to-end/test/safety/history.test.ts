import { cpSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  backup,
  compact,
  freshness,
  list,
  openRepository,
  prune,
  restore,
  verify,
} from "@stillopen/backup";
import { StillOpenError } from "@stillopen/core";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { describe, expect, test } from "vitest";
import { writeRemoval } from "../../../../packages/backup/modules/repository/removals.js";
import { Model } from "../backup/model.js";
import { filesIn, scene } from "../backup/scene.js";
import {
  eventually,
  expectRestore,
  failure,
  guarding,
  listedPoints,
  OUTAGE,
  PLAIN,
  skippingClock,
  vault,
  world,
} from "../unattended/world.js";

describe("replacing anything but the repository's own source writes nothing to it", () => {
  const targets = {
    "a restored copy": ({ repository, path }) => restore(repository, local(path("staging"))),
    "a copy of its files": ({ path }) =>
      cpSync(path("store"), path("staging"), { recursive: true }),
    "no store": () => {},
    async "another store"({ path }) {
      await (await Model.open(path("staging"))).store.close();
      return { takeOver: true };
    },
  };
  test.each(Object.keys(targets))("%s", async (name) => {
    const made = await world();
    const { model, repository, place, path } = made;
    const nightly = await backup(model.store, repository);
    await model.advance();
    await backup(model.store, repository);
    await model.store.close();
    const { takeOver } = (await targets[name](made)) ?? {};
    const names = await place.names();

    for (const position of [nightly.position, undefined, nightly.position]) {
      await restore(repository, local(path("staging")), { replace: true, position, takeOver });
      await model.expectAt(path("staging"), position);
    }
    expect(await place.names()).toEqual(names);
    await expectRestore(repository, model);
  });
});

describe("a displaced history", () => {
  const intruders = {
    async "an empty store"({ path }) {
      return Model.open(path("junk"));
    },
    async "a restore of an earlier point"({ model, repository, path }, position) {
      await restore(repository, local(path("junk")), { position });
      return model.branch(path("junk"), position);
    },
  };
  test.each(Object.keys(intruders))(
    "is kept on its own after %s takes over, until it is named",
    async (name) => {
      const made = await world();
      const { model, repository } = made;
      const real = [];
      for (let count = 0; count < 3; count++) {
        await model.advance();
        real.push(await backup(model.store, repository));
      }
      const { timeline } = real[0];
      const junk = await intruders[name](made, real[0].position);
      for (let count = 0; count < 3; count++)
        await backup(junk.store, repository, { takeOver: true });

      expect(await prune(repository, { keepLast: 2 })).toMatchObject({ displaced: [timeline] });
      await expectRestore(repository, model, { timeline, position: real[1].position });
      for (const rules of [{ keepDaily: 30 }, { keepWithin: "1s", keepLast: 1 }]) {
        await prune(repository, rules);
        await expectRestore(repository, model, { timeline });
      }

      await failure(
        prune(repository, { removeTimelines: [junk.store.timeline] }),
        "INVALID_ARGUMENT",
      );
      await failure(prune(repository, { removeTimelines: ["0123456789abcdef"] }), "OUT_OF_RANGE");
      await prune(repository, { removeTimelines: [timeline] });
      expect((await list(repository)).timelines.map(({ id }) => id)).toEqual([junk.store.timeline]);
      await expectRestore(repository, junk);
    },
  );

  test("can be removed after a killed prune has cut its log and left that there", async () => {
    const made = await world();
    const { model, repository, place } = made;
    const { position, timeline } = await backup(model.store, repository);
    const guard = await guarding(model.store, repository, { heartbeatEvery: false });
    await model.advance();
    const { position: last } = await guard.sync();
    await guard.close();
    await place.remove(...(await place.names(`published/${timeline}/log-`)));
    const junk = await intruders["an empty store"](made);
    await junk.advance();
    await backup(junk.store, repository, { takeOver: true });
    const cut = { of: "log", timeline, first: position + 1, last };
    await writeRemoval((await repository.require()).vault, cut);

    await prune(repository, { removeTimelines: [timeline] });
    expect(await place.names(`archive/${timeline}/`)).toEqual([]);
    await expectRestore(repository, junk);
  });

  test("is named in a warning of the backup that displaces it", async () => {
    const made = await world();
    const { model, repository } = made;
    const { position, timeline } = await backup(model.store, repository);
    await model.advance();
    await backup(model.store, repository);
    const earlier = await intruders["a restore of an earlier point"](made, position);
    const { warnings } = await backup(earlier.store, repository);
    expect(warnings).toEqual([expect.stringContaining(timeline)]);
    await expectRestore(repository, model, { timeline });
  });

  test("is not one that a restore went on from, so redeploys keep nothing for good", async () => {
    const { model, repository, path } = await world();
    await backup(model.store, repository);
    let last = model;
    for (const name of ["second", "third"]) {
      await restore(repository, local(path(name)));
      last = await last.branch(path(name), Infinity);
      await last.advance();
      await backup(last.store, repository);
    }
    expect(await prune(repository, { keepLast: 1 })).toMatchObject({
      displaced: [],
      kept: [{ timeline: last.store.timeline }],
    });
    await expectRestore(repository, last);
  });

  test("that goes on advancing stops every prune, until one of the two is chosen", async () => {
    const { model, repository, path, place } = await world();
    await backup(model.store, repository);
    const junk = await Model.open(path("junk"));
    await backup(junk.store, repository, { takeOver: true });
    await backup(model.store, repository);
    const names = await place.names();
    await failure(prune(repository, { keepLast: 1 }), "AMBIGUOUS_TIMELINE");
    expect(await place.names()).toEqual(names);
    await prune(repository, { keepLast: 1, removeTimelines: [junk.store.timeline] });
    await expectRestore(repository, model);
  });
});

describe("a marker that was made without the key takes nothing away", () => {
  const pad = (position) => String(position).padStart(15, "0");
  const markers = {
    withdrawal: ({ log }) => log.map((name) => `${name}.withdrawn`),
    abandonment: ({ id }) => [
      `abandoned/${id}-${Date.now()}`,
      `abandoned/${id}-${Date.now()}-done`,
    ],
    cut: ({ timeline, position }) => [`cuts/${timeline}/${pad(position + 1)}-${position + 100}`],
    tombstone: ({ id }) => [`tombstones/${id}-${Date.now()}-0123456789abcdef`],
    removal: ({ id }) => [`removals/final-${id}`, `removals/proposed-${id}`],
    receipt: ({ timeline }) => [`published/${timeline}/log-${pad(999)}-1-0123456789abcdef`],
  };
  test.each(Object.keys(markers))("%s", async (kind) => {
    const { model } = await world();
    const place = await vault(memory(), { passphrase: "only ours" });
    const { repository, driver } = place;
    const first = await backup(model.store, repository);
    const guard = await guarding(model.store, repository);
    for (let count = 0; count < 3; count++) await model.advance(1).then(() => guard.sync());
    await guard.close();
    const points = await listedPoints(repository);
    const log = await place.names("archive/");
    // An empty object, and the bytes of a real one under another name.
    const bodies = [
      Buffer.alloc(0),
      await driver.objects.read((await place.names("published/"))[0], {}),
    ];
    const planted = markers[kind]({ ...first, log });
    for (const [index, name] of planted.entries())
      await driver.objects.create(name, bodies[index % 2], {});

    const options = { ...PLAIN, ifAbsent: true, ifBackedUp: true };
    expect(await restore(repository, memory(), options)).toMatchObject({
      position: model.position,
    });
    await prune(repository, { keepLast: 1 });
    for (const point of points) await expectRestore(repository, model, point);
    expect(await backup(model.store, repository, { incremental: true })).toMatchObject({
      parent: first.id,
    });
    expect(await place.names()).toEqual(expect.arrayContaining(planted));
    if (kind !== "tombstone")
      expect((await failure(verify(repository), "DAMAGED")).message).toContain(planted[0]);
  });
});

test("a mark whose upload never counted does not land in the history that did", async () => {
  const { model, repository, place, path } = await world();
  await backup(model.store, repository);
  await model.store.close();
  cpSync(path("store"), path("copy"), { recursive: true });
  const copy = await model.branch(path("copy"));
  await copy.store.mark("of the copy");
  const failing = await place.open(({ method, name }) =>
    method === "create" && name.startsWith("archive/") ? OUTAGE : undefined,
  );
  await failure(backup(copy.store, failing), "UNAVAILABLE");
  expect(await place.names("marks/")).toHaveLength(1);

  await model.reopen();
  const { position } = await model.store.mark("of the original");
  await model.advance();
  await backup(model.store, repository);
  await failure(restore(repository, memory(), { ...PLAIN, mark: "of the copy" }), "OUT_OF_RANGE");
  expect(await restore(repository, memory(), { ...PLAIN, mark: "of the original" })).toMatchObject({
    position,
  });
  expect((await list(repository)).timelines[0].marks).toMatchObject([{ name: "of the original" }]);
  await expectRestore(repository, model, { position });
});

test("files that are not ours are passed over in every folder, and never deleted", async () => {
  const { model, repository, path, expectRestore } = await scene();
  const strew = (folder) => {
    for (const entry of readdirSync(folder, { withFileTypes: true }))
      if (entry.isDirectory()) strew(join(folder, entry.name));
    for (const name of ["Thumbs.db", "notes.txt", "part-0 (copy)"])
      writeFileSync(join(folder, name), "x");
  };
  const strays = () =>
    filesIn(path("repository")).filter((name) => /Thumbs|notes|\(copy/.test(name));
  const marks = [];
  for (let round = 0; round < 3; round++) {
    await backup(model.store, repository);
    marks.push(await model.store.mark("before"));
    await model.advance();
    await backup(model.store, repository, { incremental: true });
    for (const folder of ["tombstones", "abandoned", "epochs", "removals", "bundles"])
      mkdirSync(path("repository", folder), { recursive: true });
    strew(path("repository"));
    const before = strays();
    await compact(repository);
    await prune(repository, { keepLast: 2 });
    expect(strays()).toEqual(before);
  }
  expect((await list(repository)).problems).toEqual([]);
  await verify(repository, { drill: true });
  await expectRestore(marks.at(-1).position, { mark: "before" });
});

test("empty files that are named like a manifest and like log stop no restore", async () => {
  const { model, repository, path, expectRestore } = await scene();
  const { timeline } = await backup(model.store, repository, { attach: true });
  let position = 0;
  for (let round = 0; round < 3; round++) {
    await model.advance();
    ({ position } = await backup(model.store, repository, { incremental: true }));
  }
  const log = readdirSync(path("repository", "archive", timeline)).sort();
  const spanning = log.at(-1).replace(/^\d+/, log[0].slice(0, 15));
  expect(log).not.toContain(spanning);
  writeFileSync(path("repository", "archive", timeline, spanning), "");
  const id = "f".repeat(16);
  for (const folder of [timeline, id]) {
    mkdirSync(path("repository", "backups", folder), { recursive: true });
    writeFileSync(path("repository", "backups", folder, `${"9".repeat(15)}-${id}`), "");
  }
  await expectRestore(position);
  await expectRestore(position - 1, { position: position - 1 });
  expect((await list(repository)).problems).toHaveLength(2);
});

describe("a start-up restore", () => {
  const startUp = async (path) =>
    restore(await openRepository(local(path("repository")), PLAIN), local(path("new")), {
      ifAbsent: true,
      ifBackedUp: true,
    });
  const put = (path, name) => {
    mkdirSync(join(path("repository", name), ".."), { recursive: true });
    writeFileSync(path("repository", name), "x");
  };

  test.each(["ltx/0/01-01.ltx", "config", "app/keys/0123456789abcdef"])(
    "refuses a location that holds %s",
    async (name) => {
      const { path } = await scene();
      put(path, name);
      expect((await failure(startUp(path), "NOT_EMPTY")).message).toContain(name);
    },
  );

  test("takes a new volume, and an unfinished first backup, for a first deploy", async () => {
    const { path, model, repository } = await scene();
    for (const name of ["lost+found/#12", ".DS_Store", "Thumbs.db"]) put(path, name);
    expect(await startUp(path)).toMatchObject({ reason: "not-backed-up" });
    const onProgress = ({ step }) =>
      step === "check" ? Promise.reject(new Error("Cut short.")) : undefined;
    await expect(backup(model.store, repository, { onProgress })).rejects.toThrow("Cut short.");
    expect(await startUp(path)).toMatchObject({ reason: "not-backed-up" });
    await failure(verify(repository), "OUT_OF_RANGE");
  });

  test.each(["volume", "volume/app"])("refuses %s where the link is broken", async (name) => {
    const { path } = await scene();
    symlinkSync(path("not-mounted"), path("volume"));
    const restoring = startUp((each) => path(each === "repository" ? name : each));
    expect((await failure(restoring, "STORAGE_FAILED")).message).toContain("not-mounted");
  });

  test("refuses a repository that has lost its backups", async () => {
    const { path, model, repository } = await scene();
    await backup(model.store, repository);
    await model.advance();
    await backup(model.store, repository);
    for (const folder of ["backups", "published"])
      rmSync(path("repository", folder), { recursive: true });
    await failure(startUp(path), "DAMAGED");
  });
});

describe("a repository that is full", () => {
  /** It takes a new object only once more than `slack` bytes have been deleted. */
  async function full() {
    const made = await world();
    const { model, repository, place } = made;
    const backups = [];
    for (const incremental of [false, true, false, true]) {
      await model.advance();
      backups.push(await backup(model.store, repository, { incremental }));
    }
    const error = new StillOpenError("DISK_FULL", "No space left on device.");
    let freed = false;
    const cramped = await place.open(({ method, name, names }) => {
      freed ||= method === "delete" && [name, names].flat().some((each) => /part-/.test(each));
      return method === "create" && !freed && name.startsWith("removals/")
        ? { kind: "fail", error }
        : undefined;
    });
    return { ...made, backups, cramped };
  }

  test("lists no backup that a prune took for dead, though it had no room to say so", async () => {
    const { model, repository, place, backups } = await full();
    const error = new StillOpenError("DISK_FULL", "No space left on device.");
    const noRecords = ({ method, name }) =>
      method === "create" && name.startsWith("removals/") ? { kind: "fail", error } : undefined;
    const [pruner, skip] = [await place.open(noRecords), skippingClock()];
    const slow = await place.open(async (call) => {
      if (call.method !== "create" || !call.name.startsWith("backups/")) return noRecords(call);
      skip(60_000);
      await failure(prune(pruner, { keepLast: 9, abandonedAfter: "1s" }), "DISK_FULL");
    });
    await failure(backup(model.store, slow), "RETIRED");
    expect((await list(repository)).backups.map(({ id }) => id)).toEqual(
      backups.map(({ id }) => id),
    );
    await verify(repository);
    await prune(repository, { keepLast: 1 });
    await expectRestore(repository, model);
  });

  test("can be pruned", async () => {
    const { model, repository, backups, cramped } = await full();
    const { removed, kept } = await prune(cramped, { keepLast: 2 });
    expect([...removed, ...kept].map(({ id }) => id)).toEqual(backups.map(({ id }) => id));
    expect(kept).toHaveLength(2);
    await verify(repository);
    for (const point of await listedPoints(repository))
      await expectRestore(repository, model, point);
    expect(await prune(repository, { keepLast: 2 })).toMatchObject({ removed: [], bytes: 0 });
  });
});

test.each(["stopped", "killed"])(
  "a restored copy is refused while its idle original is protected, and welcome once that is %s",
  async (end) => {
    const { model, repository, place, path } = await world();
    let isAway = false;
    const originals = await place.open(() => (isAway ? OUTAGE : undefined));
    const guard = await guarding(model.store, originals, { heartbeatEvery: 1000 });
    const { position } = await guard.sync();
    await restore(repository, local(path("staging")));
    const restoredAt = Date.now();
    const staging = await model.branch(path("staging"), position);
    await staging.advance();
    await eventually(async () =>
      expect((await freshness(repository)).heartbeatAt).toBeGreaterThan(restoredAt),
    );
    const { message } = await failure(backup(staging.store, repository), "FOREIGN_HISTORY");
    expect(message).toContain("still in use");
    await expectRestore(repository, model);

    if (end === "stopped") await guard.close();
    else {
      isAway = true;
      await guard.next("problem", { task: "heartbeat" });
      skippingClock()(10_000);
    }
    await backup(staging.store, repository);
    await expectRestore(repository, staging);
  },
);

test.each([false, true])(
  "an idle original speaks up against a copy that was backed up between its heartbeats, with takeOver %s",
  async (takeOver) => {
    const skip = skippingClock();
    const { model, repository, place, path } = await world();
    const guard = await guarding(model.store, repository, { heartbeatEvery: "1h" });
    const { position } = await guard.sync();
    await eventually(async () => expect(await place.names("heartbeats/")).not.toEqual([]));
    skip(1);
    await restore(repository, local(path("staging")));
    const staging = await model.branch(path("staging"), position);
    await staging.advance();
    await backup(staging.store, repository, { takeOver });
    skip(2 * 60_000);
    await guard.next("problem", { task: "timeline" });
    if (takeOver) {
      await guard.close();
      expect(guard.told("backup")).toHaveLength(1);
      return void (await expectRestore(repository, staging));
    }
    await guard.next("backup", {}, 2);
    await failure(restore(repository, memory(), PLAIN), "AMBIGUOUS_TIMELINE");
    await failure(prune(repository, { keepLast: 1 }), "AMBIGUOUS_TIMELINE");
    await expectRestore(repository, staging, { timeline: staging.store.timeline });
    await backup(model.store, repository, { takeOver: true });
    await expectRestore(repository, model);
  },
);
