import { once } from "node:events";
import { createServer } from "node:http";
import { compact, freshness, list, openRepository, restore } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { PLAIN as NO_KEY, Objects, Vault } from "@stillopen/objects/internal";
import { expect, onTestFinished, test } from "vitest";
import {
  eventually,
  expectRestore,
  failure,
  guarding,
  OUTAGE,
  PLAIN,
  skippingClock,
  vault,
  world,
} from "./world.js";

const heardAfter = (repository, time) =>
  eventually(async () =>
    expect((await freshness(repository)).sources[0]?.currentAt).toBeGreaterThan(time),
  );

test("the repository alone, with no passphrase, tells a live protect from a dead and a stopped one", async () => {
  const { model } = await world();
  const place = await vault(memory(), { passphrase: "secret", retry: { attempts: 1 } });
  const locked = await openRepository(place.driver, { lazy: true });
  const guard = await guarding(model.store, place.repository, { heartbeatEvery: 20 });
  const { position } = await guard.sync();
  await heardAfter(locked, Date.now());
  expect(await freshness(locked)).toMatchObject({
    healthy: true,
    protection: "alive",
    sources: [{ position: expect.toSatisfy((each) => each >= position) }],
  });

  place.rule = () => OUTAGE;
  await guard.next("problem", { task: "heartbeat" });
  skippingClock()(10_000);
  expect(await freshness(locked)).toMatchObject({ healthy: false, protection: "silent" });
  place.rule = undefined;
  await guard.next("recovered", { task: "heartbeat" });
  await guard.close();
  expect(await freshness(locked)).toMatchObject({ healthy: false, protection: "stopped" });
  await expectRestore(place.repository, model);
});

test("a heartbeat vouches for a quiet time, and never for one with unshipped commits", async () => {
  const { model, place, repository } = await world();
  const guard = await guarding(model.store, repository, { heartbeatEvery: 20 });
  await guard.ready;
  await model.advance();
  await guard.sync();
  const quiet = Date.now() + 50;
  await heardAfter(repository, quiet);
  expect(await expectRestore(repository, model, { at: new Date(quiet) })).toBe(guard.position);

  place.rule = ({ method, name }) =>
    method === "create" && name.startsWith("archive/") ? OUTAGE : undefined;
  await model.advance();
  const at = new Date();
  await eventually(async () =>
    expect((await freshness(repository)).problems).toEqual([expect.stringContaining("shipping")]),
  );
  await failure(restore(repository, memory(), { ...PLAIN, at }), "OUT_OF_RANGE");
});

test("old heartbeats go, and an idle protect lists them only once", async () => {
  const { model, place, repository } = await world();
  const guard = await guarding(model.store, repository, { heartbeatEvery: 1 });
  const callsOf = (wanted) =>
    place.calls.filter(({ method, name }) => method === wanted && name.startsWith("heartbeats/"));
  await eventually(() => expect(callsOf("create").length).toBeGreaterThan(100));
  await guard.close();
  expect(callsOf("list")).toHaveLength(1);
  expect((await place.names("heartbeats/")).length).toBeLessThan(35);
  await compact(repository);
  expect((await place.names("heartbeats/")).length).toBeLessThan(9);
  await expectRestore(repository, model);
});

test("a monitor is pinged only while all is healthy, and its URL stays out of errors", async () => {
  const { model, place, repository } = await world();
  const monitor = { pings: 0, status: 200 };
  const server = createServer((_, reply) => {
    monitor.pings++;
    reply.writeHead(monitor.status).end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const ping = `http://127.0.0.1:${server.address().port}/token`;
  const guard = await guarding(model.store, repository, { heartbeatEvery: 20, ping });
  await eventually(() => expect(monitor.pings).toBeGreaterThan(1));
  monitor.status = 404;
  const { error } = await guard.next("problem", { task: "heartbeat" });
  expect(error.message).toBe("The monitor at the ping URL answered with status 404.");

  place.rule = ({ method, name }) =>
    method === "create" && name.startsWith("archive/") ? OUTAGE : undefined;
  await model.advance();
  await eventually(async () => expect((await freshness(repository)).healthy).toBe(false));
  const { pings } = monitor;
  const since = Date.now() + 100;
  await eventually(async () =>
    expect((await freshness(repository)).heartbeatAt).toBeGreaterThan(since),
  );
  expect(monitor.pings).toBe(pings);
  place.rule = undefined;
  await guard.close({ signal: new AbortController().signal });
  await expectRestore(repository, model);
});

test("a heartbeat that was forged without the key vouches for nothing", async () => {
  const { model } = await world();
  const place = await vault(memory(), { passphrase: "secret" });
  const { repository } = place;
  const guard = await guarding(model.store, repository, { heartbeatEvery: 20 });
  await guard.sync();
  await heardAfter(repository, Date.now() + 20);
  await guard.close();
  const plain = new Vault(new Objects(place.driver), { ...NO_KEY, format: 2 });
  const genuine = JSON.parse(await plain.read((await place.names("heartbeats/")).at(-1)));
  const [{ currentAt }] = genuine.heartbeat.sources;
  const until = async () => (await list(repository)).timelines[0].ranges.at(-1).until;
  expect(await until()).toBeGreaterThanOrEqual(currentAt);

  skippingClock()(600_000);
  const time = Date.now();
  const sources = genuine.heartbeat.sources.map((each) => ({ ...each, currentAt: time }));
  const heartbeat = { ...genuine.heartbeat, time, sources };
  const nameOf = (id) => `heartbeats/${String(time).padStart(15, "0")}-${id.repeat(16)}`;
  const unkeyed = await plain.writer(nameOf("a")).finish(Buffer.from(JSON.stringify(heartbeat)));
  await plain.createJson(nameOf("a"), { heartbeat, sealed: unkeyed.toString("base64") });
  await plain.createJson(nameOf("b"), { heartbeat, sealed: genuine.sealed });
  expect((await freshness(repository)).heartbeatAt).toBe(time);
  expect(await until()).toBeLessThan(time - 300_000);
  await failure(restore(repository, memory(), { ...PLAIN, at: time - 1000 }), "OUT_OF_RANGE");
  await expectRestore(repository, model, { at: currentAt });
});
