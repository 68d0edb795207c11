// A replacement that kills itself at a stage: a step of progress, a move by number or name, or a delete.
import { openRepository, restore } from "@stillopen/backup";
import { withFaults } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";

const { store, repository, position, stage } = JSON.parse(process.argv[2]);
const reach = (here) => void (here.startsWith(stage) && process.kill(process.pid, "SIGKILL"));

const driver = local(store);
let moves = 0;
const target = {
  ...driver,
  objects: withFaults(driver.objects, ({ method, name }) => reach(`${method} ${name}`)),
  async move(from, to) {
    await driver.move(from, to);
    for (const each of [++moves, from]) reach(`move ${each}`);
  },
};
await restore(await openRepository(local(repository), { encryption: false }), target, {
  replace: true,
  position,
  onProgress: ({ step }) => reach(step),
});
