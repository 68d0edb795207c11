import { checkNothingLost } from "./listing.js";
import { pruneAndCheck } from "./pruning.js";
import { latest, restoreCopy } from "./restoring.js";
import type { Site, Story } from "./story.js";

/** The files below that look like nothing of ours. */
const OTHERS = /\.(txt|html|jpg)$/;

/** Somebody without the key adds objects: some with the names of markers, and some of their own. */
export async function plantStrays(story: Story, live: Site): Promise<void> {
  const { scene, holdings, now } = story;
  const { random, repository } = scene;
  const { id, timeline } = random.pick(holdings.backups);
  await story.calmly("stranger", async () => {
    const names = [
      `cuts/${timeline.id}/${"1".padStart(15, "0")}-${timeline.head + 1}`,
      `abandoned/${id}-${now}`,
      `abandoned/${id}-${now}-done`,
      `tombstones/${id}-${now}-${id}`,
      `removals/final-${id}`,
      `removals/proposed-${id}`,
      `backups/${timeline.id}/readme.txt`,
      `archive/${timeline.id}/index.html`,
      `marks/${timeline.id}/notes.txt`,
      "copies/holiday/photo.jpg",
    ];
    for await (const { name } of repository.objects.list("archive/", {}))
      if (!story.strays.has(name) && random.chance(0.3)) names.push(`${name}.withdrawn`);
    for (const name of names.filter(() => random.chance(0.5))) {
      const outcome = await repository.objects.create(name, random.bytes(random.pick([0, 60])), {});
      if (outcome === "created") story.strays.add(name);
    }
  });
  await checkNothingLost(story);
  await restoreCopy(story, latest(story));
  await pruneAndCheck(story, live);
  // `verify` fails while a false marker is there.
  const markers = [...story.strays].filter((name) => !OTHERS.test(name));
  for (const name of markers) story.strays.delete(name);
  await story.calmly("operator", () => repository.objects.delete(markers, {}), { tidies: true });
  if (markers.length > 0) scene.count("false marker");
}
