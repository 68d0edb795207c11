// A heartbeat says that `protect` was alive, and how far it had come. Anyone who can read the repository
// can read one. It also has a sealed copy of itself, and only that counts for a restore.
import {
  decodeJson,
  encodeJson,
  idSchema,
  isStillOpenError,
  naturalSchema,
  padded,
} from "@stillopen/core/internal";
import { FORMAT_VERSION, type Objects, PLAIN, randomId, Vault } from "@stillopen/objects/internal";
import * as v from "valibot";
import { isFuture } from "./chronology.js";

const HEARTBEATS = "heartbeats/";
const NAME = /^heartbeats\/(\d{15})-[0-9a-f]{16}$/;
const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];
/** How far back each listing looks for the newest. Where nobody may delete, there are very many. */
const WINDOWS_MS = [HOUR_MS, DAY_MS, 30 * DAY_MS, Number.POSITIVE_INFINITY];
/** So that the newest can be damaged, or another host's, and a source's last word is still there. */
const KEPT = 8;
const SILENCE_SLACK_MS = 5000;

const codeSchema = v.pipe(v.string(), v.regex(/^[A-Z_]{1,40}$/));

export const pulseSchema = v.object({
  /** The id of its folder of `sources/`. Absent for a source at the top. */
  source: v.optional(idSchema),
  timeline: idSchema,
  /** The repository had every commit through this one, and at `currentAt` there was no other. */
  position: naturalSchema,
  stamp: idSchema,
  currentAt: naturalSchema,
  /** The tasks whose last run failed, each with its error's code. A message could quote a path. */
  failing: v.record(v.pipe(v.string(), v.regex(/^[a-z]{1,20}$/)), codeSchema),
});
export type Pulse = v.InferOutput<typeof pulseSchema>;

const heartbeatSchema = v.object({
  time: naturalSchema,
  everyMs: v.number(),
  shipEveryMs: v.number(),
  /** It is the last of a `protect` that was stopped. */
  isLast: v.boolean(),
  sources: v.array(pulseSchema),
  /** How many of a fleet's sources cannot be protected at all, by the code of their errors. */
  unprotected: v.optional(v.record(codeSchema, naturalSchema)),
});
export type Heartbeat = v.InferOutput<typeof heartbeatSchema>;

const storedSchema = v.object({ heartbeat: heartbeatSchema, sealed: v.string() });

/** One write. Returns the object's name. */
export async function writeHeartbeat(vault: Vault, heartbeat: Heartbeat): Promise<string> {
  const name = `${HEARTBEATS}${padded(heartbeat.time)}-${randomId()}`;
  const sealed = await vault.writer(name).finish(encodeJson(heartbeat));
  await plainVault(vault.objects).createJson(name, {
    heartbeat,
    sealed: sealed.toString("base64"),
  });
  return name;
}

/** The last few, newest first. With a vault, only those that were written with its key. */
export async function readHeartbeats(from: Objects | Vault): Promise<Heartbeat[]> {
  const objects = from instanceof Vault ? from.objects : from;
  const read = async (name: string): Promise<Heartbeat[]> => {
    try {
      const stored = await plainVault(objects).readJson(name, storedSchema);
      if (!stored || !(from instanceof Vault)) return stored ? [stored.heartbeat] : [];
      const sealed = Buffer.from(stored.sealed, "base64");
      const [json = Buffer.alloc(0)] = (await from.reader(name, sealed)).blocks(sealed);
      return [decodeJson(heartbeatSchema, json, name)];
    } catch (error) {
      if (isStillOpenError(error, "DAMAGED")) return [];
      throw error;
    }
  };
  for (const windowMs of WINDOWS_MS) {
    const names = await pastNames(objects, Math.max(Date.now() - windowMs, 0));
    const found = (await Promise.all(names.slice(-KEPT).reverse().map(read))).flat();
    if (found.length > 0) return found;
  }
  return [];
}

/** What the newest heartbeat of a `protect` says of it now. */
export function protectionOf(heartbeat: Heartbeat, now: number): "alive" | "silent" | "stopped" {
  if (heartbeat.isLast) return "stopped";
  // One may be missed, and the two clocks may differ a little.
  return now - heartbeat.time > 2 * heartbeat.everyMs + SILENCE_SLACK_MS ? "silent" : "alive";
}

/** Deletes all but the last few. */
export async function sweepHeartbeats(objects: Objects): Promise<void> {
  await objects.delete((await pastNames(objects, 0)).slice(0, -KEPT));
}

/** In order. What a wrong clock has dated in the future must not pass for the newest. */
async function pastNames(objects: Objects, since: number): Promise<string[]> {
  const listed = await objects.listPart(HEARTBEATS, { after: padded(since), namesOnly: true });
  return listed.flatMap(({ name }) => {
    const time = NAME.exec(name)?.[1];
    return time && !isFuture(Number(time), Date.now()) ? [name] : [];
  });
}

function plainVault(objects: Objects): Vault {
  return new Vault(objects, { ...PLAIN, format: FORMAT_VERSION });
}
