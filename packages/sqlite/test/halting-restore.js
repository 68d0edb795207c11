// Stops for good once every page is written, and waits to be killed.
import { openRepository, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";

const { file, repository } = JSON.parse(process.argv[2]);
process.on("message", () => {});
await restore(await openRepository(local(repository), { encryption: false }), await sqlite(file), {
  onProgress: ({ step }) => step === "check" && new Promise(() => process.send("halted")),
});
