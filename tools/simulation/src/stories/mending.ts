import { MINUTE_MS } from "../model/retention.js";
import { work } from "./app.js";
import { noteArchived } from "./backing-up.js";
import { Protector } from "./protecting.js";
import type { Site, Story } from "./story.js";

/** Protect is asked to stop while the repository is away. It has to ship the tail once that is back. */
export async function stopInOutage(story: Story, site: Site): Promise<void> {
  const { scene } = story;
  const { kernel, nemesis, random } = scene;
  const protector = new Protector(story, site);
  await protector.catchUp(await work(story, site));
  // A protect that is killed now would not be started again.
  nemesis.active = false;
  await story.settle();
  story.away = true;
  nemesis.note("outage", kernel.current);
  const position = await work(story, site);
  kernel.after(random.spread(1000, 5 * MINUTE_MS), undefined, () => {
    story.away = false;
  });
  await protector.stop();
  noteArchived(story, site, position, true);
  scene.count("stop in an outage");
}

/** Something like a bucket's expiry rule takes every backup so far. Protect has to take a new one. */
export async function loseOnlyBackup(story: Story, site: Site): Promise<void> {
  const { scene } = story;
  const { objects } = scene.repository;
  const expire = async (): Promise<void> => {
    for (const folder of ["published/", "backups/", "copies/"])
      for await (const { name } of objects.list(folder, {})) await objects.delete([name], {});
  };
  await story.calmly("expiry", expire, { tidies: true });
  site.keepsLogFrom = undefined;
  story.owed.length = 0;
  const protector = new Protector(story, site, {}, "DAMAGED");
  await protector.catchUp(await work(story, site));
  await protector.stop();
  scene.count("only backup lost");
}
