// A backup or a restore that halts at each named step or upload, until it is told to go on.
import { once } from "node:events";
import { backup, openRepository, restore } from "@stillopen/backup";
import { withFaults } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";

const { job, store, repository: folder, options, halts } = JSON.parse(process.argv[2]);
const ahead = new Set(halts);
process.on("disconnect", () => process.exit());

async function reach(halt) {
  if (!ahead.delete(halt)) return;
  process.send({ halt });
  await once(process, "message");
}

// An upload is a create, and then a stat to confirm it.
const driver = withFaults(local(folder), ({ method, name }) =>
  reach(`${method} ${name.split("/")[0]}`),
);
const repository = await openRepository(driver, { encryption: false });
const onProgress = ({ step, done }) => (done === 0 ? undefined : reach(step));
const result = await (job === "backup"
  ? backup(local(store), repository, { ...options, onProgress })
  : restore(repository, local(store), { ...options, onProgress }));
process.send({ result }, () => process.disconnect());
