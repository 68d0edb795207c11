// Protects a database, and prints how that goes.
import { openRepository, protect } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";

const { file, repository } = JSON.parse(process.argv[2]);
const say = (words) => process.stdout.write(`${words}\n`);
const onEvent = ({ error }) => error && say(error.message);
try {
  const opened = await openRepository(local(repository), { encryption: false });
  await (await protect(await sqlite(file), opened, { onEvent })).ready;
  say("ready");
} catch (error) {
  say(error.message);
}
