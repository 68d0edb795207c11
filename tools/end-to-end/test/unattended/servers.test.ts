import { randomBytes } from "node:crypto";
import { backup, compact, list, prune, status, verify } from "@stillopen/backup";
import { describe, expect, test } from "vitest";
import { driverOf } from "../../harness/locations.js";
import { filesIn } from "../backup/scene.js";
import { refusal, SERVICES, useProxiedServer } from "../cloud/servers.ts";
import { edgesOf } from "./past-times.js";
import {
  atStep,
  eventually,
  expectRestore,
  failure,
  guarding,
  ifLong,
  listedPoints,
  PLAIN,
  skippingClock,
  vault,
  world,
} from "./world.js";

const xml = (body) => ({ type: "answer", status: 200, body: `<?xml version="1.0"?>${body}` });
const wallClock = Date.now;
const isSignedAhead = ({ "x-amz-date": signed = "" }) =>
  signed > new Date(wallClock() + 600_000).toISOString().replaceAll(/[-:]/g, "");
/** One page of a listing, by service. */
const PAGES = {
  MinIO: (keys, more) =>
    xml(
      `<ListBucketResult><IsTruncated>${more}</IsTruncated>${more ? "<NextContinuationToken>two</NextContinuationToken>" : ""}${keys.map((key) => `<Contents><Key>${key}</Key><Size>1</Size></Contents>`).join("")}</ListBucketResult>`,
    ),
  Azurite: (keys, more) =>
    xml(
      `<EnumerationResults ContainerName="container"><Blobs>${keys.map((key) => `<Blob><Name>${key}</Name><Properties><Content-Length>1</Content-Length></Properties></Blob>`).join("")}</Blobs><NextMarker>${more ? "two" : ""}</NextMarker></EnumerationResults>`,
    ),
};

describe.each(SERVICES)("on $name", ({ name: service, start, denial }) => {
  let [server, proxy] = [];
  useProxiedServer(start, (started) => ({ server, proxy } = started));
  const remote = async () => world(await driverOf(server.url()));

  test("shipping never passes an upload that fails for good, and catches up after a long outage", async () => {
    const skip = skippingClock();
    const { model, repository } = await remote();
    const guard = await guarding(model.store, repository, {
      shipEvery: "1h",
      compactEvery: false,
      incrementalEvery: false,
    });
    await guard.ready;
    const positions = [];
    // Each fills an object of its own.
    for (const key of ["a", "b", "c"]) {
      const value = randomBytes(8)
        .toString("hex")
        .repeat(2 ** 18 + 1);
      positions.push((await model.write("notes", { [key]: value })).position);
    }
    const second = new RegExp(`(/|%2F)0+${positions[1]}-${positions[1]}-`);
    proxy.setRule(({ kind, path }) => (kind === "write" && second.test(path) ? denial : undefined));
    for (let tries = 0; tries < 2; tries++) await failure(guard.sync(), "ACCESS_DENIED");
    const { healthy, repositories } = await status(model.store);
    expect(healthy).toBe(false);
    expect(Math.max(guard.position, repositories[0].position)).toBeLessThan(positions[1]);
    expect((await listedPoints(repository)).at(-1).position).toBe(positions[0]);

    proxy.setRule(() => refusal(503, "ServerBusy"));
    await model.write("notes", { a: undefined, b: undefined, c: undefined });
    const synced = guard.sync();
    await guard.next("problem", { error: expect.objectContaining({ code: "UNAVAILABLE" }) });
    skip(3 * 86_400_000);
    await model.wearOutLog();
    expect((await status(model.store)).repositories[0].lagMs).toBeGreaterThan(3 * 86_400_000);
    proxy.reset();
    await synced.then(() => guard.sync());
    expect((await status(model.store)).healthy).toBe(true);
    expect((await list(repository)).timelines[0].ranges).toHaveLength(1);
    await expectRestore(repository, model);
  });

  test("an idle day makes no write or list request, with deletes denied", async () => {
    const skip = skippingClock();
    const { model, place } = await remote();
    // The server's clock does not skip, so S3 refuses the first signature after each skip.
    const { repository } = await vault(place.driver, PLAIN);
    proxy.setRule(({ kind }) => (kind === "delete" ? denial : undefined));
    const guard = await guarding(model.store, repository, {
      incrementalEvery: "1min",
      compactEvery: "1min",
    });
    await guard.ready;
    for (let round = 0; round < 4; round++) await model.advance(1).then(() => guard.sync());
    skip(61_000);
    await Promise.all([
      guard.next("backup", {}, 2),
      guard.next("compact", { deniedDeletes: true }),
    ]);
    const timelyReads = () =>
      proxy.requests.filter(({ kind, headers }) => kind === "read" && !isSignedAhead(headers))
        .length;
    const passHours = async (hours) => {
      for (let hour = 0; hour < hours; hour++) {
        const reads = timelyReads();
        skip(3_600_000);
        await eventually(() => expect([timelyReads() > reads, proxy.pending()]).toEqual([true, 0]));
      }
    };
    // The quiet starts once the schedule has had its last look. The idle test has a whole day, on a fake clock.
    await eventually(async () => {
      proxy.reset();
      await passHours(ifLong(24, 6));
      expect(proxy.count()).toBe(proxy.count("read"));
    });
    expect(guard.told("problem")).toEqual([]);
    await expectRestore(repository, model);
  });

  test("cycles of backup and prune level off, and all that is still listed restores", async () => {
    const { model, repository, place, path } = await remote();
    const guard = await guarding(model.store, repository);
    await guard.ready;
    const sizes = [];
    for (let cycle = 0; cycle < ifLong(6, 5); cycle++) {
      for (let round = 0; round < 2; round++) await model.advance(1).then(() => guard.sync());
      await backup(model.store, repository);
      await guard.sync();
      await compact(repository);
      await prune(repository, { keepLast: 2 });
      sizes.push(await place.bytes());
    }
    expect(Math.min(...sizes.slice(-2))).toBeLessThan(Math.max(...sizes.slice(1, 3)) * 1.15);
    expect(filesIn(path("store", "log", "notes", "pins"))).toHaveLength(2);
    const points = await listedPoints(repository);
    for (const point of ifLong(points, edgesOf(points)))
      await expectRestore(repository, model, point);
  });

  test("a backup beside a prune on another host is right, or reports failure", async () => {
    const { model, repository, place } = await remote();
    const other = await place.open();
    await backup(model.store, repository);
    const beside = (act) =>
      backup(model.store, repository, { incremental: true, onProgress: atStep("copy", act) });
    const { id } = await beside(() => model.advance().then(() => prune(other, { keepLast: 1 })));
    await expectRestore(other, model, { backup: id });
    await failure(
      beside(() => backup(model.store, other).then(() => prune(other, { keepLast: 1 }))),
      "RETIRED",
    );
    expect(await verify(other)).toMatchObject({ backups: 1 });
    await expectRestore(other, model);
  });

  test("a clock that has stayed ahead for hours ages nothing, since the server has its own", async () => {
    const skip = skippingClock();
    const { model, place } = await remote();
    // S3 refuses the first signature after each skip.
    const { repository } = await vault(place.driver, PLAIN);
    const oldest = await backup(model.store, repository);
    for (const ms of [0, 30 * 86_400_000, 2 * 86_400_000, 86_400_000, 3 * 3_600_000]) {
      skip(ms);
      await model.advance(1);
      await backup(model.store, repository);
    }
    const before = await place.names();
    const { message } = await failure(prune(repository, { keepWithin: "1d" }), "OUT_OF_RANGE");
    expect(message).toContain("server says");
    expect(await place.names()).toEqual(before);
    await expectRestore(repository, model, { backup: oldest.id });
  });

  test("prune deletes nothing that is needed, whatever listings and policies say", async () => {
    const skip = skippingClock();
    const { model, repository, place } = await remote();
    await model.write("people", { ann: 1 });
    for (const options of [{}, {}, { incremental: true }, { dataSets: ["notes"] }]) {
      await model.advance(1);
      await backup(model.store, repository, options);
    }
    const before = await place.names();
    const root = place.driver.location.split("/").slice(3).join("/");
    for (const [folders, keep, more] of [
      ["backups|published", 0, false],
      ["backups|published|copies", 1, false],
      ["backups", 1, true],
      ["archive", 1, true],
    ]) {
      proxy.setRule(({ kind, path }) => {
        const query = new URLSearchParams(path.split("?")[1]);
        const folder = query.get("prefix")?.slice(root.length + 1);
        if (kind !== "list" || !folder.match(`^(${folders})/$`)) return undefined;
        if (query.has("marker") || query.has("continuation-token"))
          return refusal(500, "InternalError");
        const keys = before.filter((name) => name.startsWith(folder)).slice(0, keep);
        return PAGES[service](
          keys.map((name) => `${root}/${name}`),
          more,
        );
      });
      await failure(prune(repository, { keepLast: 1 }), more ? "UNAVAILABLE" : "STORAGE_FAILED");
    }
    proxy.reset();
    skip(120_000);
    await failure(prune(repository, {}), "INVALID_ARGUMENT");
    await failure(prune(repository, { keepLast: 0 }), "INVALID_ARGUMENT");
    await failure(prune(repository, { keepWithin: "1min" }), "OUT_OF_RANGE");
    expect(await place.names()).toEqual(before);

    expect((await prune(repository, { keepLast: 1 })).removed).toHaveLength(1);
    await expectRestore(repository, model);
  });
});
