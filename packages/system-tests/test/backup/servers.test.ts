import { backup, detach, list, openRepository, restore, verify } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import {
  type FaultProxy,
  hasMinio,
  startAzurite,
  startMinio,
  startProxy,
  type TestServer,
} from "@stillopen/test-servers";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { driverOf, PASSPHRASE } from "../../harness/locations.js";
import { atStep, failure, PLAIN, scene } from "./scene.js";

const answer = (status, code) => ({
  type: "answer",
  status,
  headers: { "x-ms-error-code": code },
  body: `<?xml version="1.0"?><Error><Code>${code}</Code><Message>No.</Message></Error>`,
});
const SERVERS = [
  { name: "MinIO", start: startMinio, present: hasMinio(), denial: "AccessDenied" },
  {
    name: "Azurite",
    start: startAzurite,
    present: true,
    denial: "AuthorizationPermissionMismatch",
  },
];

describe.each(SERVERS.filter(({ present }) => present))("on $name", ({ start, denial }) => {
  let server: TestServer;
  let proxy: FaultProxy;
  beforeAll(async () => {
    server = await start();
    proxy = await startProxy(server.endpoint);
    for (const entry of Object.entries(server.envThrough(proxy.endpoint))) vi.stubEnv(...entry);
  });
  beforeEach(() => proxy.reset());
  afterAll(async () => {
    vi.unstubAllEnvs();
    await proxy.stop();
    await server.stop();
  });

  async function remoteScene() {
    const url = server.url();
    const open = async (options) => openRepository(await driverOf(url), options);
    const made = await scene();
    const from = await open({ ...PLAIN, retry: { attempts: 2 } });
    // Its short deadline is for calls that are meant to fail.
    const hasty = await open({ ...PLAIN, retry: { attempts: 1, timeoutMs: 500 } });
    const backUp = (to = from) =>
      backup(made.model.store, to, { onProgress: atStep("copy", () => made.model.advance(1)) });
    const expectRestore = (position, options) => made.expectRestore(position, options, { from });
    return { ...made, repository: from, open, hasty, backUp, expectRestore };
  }
  const touching = (kind, part) => (request) =>
    request.kind === kind && decodeURIComponent(request.path).includes(part);

  test("a bucket that denies overwrite and delete is never asked for either", async () => {
    const { repository, backUp, expectRestore } = await remoteScene();
    const [written, denied] = [new Set(), []];
    proxy.setRule(({ kind, path }) => {
      if (kind === "delete" || (kind === "write" && written.has(path))) {
        denied.push(path);
        return answer(403, denial);
      }
      if (kind === "write") written.add(path);
      return undefined;
    });
    await backUp();
    const { position } = await backUp();
    const writes = proxy.count("write");
    expect(await verify(repository)).toMatchObject({ backups: 2 });
    await expectRestore(position);
    expect(proxy.count("write")).toBe(writes);
    expect(denied).toEqual([]);
  });

  test("an upload that gets a 200 with an error body, or stalls, is never listed", async () => {
    const { repository, hasty, backUp, expectRestore } = await remoteScene();
    await backUp();
    const faults = ["/control", "/part-", "/archive/", "/contents", "/backups/"].map((part) => [
      touching("write", part),
      answer(200, "InternalError"),
      repository,
    ]);
    faults.push([touching("write", "/archive/"), { type: "stall" }, hasty]);
    for (const [matches, fault, to] of faults) {
      proxy.setRule((request) => (matches(request) ? fault : undefined));
      await expect(backUp(to)).rejects.toMatchObject({
        code: expect.stringMatching(/^(UNAVAILABLE|STORAGE_FAILED)$/),
      });
    }
    proxy.reset();
    expect(await verify(repository)).toMatchObject({ backups: 1 });
    await expectRestore((await backUp()).position);
  });

  test("an upload that fails once, or loses its reply, is retried", async () => {
    const { repository, backUp, expectRestore } = await remoteScene();
    const faults = [{ type: "lose-reply" }, answer(503, "ServerBusy")];
    const tried = new Set();
    proxy.setRule(({ kind, path }) =>
      kind === "write" && !tried.has(path) ? faults[tried.add(path).size % 2] : undefined,
    );
    const { position } = await backUp();
    expect(tried.size).toBeGreaterThanOrEqual(6);
    expect(await verify(repository)).toMatchObject({ backups: 1 });
    await expectRestore(position);
  });

  test("a log object or a listing that cannot be read fails a restore, never shortens it", async () => {
    const { path, repository, hasty, backUp, expectRestore } = await remoteScene();
    await backUp();
    const { position } = await backUp();
    const lastLog = touching("read", `-${position}-`);
    for (const [matches, fault, code, from = repository] of [
      [lastLog, answer(403, denial), "ACCESS_DENIED"],
      [lastLog, answer(500, "InternalError"), "UNAVAILABLE"],
      [lastLog, { type: "cut-body" }, "UNAVAILABLE"],
      [lastLog, { type: "stall" }, "UNAVAILABLE", hasty],
      [lastLog, { type: "stall-body" }, "UNAVAILABLE", hasty],
      [touching("list", "archive/"), answer(500, "InternalError"), "UNAVAILABLE"],
      [touching("list", "backups/"), answer(403, denial), "ACCESS_DENIED"],
    ]) {
      proxy.setRule((request) => (matches(request) ? fault : undefined));
      await failure(restore(from, local(path("new")), { ifBackedUp: true }), code);
      await failure(openStore(local(path("new"))), "RESTORE_INCOMPLETE");
    }
    proxy.reset();
    await expectRestore(position);
  });

  test("where conditions are ignored, two hosts can create a repository at once", async () => {
    const { model, open, path } = await remoteScene();
    let bothCreating: (value?: unknown) => void;
    const barrier = new Promise((resolve) => (bothCreating = resolve));
    proxy.setRule(async (request) => {
      if (touching("write", "/keys/")(request)) {
        if (proxy.count("write") === 2) bothCreating();
        await barrier;
      }
      return { type: "strip-conditions" };
    });
    const host = () => open({ passphrase: PASSPHRASE });
    const results = await Promise.all([0, 1].map(async () => backup(model.store, await host())));
    expect(results).toMatchObject([{ createdRepository: true }, { createdRepository: true }]);

    const third = await host();
    await model.advance();
    const { position } = await backup(model.store, third);
    expect(await verify(third)).toMatchObject({ backups: 3 });
    for (const { id, position } of (await list(third)).backups) {
      await restore(third, local(path(id)), { backup: id, position });
      await model.expectAt(path(id), position);
    }
    // An attachment that stayed behind would keep the log for ever.
    const { detached } = await detach(model.store, third);
    expect(detached.filter((each) => each.position !== position)).toEqual([]);
  });
});
