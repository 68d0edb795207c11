// Writes until the disk is full, and prints what was acknowledged and what went wrong.
import { rmSync, writeFileSync } from "node:fs";
import { openSpec } from "../../harness/locations.js";

const { spec, ballast, bytes, reopen } = JSON.parse(process.argv[2]);
const report = { acknowledged: 0 };
if (ballast) writeFileSync(ballast, Buffer.alloc(2 ** 21));

let store;
try {
  for (store = await openSpec(spec); report.acknowledged < 2000; report.acknowledged++) {
    const set = await store.dataSet("set");
    await set.put(report.acknowledged, Buffer.alloc(bytes, report.acknowledged));
    if (!reopen) continue;
    report.acknowledged++;
    await store.close();
    store = await openSpec(spec);
    report.acknowledged--;
  }
} catch (error) {
  report.code = error.code;
  report.message = error.message;
}
await store?.close().catch(() => {});

if (ballast) {
  rmSync(ballast);
  store = await openSpec(spec);
  const set = await store.dataSet("set");
  report.found = 0;
  for await (const { key, value } of set.scan()) {
    if (key === report.found && value.equals(Buffer.alloc(bytes, key))) report.found++;
  }
  await set.put("again", true);
  await store.close();
}
console.log(JSON.stringify(report));
