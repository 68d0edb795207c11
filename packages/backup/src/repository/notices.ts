// A notice names the sources of a large fleet that have moved after a pause, so that a standby of them all
// need not keep looking at each. It is only a hint: without it, the standby finds the same commits later.
import { padded } from "@stillopen/core/internal";
import { type Objects, randomId, readAhead, type Vault } from "@stillopen/objects/internal";
import * as v from "valibot";
import type { Heartbeat } from "./heartbeat.js";
import { doesNotOpen } from "./small-objects.js";

const NOTICES = "notices/";
const NAME = /^notices\/(\d{15})-[0-9a-f]{16}$/;
/** A standby looks at each of up to so many sources once a second, so they need no notices. */
export const FEW_SOURCES = 10;
/** A shipment that comes sooner after its source's last gets no notice, since a standby is still looking. */
export const PAUSE_BEFORE_NOTICE_MS = 6000;
/** Uploads take time and clocks differ, so a notice can appear after one with a later name. */
const LATE_BY_MS = 15_000;
/** By this age every standby that is running has read a notice. */
const USEFUL_MS = 60_000;
const PARALLEL_READS = 8;

const noticeSchema = v.object({ sources: v.array(v.string()) });

export async function writeNotice(top: Vault, sources: readonly string[]): Promise<void> {
  await top.createJson(`${NOTICES}${padded(Date.now())}-${randomId()}`, { sources });
}

/**
 * An alert is a notice that answers a heartbeat, under a name that its `protect` can ask for with no listing. It says
 * that a copy has taken the place of a source there. It is dated for the next heartbeat, so that no sweep comes first.
 */
function alertNameOf({ time, everyMs }: Heartbeat): string {
  return `${NOTICES}${padded(time + Math.ceil(everyMs))}-${"0".repeat(16)}`;
}

export async function writeAlert(top: Vault, heartbeat: Heartbeat): Promise<void> {
  await top.createJson(alertNameOf(heartbeat), { sources: [] });
}

export async function hasAlert(objects: Objects, heartbeat: Heartbeat): Promise<boolean> {
  return (await objects.sizeOf(alertNameOf(heartbeat))) !== undefined;
}

/** Deletes those that nobody has a use for any more. */
export async function sweepNotices(objects: Objects): Promise<void> {
  const old = (await listAfter(objects, 0)).filter(({ time }) => time < Date.now() - USEFUL_MS);
  if (old.length > 0) await objects.delete(old.map(({ name }) => name));
}

/** Reads each notice once. */
export class NoticeReader {
  #newest = Date.now() - USEFUL_MS;
  #seen = new Set<string>();

  /** The sources that new notices name. It takes one listing, and a read for each of those. */
  async next(top: Vault): Promise<Set<string>> {
    const listed = await listAfter(top.objects, this.#newest - LATE_BY_MS);
    const unseen = listed.filter(({ name }) => !this.#seen.has(name));
    const read = ({ name }: { name: string }) =>
      top.readJson(name, noticeSchema).catch((error) => {
        if (!doesNotOpen(error)) throw error;
      });
    const moved = new Set<string>();
    for await (const notice of readAhead(unseen, PARALLEL_READS, read))
      for (const source of notice?.sources ?? []) moved.add(source);
    this.#seen = new Set(listed.map(({ name }) => name));
    // One that a wrong clock has dated in the future must not hide those that follow.
    for (const { time } of unseen)
      this.#newest = Math.max(this.#newest, Math.min(time, Date.now()));
    return moved;
  }
}

async function listAfter(objects: Objects, since: number) {
  const listed = await objects.listPart(NOTICES, { after: padded(since), namesOnly: true });
  return listed.flatMap(({ name }) => {
    const time = NAME.exec(name)?.[1];
    return time ? [{ name, time: Number(time) }] : [];
  });
}
