import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { entriesIn, type State, Tallies, throwIfAborted } from "@stillopen/core/internal";
import { createFolder, hasRoom, noRoom, roomAt } from "../files/index.js";
import { syncTree } from "../files/tree.js";
import type { Builder } from "../place/builder.js";
import type { Engine } from "./engine.js";
import { type Opened, open } from "./open.js";
import { blocksOf, recordsIn } from "./records.js";

/** An engine may hold a record twice for a while, as in a log and a table. */
const ROOM_PER_BYTE = 2;

/** A new database in a scratch folder, for a restore or a drill. */
export class Build<Db> implements Builder {
  readonly #engine: Engine<Db>;
  readonly #path: string;
  readonly #signal: AbortSignal | undefined;
  #opened: Opened<Db>;
  #bytes = 0;

  private constructor(
    engine: Engine<Db>,
    path: string,
    opened: Opened<Db>,
    signal: AbortSignal | undefined,
  ) {
    this.#engine = engine;
    this.#path = path;
    this.#opened = opened;
    this.#signal = signal;
  }

  /** The folder that `path` lies in is the build's own too. */
  static async start<Db>(
    engine: Engine<Db>,
    path: string,
    signal: AbortSignal | undefined,
  ): Promise<Build<Db>> {
    createFolder(path);
    return new Build(engine, path, await open(engine, path, true), signal);
  }

  async load(block: Uint8Array): Promise<void> {
    this.#bytes += block.length;
    if (!hasRoom(roomAt(this.#path), ROOM_PER_BYTE * block.length, this.#bytes))
      throw noRoom(`a restored database in ${dirname(this.#path)}`);
    await this.#engine.write(this.#opened.db, recordsIn(block));
  }

  /** Opens it anew, holds its records against the backup's, and closes it. Returns what the engine objects to. */
  async check(state: State): Promise<string | undefined> {
    const engine = this.#engine;
    await this.#opened.close();
    this.#opened = await open(engine, this.#path);
    if (!engine.managesFiles) await this.#readBack(state);
    const problem = await engine.check?.(this.#opened.db);
    await this.#opened.close();
    return problem;
  }

  async sync(): Promise<void> {
    if (!this.#engine.managesFiles) await syncTree(this.#path);
  }

  async discard(): Promise<void> {
    await this.#opened
      .close()
      .finally(() => rmSync(dirname(this.#path), { recursive: true, force: true }));
  }

  async #readBack({ point, dataSets }: State): Promise<void> {
    const folder = join(dirname(this.#path), "engine");
    createFolder(folder);
    const snapshot = await this.#engine.snapshot(this.#opened.db, {
      position: point.position,
      folder,
    });
    const tallies = new Tallies();
    try {
      for await (const { bytes } of blocksOf(snapshot.records())) {
        throwIfAborted(this.#signal);
        tallies.count(entriesIn(bytes));
      }
    } finally {
      await snapshot.close?.();
    }
    tallies.check(
      dataSets,
      "The engine's copy",
      "Nothing was installed. The backup is sound: check the engine's write, and the disk.",
    );
  }
}
