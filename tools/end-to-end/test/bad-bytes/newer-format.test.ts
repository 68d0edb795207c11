import { list, openRepository, prune, restore, status, verify } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { openStore } from "@stillopen/store";
import { expect, test } from "vitest";
import { failure } from "../backup/scene.js";
import { contentsOf, PLAIN } from "../frozen/record.js";
import { bucketOf } from "../frozen/thaw.js";
import { withBlocks } from "./forgery.js";
import { specimen } from "./property.js";
import { storedBlocksOf, withVersion } from "./sealing.js";

const NEXT = 3;

/** The files, with those that match as the next version would mark them. */
function newer(files, pattern) {
  const names = [...files.keys()].filter((name) => pattern.test(name));
  expect(names).not.toEqual([]);
  return new Map([...files, ...names.map((name) => [name, withVersion(files.get(name), NEXT)])]);
}

async function expectRefusal(call) {
  const { message, hint } = await failure(call, "NEWER_FORMAT");
  expect(message).toContain(`format version ${NEXT}`);
  expect(hint).toMatch(/Upgrade/);
}

test.each([/^store$/, /^store-keys/, /^pairing/, /maps\//, /runs\//, /batches\//])(
  "a store whose %s is newer is refused by name",
  async (pattern) => {
    const driver = await bucketOf(newer(specimen("bucket-store").files, pattern));
    await expectRefusal(contentsOf(openStore(driver, PLAIN)));
  },
);

test.each([/pins\//, /history\//, /reports\//])("so is one whose %s is newer", async (pattern) => {
  await expectRefusal(status(await bucketOf(newer(specimen("used-store").files, pattern)), PLAIN));
});

test.each([/^keys/, /^backups/, /control$/, /contents$/, /part-/, /^archive/, /^marks/])(
  "a repository whose %s is newer is refused by name",
  async (pattern) => {
    const { files, record } = specimen("repository");
    const opening = openRepository(await bucketOf(newer(files, pattern)), PLAIN);
    const { mark } = record.find((each) => each.mark);
    await expectRefusal(opening.then((from) => restore(from, memory(), { ...PLAIN, mark })));
    await expectRefusal(opening.then(verify));
  },
);

test("one newer manifest is not passed over, and nothing is pruned beside it", async () => {
  const { files } = specimen("repository");
  for (const name of [...files.keys()].filter((each) => each.startsWith("backups/"))) {
    const driver = await bucketOf(newer(files, new RegExp(name)));
    const repository = await openRepository(driver, PLAIN);
    await expectRefusal(list(repository));
    await expectRefusal(prune(repository, { keepLast: 1 }));
    for (const each of files.keys()) expect(await driver.objects.stat(each, {})).toBeDefined();
  }
});

test("an unknown codec is refused by number", async () => {
  const { files } = specimen("bucket-store");
  const [block] = storedBlocksOf(files.get("store"));
  const driver = await bucketOf(withBlocks(files, "store", [{ ...block, codec: 7 }]));
  expect((await failure(openStore(driver, PLAIN), "NEWER_FORMAT")).message).toContain("codec 7");
});
