// A process that protects a store, and tells its parent of each event. A message names a guard's method.

import { existsSync } from "node:fs";
import { openRepository, protect } from "@stillopen/backup";
import { withFaults } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";

const { store, repository: folder, outage, options } = JSON.parse(process.argv[2]);
process.on("disconnect", () => process.exit());

const repository = await (async function open() {
  const driver = withFaults(local(folder), () =>
    outage && existsSync(outage) ? { kind: "fail" } : undefined,
  );
  return openRepository(driver, { encryption: false, retry: { attempts: 2 } }).catch((error) => {
    if (error.code !== "UNAVAILABLE") throw error;
    return open();
  });
})();
const guard = await protect(local(store), repository, {
  shipEvery: 50,
  ...options,
  onEvent: ({ type, leading, task, error }) =>
    process.send({ type, leading, task, code: error?.code, message: error?.message }),
});
process.on("message", async (method) => {
  process.send({ done: method, ...(await guard[method]()), leading: guard.leading });
  if (method === "close") process.disconnect();
});
await guard.ready;
process.send({ done: "ready", leading: guard.leading });
