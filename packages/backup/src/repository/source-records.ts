// A source record gives a name to one folder of `sources/`. A change writes the next record, and the
// highest number that opens counts.
import { createHmac } from "node:crypto";
import { idSchema, naturalSchema, padded } from "@stillopen/core/internal";
import { randomId, type Vault } from "@stillopen/objects/internal";
import * as v from "valibot";
import { pulseSchema } from "./heartbeat.js";
import { doesNotOpen, SmallObjects } from "./small-objects.js";

export const SOURCES = "sources/";
const RECORDS = `${SOURCES}names/`;
const RECORD_NAME = /^sources\/names\/([0-9a-f]{16})\/(\d{15})-(live|deleted)-[0-9a-f]{16}$/;

const factsSchema = v.object({
  name: v.string(),
  /** The source's own ids for its last few timelines, by which it is known after a move or a restore. */
  timelines: v.array(idSchema),
  /** For a match of a pattern: the fingerprint of the pattern's folder, when it was last there. */
  folder: v.optional(v.string()),
  /** And that pattern's location. */
  pattern: v.optional(v.string()),
  /** When `protect` found it gone, and the last that it knew of it. */
  deletedAt: v.optional(naturalSchema),
  lastPulse: v.optional(pulseSchema),
});
export type SourceFacts = v.InferOutput<typeof factsSchema>;

export interface SourceRecord extends SourceFacts {
  readonly id: string;
  readonly number: number;
  /** Its own name, after those of the records that it replaces. */
  readonly objects: readonly string[];
}

const records = new SmallObjects("sources", factsSchema, doesNotOpen);

/** Processes that add one name at once choose the same folder, and without the key it says nothing of the name. */
export function sourceIdOf({ keys }: Vault, name: string): string {
  const hmac = createHmac("sha256", keys.current.secret ?? "");
  return hmac.update(`source name ${name}`).digest("hex").slice(0, 16);
}

export function prefixOf(id: string): string {
  return `${SOURCES}${id}/`;
}

/** Splits an object's name into its source's id, or "" at the top, and the rest. */
export function splitSourceName(name: string): [id: string, rest: string] {
  const [prefix = "", id = ""] = /^sources\/([0-9a-f]{16})\//.exec(name) ?? [];
  return [id, name.slice(prefix.length)];
}

/** What a record's name says, to someone who cannot open it. */
export function parseRecordName(
  name: string,
): { id: string; number: number; isDeleted: boolean } | undefined {
  const [, id, number, state] = RECORD_NAME.exec(name) ?? [];
  return id ? { id, number: Number(number), isDeleted: state === "deleted" } : undefined;
}

/** The record that counts for each source, or for the one with this id, in order of name. */
export async function readSourceRecords(top: Vault, id?: string): Promise<SourceRecord[]> {
  const prefix = id === undefined ? RECORDS : `${RECORDS}${id}/`;
  for (;;) {
    const all = await top.objects.listPart(prefix, { namesOnly: true });
    const listed = all.filter(({ name }) => RECORD_NAME.test(name));
    if (listed.length === 0) return [];
    const { values, failures } = await records.read(top, prefix, listed);
    const byId = new Map<string, SourceRecord>();
    for (const { name } of listed) {
      const [facts, said] = [values.get(name), parseRecordName(name)];
      if (!facts || !said) continue;
      const objects = [...(byId.get(said.id)?.objects ?? []), name];
      byId.set(said.id, { ...facts, id: said.id, number: said.number, objects });
    }
    // Otherwise a prune has removed a source since the listing, and its name may be in use again.
    if (values.size + failures.size === listed.length)
      return [...byId.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }
}

export async function writeSourceRecord(
  top: Vault,
  id: string,
  number: number,
  facts: SourceFacts,
): Promise<void> {
  const state = facts.deletedAt === undefined ? "live" : "deleted";
  await top.uploadJson(`${RECORDS}${id}/${padded(number)}-${state}-${randomId()}`, facts);
}
