// Ships a database's backlog, and halts for good before it stores the fifth piece of a large commit.

import { setTimeout } from "node:timers/promises";
import { backup, openRepository } from "@stillopen/backup";
import { withFaults } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";

const { file, repository } = JSON.parse(process.argv[2]);
const driver = withFaults(local(repository), async ({ method, name }) => {
  if (method !== "create" || !/^pieces\/.*-4$/.test(name)) return;
  process.send("halted");
  await setTimeout(600_000);
});
await backup(await sqlite(file), await openRepository(driver, { encryption: false }), {
  incremental: true,
});
