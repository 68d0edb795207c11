import { createHmac } from "node:crypto";
import { type Keys, Vault } from "@stillopen/objects/internal";
import { type Heartbeat, type Pulse, readHeartbeats } from "./heartbeat.js";
import type { History } from "./history.js";
import { type HistoryScope, readHistory } from "./read-history.js";
import {
  prefixOf,
  readSourceRecords,
  type SourceRecord,
  writeSourceRecord,
} from "./source-records.js";

const TIMELINES_KEPT = 20;

/** What a repository holds of one source, or at its top. */
export interface Holdings {
  readonly vault: Vault;
  /** The repository's top, which has the heartbeats. */
  readonly top: Vault;
  /** Undefined at the top. */
  readonly place?: Place | undefined;
  history(scope?: HistoryScope): Promise<History>;
}

/** Says where a match of a pattern is: the fingerprint of the pattern's folder, and the pattern's location. */
export type Match = Pick<SourceRecord, "folder" | "pattern">;

/** Where a named source lies in a repository: its folder of `sources/`, and the record of its name. */
export class Place {
  readonly id: string;
  readonly name: string;
  readonly #top: Vault;
  readonly #keys: Keys;
  readonly #match: Match | undefined;

  constructor(top: Vault, { id, name }: { id: string; name: string }, match?: Match) {
    this.id = id;
    this.name = name;
    this.#top = top.withSignal(undefined);
    this.#keys = derivedKeys(this.#top, id);
    this.#match = match;
  }

  /** As the access to the top, with every name taken to be within this source's folder. */
  accessFrom<A extends Holdings>(top: A): A {
    const { objects, compressor } = top.top;
    const vault = new Vault(objects.within(prefixOf(this.id)), this.#keys, compressor);
    return {
      ...top,
      vault,
      place: this,
      history: (scope?: HistoryScope) => readHistory(vault, scope, top.top),
    };
  }

  async record(top: Vault): Promise<SourceRecord | undefined> {
    return (await readSourceRecords(top, this.id))[0];
  }

  /**
   * Whether a match of a pattern may take this name from an unrelated source. That one must be known to be
   * deleted: an empty database on a new volume must not take the place of one that was never restored.
   */
  async isReusable(top: Vault): Promise<boolean> {
    const record = this.#match?.folder === undefined ? undefined : await this.record(top);
    return (
      record !== undefined &&
      (record.deletedAt !== undefined || record.folder === this.#match?.folder)
    );
  }

  /** Comes after a source is admitted, and before its backup is published. It writes only what is new. */
  async noteLive(top: Vault, timeline: string): Promise<void> {
    const last = await this.record(top);
    const { folder, pattern } = this.#match ?? last ?? {};
    const isWhereItWas = last?.folder === folder && last?.pattern === pattern;
    const known = last?.timelines ?? [];
    if (known.includes(timeline) && isWhereItWas && last?.deletedAt === undefined) return;
    const timelines = [...new Set([...known, timeline])].slice(-TIMELINES_KEPT);
    const facts = { name: this.name, timelines, folder, pattern };
    await writeSourceRecord(top, this.id, (last?.number ?? 0) + 1, facts);
  }

  async noteDeleted(top: Vault, deletedAt: number, lastPulse: Pulse | undefined): Promise<void> {
    const last = await this.record(top);
    if (!last || last.deletedAt !== undefined) return;
    const { name, timelines, folder, pattern } = last;
    const facts = { name, timelines, folder, pattern, deletedAt, lastPulse };
    await writeSourceRecord(top, this.id, last.number + 1, facts);
  }
}

/** What `protect` has vouched for, under the key: in the last heartbeats, or when the source was deleted. */
export async function readPulses({ top, place }: Holdings): Promise<Pulse[]> {
  const [heartbeats, record] = await Promise.all([readHeartbeats(top), place?.record(top)]);
  return pulsesOf(place, heartbeats, record);
}

export function pulsesOf(
  place: Place | undefined,
  heartbeats: readonly Heartbeat[],
  record: SourceRecord | undefined,
): Pulse[] {
  const pulses = heartbeats.flatMap(({ sources }) => sources);
  return [...pulses.filter(({ source }) => source === place?.id), record?.lastPulse ?? []].flat();
}

/** A seal covers a name within a source's folder, so these keep an object from opening in another's. */
function derivedKeys({ keys, objects }: Vault, id: string): Keys {
  const derived = ({ id: keyId, secret }: Keys["current"]): Keys["current"] => ({
    id: keyId,
    secret: secret && createHmac("sha256", secret).update(prefixOf(id)).digest(),
  });
  const current = derived(keys.current);
  return {
    current,
    format: keys.format ?? 1,
    async find(keyId) {
      if (keyId === current.id) return current;
      const key = await keys.find(keyId);
      return key && derived(key);
    },
    declareFormat: async () => keys.declareFormat?.(objects),
  };
}
