import { backup, openRepository, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore, storeSource, storeTarget } from "@stillopen/store";
import { expect, test } from "vitest";
import { scratch } from "../../harness/scratch.js";

const PLAIN = { encryption: false };

/** A folder with nothing but objects, as a bucket is. `beforeCreate` can hold up a write. */
function bucketAt(path, beforeCreate = async (_name) => {}) {
  const { location, objects } = local(path);
  return {
    location,
    remote: true,
    objects: {
      create: (name, ...rest) => beforeCreate(name).then(() => objects.create(name, ...rest)),
      read: (...args) => objects.read(...args),
      stat: (...args) => objects.stat(...args),
      list: (...args) => objects.list(...args),
      delete: (...args) => objects.delete(...args),
    },
  };
}

test.each(["all of it", "its logs"])(
  "an open that is held up while a store is replaced does not use the old home, with %s in a bucket",
  async (what) => {
    const at = scratch();
    const placed = (beforeCreate = undefined) => {
      const bucket = bucketAt(at("bucket"), beforeCreate);
      return what === "its logs"
        ? [local(at("data")), { ...PLAIN, logs: bucket }]
        : [bucket, PLAIN];
    };
    const first = await openStore(...placed());
    await (await first.dataSet("set")).put("a", 1);
    await first.close();
    const repository = await openRepository(local(at("repository")), PLAIN);
    await backup(storeSource(...placed()), repository);

    let replacing: Promise<unknown> | undefined;
    const heldUp = placed(async (name) => {
      if (!name.includes("leases/")) return;
      replacing ??= restore(repository, storeTarget(...placed()), { replace: true });
      await replacing;
    });
    await expect(openStore(...heldUp)).rejects.toMatchObject({ code: "STORE_NOT_FOUND" });

    const next = await openStore(...placed());
    expect(await (await next.dataSet("set")).get("a").finally(() => next.close())).toBe(1);
  },
);
