import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  type Batch,
  encodeFrame,
  encodeJson,
  type Point,
  padded,
  Tokens,
} from "@stillopen/core/internal";
import { local } from "@stillopen/driver-local";
import { Keyring, Objects, Vault } from "@stillopen/objects";
import { PASSPHRASE } from "../bench.js";

// Taking thousands of backups would take an hour, so this writes the objects as docs/internals/formats.md has
// them. The source has no records in all that time: each commit is empty, or a mark.

const BACKUP_EVERY_MS = 6 * 3_600_000;
const FULL_EVERY = 28;
const GAP_EVERY = 200;

export interface Past {
  readonly backups: number;
  readonly marks: number;
  /** Each holds one commit. */
  readonly logObjects: number;
  /** When the last commit was made. */
  readonly until: number;
}

const hexOf = (number: number): string => number.toString(16).padStart(16, "0");

export function pointAt({ backups, logObjects, until }: Past, position: number): Point {
  const ago = (1 - position / logObjects) * backups * BACKUP_EVERY_MS;
  return { position, time: Math.round(until - ago), stamp: hexOf(position) };
}

/** The position of a mark that lies in no gap, and its name. */
export function markOf(
  { marks, logObjects }: Past,
  index: number,
): { position: number; name: string } {
  const position = index * Math.floor(logObjects / marks);
  return { position, name: `mark ${position}` };
}

/** Adds objects to a repository in a folder, with no sync. */
export class PastWriter {
  readonly #folder: string;
  readonly #vault: Vault;
  readonly #timeline: string;
  readonly #past: Past;
  readonly #made = new Set<string>();

  private constructor(folder: string, vault: Vault, timeline: string, past: Past) {
    this.#folder = folder;
    this.#vault = vault;
    this.#timeline = timeline;
    this.#past = past;
  }

  /** It creates the repository if there is none. */
  static async open(
    folder: string,
    format: number,
    timeline: string,
    past: Past,
  ): Promise<PastWriter> {
    const given = [
      new Objects(local(folder)),
      { prefix: "keys/", format },
      { passphrase: PASSPHRASE },
    ] as const;
    const keyring = (await Keyring.open(...given)) ?? (await Keyring.create(...given));
    return new PastWriter(folder, new Vault(given[0], keyring), timeline, past);
  }

  async writeAll(): Promise<void> {
    const { backups, logObjects } = this.#past;
    let [reached, parent]: [number, string | undefined] = [0, undefined];
    for (let index = 1; index <= backups; index++) {
      const position = Math.round((index * logObjects) / backups);
      const endsGap = index === 1 || (index % GAP_EVERY === 0 && index < backups);
      for (let next = reached + 1; next <= position && !endsGap; next++)
        await this.#writeCommit(next);
      const over: string | undefined = index % FULL_EVERY === 1 ? undefined : parent;
      parent = await this.writeBackup(position, over, endsGap ? reached : undefined);
      reached = position;
    }
  }

  /** Returns its id. */
  async writeBackup(position: number, parent?: string, gapAfter?: number): Promise<string> {
    const [timeline, id, point] = [this.#timeline, hexOf(position), pointAt(this.#past, position)];
    const startedAt = point.time;
    const state = { point, dataSets: [] };
    const uses = parent ? [parent] : [];
    await this.#write(
      `copies/${id}/control`,
      encodeJson({ state, timeline, startedAt, uses, logAfter: position }),
    );
    await this.#write(`copies/${id}/contents`, encodeJson({ runs: [], reads: [], late: [] }));
    // By its epoch it speaks for the timeline, which hides the restore that made the store.
    const manifest = {
      ...{ id, timeline, source: timeline, member: "store", kind: "store", epoch: 2, replaces: {} },
      ...{
        ancestry: { ancestors: [], seen: {} },
        mode: "snapshot",
        basis: "request",
        parent,
        borrows: [],
      },
      ...{ recoveryTime: point, end: point, startedAt, endedAt: startedAt, dataSets: [], gapAfter },
      ...{ log: [], copyBytes: 100, logBytes: 0 },
    };
    await this.#write(`backups/${timeline}/${padded(position)}-${id}`, encodeJson(manifest));
    await this.#write(
      `published/${timeline}/${padded(position)}-${id}-${position}`,
      encodeJson({}),
    );
    return id;
  }

  async #writeCommit(position: number): Promise<void> {
    const { time, stamp } = pointAt(this.#past, position);
    const isMark = position % markOf(this.#past, 1).position === 0;
    const name = `mark ${position}`;
    const batch: Batch = {
      ...{ updater: "past", stamp, previous: hexOf(position - 1), durable: position - 1, time },
      commits: [
        { position, events: isMark ? [{ type: "mark", name }] : [], changes: [], tallies: [] },
      ],
    };
    const start = `${this.#timeline}/${padded(position)}`;
    if (isMark) await this.#write(`marks/${start}-${stamp}`, encodeJson({ name, position, time }));
    await this.#write(
      `archive/${start}-${position}-${time}-${stamp}-${stamp}`,
      encodeFrame(batch, new Tokens()),
    );
  }

  async #write(name: string, raw: Buffer): Promise<void> {
    const path = join(this.#folder, name);
    if (!this.#made.has(dirname(path))) mkdirSync(dirname(path), { recursive: true });
    this.#made.add(dirname(path));
    writeFileSync(path, await this.#vault.writer(name).finish(raw));
  }
}
