import { backup, openRepository, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { describe, expect, test } from "vitest";
import { driverOf } from "../../harness/locations.js";
import { closing, scratch } from "../../harness/scratch.js";
import { contentsOf, PLAIN } from "./bucket.ts";
import { refusal, SERVICES, useProxiedServer } from "./servers.ts";

const EXPIRED = {
  MinIO: refusal(400, "ExpiredToken"),
  Azurite: refusal(403, "AuthenticationFailed"),
};

describe.each(SERVICES)("on $name", ({ name, start }) => {
  const cloud = {};
  useProxiedServer(start, (started) => Object.assign(cloud, started));

  test("a store, a backup and a restore go on when a token expires in mid-run", async () => {
    const { server, proxy } = cloud;
    // The very first request is among them.
    proxy.setRule(() => (proxy.count() % 15 === 1 ? EXPIRED[name] : undefined));
    const store = closing(await openStore(await driverOf(server.url()), PLAIN));
    const set = await store.dataSet("set");
    for (const key of "abcde") await set.put(key, 1);
    const repository = await openRepository(await driverOf(server.url()), PLAIN);
    await backup(store, repository);
    const target = local(scratch()("restored"));
    await restore(repository, target);
    const restored = closing(await openStore(target));
    expect(await contentsOf(restored)).toEqual({ a: 1, b: 1, c: 1, d: 1, e: 1 });
  });
});
