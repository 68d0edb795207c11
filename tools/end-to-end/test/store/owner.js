// An app that protects its own store. Each line of input is a key to commit and ship.
import { createInterface } from "node:readline";
import { openRepository, protect, status } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";

const [storeAt, repositoryAt] = process.argv.slice(2);
const store = await openStore(local(storeAt));
const set = await store.dataSet("set");
const guard = await protect(
  store,
  await openRepository(local(repositoryAt), { encryption: false }),
);
for await (const key of createInterface({ input: process.stdin })) {
  await set.put(key, true);
  await guard.sync();
  console.log(JSON.stringify((await status(store)).problems));
}
await guard.close();
await store.close();
