import { LOG_FOLDERS } from "@stillopen/objects/internal";
import { DURABLE, FLOOR } from "../log/commit-log.js";
import { PIECES_FOLDER } from "../log/pieces.js";
import { DAMAGE } from "../updater/damage-note.js";
import { readHalf, writeHalf } from "./pairing.js";
import { type LogParts, startLog } from "./parts.js";
import type { Places } from "./place.js";

/** All that a log location has of its timeline, and that a new one must start without. */
const INHERITED = [...LOG_FOLDERS, PIECES_FOLDER, "log/notes/"];

/** Gives a store's locations a new timeline and an empty log. Every step can be repeated. */
export async function startTimeline(
  places: Places,
  { sink, coordinator }: LogParts,
  timeline: string,
): Promise<void> {
  const halves = {
    logs: await readHalf(places.logs, "logs"),
    data: await readHalf(places.data, "data"),
  };
  const format = Math.max(halves.logs?.format ?? 1, halves.data?.format ?? 1);
  for (const side of ["logs", "data"] as const) {
    const half = halves[side];
    if (half?.timeline !== timeline)
      await writeHalf(places, side, { timeline, number: (half?.number ?? 0) + 1, format });
  }
  if (sink.kind === "appending") await sink.retire(Number.MAX_SAFE_INTEGER);
  for (const folder of INHERITED) await places.logs.objects.deleteAll(folder);
  for (const topic of [DURABLE, FLOOR]) await coordinator.post(topic, "0", { durable: true });
  if (await coordinator.peek(DAMAGE)) await coordinator.post(DAMAGE, "");
  await startLog(places.logs);
}
