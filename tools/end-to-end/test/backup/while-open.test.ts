import { backup, openRepository, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { Bank } from "../../harness/bank.js";
import { PASSPHRASE } from "../../harness/locations.js";
import { scratch } from "../../harness/scratch.js";

test("a backup under four updaters, one killed during the copy, restores to any commit", async () => {
  const path = scratch();
  const bank = await Bank.create({ data: path("bank") }, path("diaries"), {
    accounts: 3000,
    padding: 1000,
  });
  const [victim, ...others] = await bank.startTellers(4);
  const repository = await openRepository(local(path("repository")), { passphrase: PASSPHRASE });
  await bank.progress(100);

  const first = await backup(local(path("bank")), repository, {
    async onProgress({ step, done }) {
      if (step !== "copy" || !done) return;
      await victim.kill();
      await bank.progress(20);
    },
  });
  expect(first.position).toBeGreaterThan(first.recoveryTime.position);
  await bank.progress(100);
  const second = await backup(local(path("bank")), repository);
  await bank.progress(100);
  await Promise.all(others.map((teller) => teller.kill()));

  for (const position of [first.position, first.position + 50, second.position]) {
    await restore(repository, local(path(`at-${position}`)), { position });
    await bank.expectAt({ data: path(`at-${position}`) }, position);
  }
  await restore(repository, local(path("latest")), { survivingLogs: local(path("bank")) });
  await bank.expectAt({ data: path("latest") });
});
