import { backup, detach, list, openRepository, restore, verify } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { describe, expect, test } from "vitest";
import { driverOf, PASSPHRASE } from "../../harness/locations.js";
import { refusal, SERVICES, useProxiedServer } from "../cloud/servers.ts";
import { eventually, guarding } from "../unattended/world.js";
import { atStep, failure, PLAIN, scene } from "./scene.js";

describe.each(SERVICES)("on $name", ({ start, denial }) => {
  let [server, proxy] = [];
  useProxiedServer(start, (started) => ({ server, proxy } = started));

  async function remoteScene() {
    const url = server.url();
    const open = async (options) => openRepository(await driverOf(url), options);
    const made = await scene();
    const from = await open({ ...PLAIN, retry: { attempts: 2 } });
    // Its short deadline is for requests that stall. On a busy machine, others can miss it too.
    const hasty = () =>
      eventually(() => open({ ...PLAIN, retry: { attempts: 1, timeoutMs: 500 } }));
    const backUp = (to = from) =>
      backup(made.model.store, to, { onProgress: atStep("copy", () => made.model.advance(1)) });
    const expectRestore = (position, options) => made.expectRestore(position, options, { from });
    return { ...made, repository: from, open, hasty, backUp, expectRestore };
  }
  const touching = (kind, part) => (request) =>
    request.kind === kind && decodeURIComponent(request.path).includes(part);
  /** Repeats a call that is meant to fail until it has got as far as the fault. */
  async function meeting(matches, fault, attempt) {
    let met = false;
    proxy.setRule((request) => {
      if (!matches(request)) return undefined;
      met = true;
      return fault;
    });
    for (let tries = 0; !met && tries < 20; tries++) await attempt();
    expect(met).toBe(true);
  }

  test("a bucket that denies overwrite and delete is never asked for either", async () => {
    const { model, repository, backUp, expectRestore } = await remoteScene();
    const [written, denied] = [new Set(), []];
    proxy.setRule(({ kind, path }) => {
      if (kind === "delete" || (kind === "write" && written.has(path))) {
        denied.push(path);
        return denial;
      }
      if (kind === "write") written.add(path);
      return undefined;
    });
    await backUp();
    await backUp();
    const guard = await guarding(model.store, repository);
    for (let round = 0; round < 2; round++) await model.advance(1).then(() => guard.sync());
    await guard.close();
    const writes = proxy.count("write");
    expect(await verify(repository)).toMatchObject({ backups: 2 });
    await expectRestore(model.position);
    expect(proxy.count("write")).toBe(writes);
    expect(denied).toEqual([]);
  });

  test("an upload that gets a 200 with an error body, or stalls, is never listed", async () => {
    const { repository, hasty, backUp, expectRestore } = await remoteScene();
    await backUp();
    const faults = ["/control", "/part-", "/archive/", "/contents", "/backups/"].map((part) => [
      touching("write", part),
      refusal(200, "InternalError"),
      repository,
    ]);
    faults.push([touching("write", "/archive/"), { type: "stall" }, await hasty()]);
    for (const [matches, fault, to] of faults) {
      await meeting(matches, fault, () =>
        expect(backUp(to)).rejects.toMatchObject({
          code: expect.stringMatching(/^(UNAVAILABLE|STORAGE_FAILED)$/),
        }),
      );
    }
    proxy.reset();
    expect(await verify(repository)).toMatchObject({ backups: 1 });
    await expectRestore((await backUp()).position);
  });

  test("an upload that fails once, or loses its reply, is retried", async () => {
    const { repository, backUp, expectRestore } = await remoteScene();
    const faults = [{ type: "lose-reply" }, refusal(503, "ServerBusy")];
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
      [lastLog, denial, "ACCESS_DENIED"],
      [lastLog, refusal(500, "InternalError"), "UNAVAILABLE"],
      [lastLog, { type: "cut-body" }, "UNAVAILABLE"],
      [lastLog, { type: "stall" }, "UNAVAILABLE", await hasty()],
      [lastLog, { type: "stall-body" }, "UNAVAILABLE", await hasty()],
      [touching("list", "archive/"), refusal(500, "InternalError"), "UNAVAILABLE"],
      [touching("list", "backups/"), denial, "ACCESS_DENIED"],
    ]) {
      await meeting(matches, fault, () =>
        failure(restore(from, local(path("new")), { ifBackedUp: true }), code),
      );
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
