import { isStillOpenError, type Store } from "@stillopen/store";
import { changed, readOfAll, readOfOne } from "../model/records.js";
import type { Scene } from "../scene.js";
import { Violation } from "../violation.js";
import { collect, nameOf, type TextSet } from "./contents.js";

/**
 * Keeps a copy of a data set by watching it for a while. The copy has to be the store on both sides of
 * each commit that it is given, which shows a commit that is missed, wrong, or later lost.
 */
export async function watchFor(scene: Scene, store: Store, set: TextSet): Promise<void> {
  const { history, random } = scene;
  const who = scene.label("watch");
  let { value: copy, position: last } = await store.transaction((tx) => collect(set, tx.scan(set)));
  if (random.chance(0.5)) await scene.think();
  const stop = new AbortController();
  void scene.think(3).then(() => stop.abort());
  const watch = store.watch<string, string>({ after: last, dataSets: [set], signal: stop.signal });
  try {
    for await (const { position, changes } of watch) {
      if (position <= last)
        throw new Violation("serializability", `${who} was given ${position} after ${last}.`);
      const images = changes.map(({ key, before }) => readOfOne(nameOf(set, key), before));
      const before = [readOfAll(nameOf(set), copy), ...images];
      history.sawAt(who, "serializability", { position: position - 1, least: last }, before);
      copy = changed(copy, {
        writes: new Map(changes.map(({ key, after }) => [nameOf(set, key), after])),
      });
      history.sawAt(who, "durability", { position, least: last }, [readOfAll(nameOf(set), copy)]);
      last = position;
      scene.count("watched commit", `${who} at ${position}`);
      if (random.chance(0.2)) await scene.think(0.5);
    }
  } catch (error) {
    if (!isStillOpenError(error, "ABORTED")) scene.excuse(error, "RETIRED");
  }
}
