import type { Stage } from "./stage.js";
import { backUp } from "./steps/back-up.js";
import { backUpChanges } from "./steps/back-up-changes.js";
import { deleteData } from "./steps/delete-data.js";
import { loadCities } from "./steps/load-cities.js";
import { makeMistake } from "./steps/make-mistake.js";
import { restoreAndCompare } from "./steps/restore-and-compare.js";
import { undoInSqlite } from "./steps/undo-in-sqlite.js";
import { undoMistake } from "./steps/undo-mistake.js";

export async function tellStory(stage: Stage): Promise<void> {
  const { timeline, updaters } = stage;

  timeline.chapter("Load the world's cities");
  await loadCities(stage);

  timeline.chapter("Start four processes that move people between them");
  await updaters.start();
  await updaters.work();

  timeline.chapter("Back up while they run, and kill one during the copy");
  const full = await backUp(stage, () => updaters.kill("B"));
  await updaters.work();

  timeline.chapter("Make a mistake");
  const mistake = await makeMistake(stage);
  await updaters.work();

  timeline.chapter("Back up only what has changed");
  const increment = await backUpChanges(stage, full);
  await updaters.work();

  timeline.chapter("Find the mistake and undo it, while the updates go on");
  await undoMistake(stage, mistake);
  await updaters.work();

  timeline.chapter("Kill the rest, and delete the data");
  await updaters.killAll();
  await deleteData(stage);

  timeline.chapter("Restore to the last commit");
  await restoreAndCompare(stage, "latest");

  timeline.chapter("Restore to the increment, which has the mistake");
  await restoreAndCompare(stage, "increment", increment.time);

  timeline.chapter("Restore to a millisecond before the mistake");
  await restoreAndCompare(stage, "before-mistake", mistake.time - 1);

  timeline.chapter("Make the same mistake in a SQLite file, find it and undo it");
  await undoInSqlite(stage);
}
