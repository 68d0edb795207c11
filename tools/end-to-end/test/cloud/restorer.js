// Restores a repository, and stops for good once part of it is in the target.
import { openRepository, restore } from "@stillopen/backup";
import { driverOf, PASSPHRASE, reach } from "../../harness/locations.js";

const { repository, spec } = JSON.parse(process.argv[2]);
// Its lease is then as old as it would be a minute after the kill.
const realNow = Date.now;
Date.now = () => realNow() - 60_000;
process.on("disconnect", () => process.exit());

const [target, options] = await reach(spec);
await restore(
  await openRepository(await driverOf(repository), { passphrase: PASSPHRASE }),
  target,
  {
    ...options,
    onProgress({ step }) {
      if (step !== "check") return;
      process.send("loaded");
      return new Promise(() => {});
    },
  },
);
