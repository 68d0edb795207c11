import { rmSync } from "node:fs";
import { backup, openRepository, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { hasMinio, startProxy } from "@stillopen/test-servers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Bank } from "../../harness/bank.js";
import { startChild } from "../../harness/child.js";
import { driverOf, openSpec, PASSPHRASE, reach } from "../../harness/locations.js";
import { closing, scratch } from "../../harness/scratch.js";
import { BATCHES, batchAt, contentsOf, fails, namesIn } from "./bucket.ts";
import { useServers } from "./servers.ts";

const KINDS = ["disk", "s3", "azure"];
/** Every pairing of two of the three roles comes up once. */
const MIXES = KINDS.flatMap((data, row) =>
  KINDS.map((logs, column) => [data, logs, KINDS[(row + column + 1) % 3]]),
);
const secret = { passphrase: PASSPHRASE };

describe.runIf(hasMinio())("on real servers", () => {
  const servers = useServers();

  test.each(MIXES)("data on %s, logs on %s, a repository on %s", async (data, logs, kept) => {
    const path = scratch();
    const at = (kind, name) => driverOf(kind === "disk" ? path(name) : servers[kind].url());
    const source = await at(data, "data");
    const options = { encryption: false, logs: await at(logs, "logs") };
    const store = closing(await openStore(source, options));
    const set = await store.dataSet("set");
    await Promise.all([set.put("a", 1), set.put("b", 2)]);
    const repository = await openRepository(await at(kept, "repository"), { encryption: false });
    await backup(store, repository, {
      onProgress: ({ step }) => step === "control-record" && set.delete("b"),
    });
    await set.put("c", 3);

    const target = await at(data, "new-data");
    const targetOptions = { encryption: false, logs: await at(logs, "new-logs") };
    await restore(repository, target, { ...targetOptions, survivingLogs: options.logs });
    const copy = closing(await openStore(target, targetOptions));
    await (await copy.dataSet("set")).put("d", 4);
    expect(await contentsOf(copy)).toEqual({ a: 1, c: 3, d: 4 });
  });

  test("with data on disk and logs in a bucket, losing the machine loses no commit", async () => {
    const path = scratch();
    const spec = { data: path("machine"), logs: servers.s3.url() };
    const [source, options] = await reach(spec);
    const bank = await Bank.create(spec, path("diaries"));
    const [leaver, stayer] = await bank.startTellers(2);
    await bank.progress(20);
    await leaver.stop();
    expect(await namesIn(options.logs, BATCHES), "before a backup").toContain(batchAt(1));

    const repository = await openRepository(await driverOf(servers.azure.url()), secret);
    const { position } = await backup(source, repository, options);
    expect(await namesIn(options.logs, BATCHES), "after it").not.toContain(batchAt(1));
    await bank.progress(20);
    // This commit, write-back and chance to retire come after the backup.
    const store = await openSpec(spec);
    await store.dataSet("another");
    await store.close();
    await bank.progress(10);
    await stayer.kill();
    rmSync(spec.data, { recursive: true });

    await fails(openSpec(spec), "WRONG_PAIRING");
    const result = await restore(repository, local(path("new")), {
      ...secret,
      survivingLogs: options.logs,
    });
    expect(result.position).toBeGreaterThan(position + 25);
    await bank.expectAt({ data: path("new") });
  });

  test("a restore into a bucket that is killed leaves no store, and can be run again", async () => {
    const path = scratch();
    const bank = await Bank.create({ data: path("bank") }, path("diaries"), {
      accounts: 3000,
      // More than a restore gathers before it writes.
      padding: 5000,
    });
    const repository = await openRepository(local(path("repository")), secret);
    await backup(local(path("bank")), repository);
    const spec = { data: servers.s3.url() };
    const [target, options] = await reach(spec);

    const child = startChild(new URL("./restorer.js", import.meta.url), {
      repository: path("repository"),
      spec,
    });
    await child.message();
    await expect.poll(() => namesIn(target, "data/runs/"), { timeout: 60_000 }).not.toEqual([]);
    await child.kill();
    await fails(openSpec(spec), "RESTORE_INCOMPLETE");
    await restore(repository, target, options);
    await bank.expectAt(spec);
    await fails(restore(repository, target, options), "NOT_EMPTY");
  });

  test.each(["s3", "azure"])(
    "%s behind a proxy that drops conditions is refused for a store",
    async (kind) => {
      const server = servers[kind];
      const proxy = await startProxy(server.endpoint);
      onTestFinished(proxy.stop);
      proxy.setRule(() => ({ type: "strip-conditions" }));
      const pointAt = (env) => Object.entries(env).map(([name, value]) => vi.stubEnv(name, value));
      pointAt(server.envThrough(proxy.endpoint));
      onTestFinished(() => void pointAt(server.env));
      await fails(openSpec({ data: server.url() }), "UNSUPPORTED");
    },
  );
});
