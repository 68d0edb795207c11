import {
  type Batch,
  type Change,
  type Commit,
  type DataSetState,
  endOf,
  isStillOpenError,
  type Pieces,
  type Point,
  type Reader,
  type Source,
  StillOpenError,
} from "@stillopen/core/internal";
import type { Store } from "@stillopen/store";
import type { PointOptions } from "../options/restore.js";
import { readArchive, readLine } from "../repository/archive-reader.js";
import type { History } from "../repository/history.js";
import { chainLog, type LogHolder } from "../repository/log-chain.js";
import { type Access, checkRepository, Repository } from "../repository/repository.js";
import { requireArchiveOf, requireSource } from "../repository/sources.js";
import type { Timeline } from "../repository/timeline.js";
import { chooseTimeline } from "../restore/choose.js";
import { goalOf, isLatest } from "../restore/goal.js";
import { planRestore } from "../restore/plan.js";
import { type OpenSource, openSource } from "../sources/open-source.js";
import { STORE_KIND } from "../sources/store-location.js";
import { readerOf } from "./readers.js";
import { tailOf } from "./tail.js";

/** What has commits to read: a repository, or a live source. */
export type Subject = Repository | Source;

export interface LineOptions extends Pick<PointOptions, "timeline" | "source"> {
  /** For a live source: where its backups and its older log are. Only a store can do without. */
  readonly repository?: Repository | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface Archive {
  readonly access: Access;
  readonly history: History;
  readonly timeline: Timeline;
}

interface Parts {
  readonly kind: string;
  readonly timeline: string;
  readonly head: number;
  readonly archive?: Archive | undefined;
  readonly live?: { readonly location: string; readonly session: OpenSource };
  readonly store?: { readonly handle: Store; readonly dataSets: readonly DataSetState[] };
}

export function isStore(subject: Subject): subject is Store {
  return typeof Reflect.get(Object(subject), "undo") === "function";
}

/** One history's commits: what a repository has of it and of its ancestors, and then what a live source has not shipped. */
export class Line implements AsyncDisposable {
  readonly kind: string;
  readonly timeline: string;
  readonly reader: Reader;
  head: number;
  #parts: Parts;

  private constructor(parts: Parts, reader: Reader) {
    this.kind = parts.kind;
    this.timeline = parts.timeline;
    this.head = parts.head;
    this.reader = reader;
    this.#parts = parts;
  }

  static async open(of: Subject, options: LineOptions): Promise<Line> {
    const parts = await (of instanceof Repository
      ? partsOfRepository(of, options)
      : partsOfSource(of, options));
    try {
      return new Line(parts, await readerOf(parts.kind));
    } catch (error) {
      await parts.live?.session.close();
      throw error;
    }
  }

  get archive(): Archive | undefined {
    return this.#parts.archive;
  }

  get isLive(): boolean {
    return this.#parts.live !== undefined;
  }

  /** The data sets that backups or the live store know by name. */
  get dataSets(): DataSetState[] {
    const { archive, store } = this.#parts;
    const backedUp = archive?.history.dataSetsOf(archive.timeline) ?? [];
    return [...backedUp, ...(store?.dataSets ?? [])];
  }

  /** Takes in the commits that a live source has made since. */
  async catchUp(): Promise<number> {
    this.head = (await this.#parts.live?.session.head()) ?? this.head;
    return this.head;
  }

  /** The last commit that a point includes. */
  async positionOf(point: PointOptions): Promise<number> {
    const goal = goalOf(point);
    if (isLatest(goal) || goal.position !== undefined)
      return Math.min(goal.position ?? this.head, this.head);
    const { archive, live, store } = this.#parts;
    if (!archive) throw needsRepository(store?.handle.location ?? "");
    const session = live?.session ?? (store && (await openSource(store.handle, "watch")));
    try {
      const surviving = session && tailOf(session, live?.location ?? store?.handle.location ?? "");
      const request = { at: point.at, mark: point.mark, timeline: archive.timeline.id, surviving };
      return Math.min((await planRestore(archive.access, request)).position, this.head);
    } finally {
      if (!live) await session?.close();
    }
  }

  /** The batches that hold whatever there is of these positions, in order. A gap is passed over. */
  async *batches(from: number, through: number): AsyncGenerator<Batch> {
    const { archive, live, store } = this.#parts;
    const older =
      archive &&
      ((first: number, last: number) =>
        readLine(
          archive.access,
          archive.history,
          archive.timeline,
          first,
          Math.min(last, archive.timeline.head),
        ));
    if (store) return yield* store.handle.batches(from, through, older);
    if (older) yield* older(from, through);
    if (archive && live)
      yield* untilGap(this.batchesAfter(archive.timeline, archive.timeline.end, through));
  }

  /** The log after the end of a batch, with no gap. It throws `RETIRED` where a live source has one. */
  batchesAfter({ id }: Timeline, after: Point, through: number): AsyncGenerator<Batch> {
    const archived: LogHolder = (point) => {
      const { access, history } = this.#parts.archive as Archive;
      const timeline = history.find(id) as Timeline;
      return readArchive(
        access,
        timeline,
        point,
        this.isLive ? Math.min(through, timeline.head) : through,
      );
    };
    const live: LogHolder | false = this.isLive && ((point) => this.#unshipped(point, through));
    // What the source retires while it is read has been shipped, and so the archive has another turn.
    function* inTurn(): Generator<LogHolder | false> {
      for (;;) yield* [archived, live];
    }
    return chainLog(after, through, inTurn());
  }

  /** The live source's log. It ends early where that has been shipped and retired meanwhile. */
  async *#unshipped(after: Point, through: number): AsyncGenerator<Batch> {
    let point = after;
    try {
      for await (const batch of this.#parts.live?.session.log(after, through) ?? []) {
        const start = point;
        point = endOf(batch);
        yield batch.commits.some(({ pieces }) => pieces)
          ? { ...batch, commits: batch.commits.map((each) => this.#shippable(each, start)) }
          : batch;
      }
    } catch (error) {
      if (!(await this.#wasShipped(error, point.position + 1))) throw error;
    }
  }

  async close(): Promise<void> {
    await this.#parts.live?.session.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Shipping lets a source retire its log, so what it no longer has may be in the archive by now. */
  async #wasShipped(error: unknown, position: number): Promise<boolean> {
    if (!isStillOpenError(error, "RETIRED")) return false;
    const { access, timeline: old } = this.#parts.archive as Archive;
    const history = await access.history();
    const timeline = history.find(old.id);
    if (!timeline?.hasLog(position - 1, position)) return false;
    this.#parts = { ...this.#parts, archive: { access, history, timeline } };
    return true;
  }

  /** The same can happen while a large commit's pieces are read. The archive has the very same ones. */
  #shippable(commit: Commit, after: Point): Commit {
    const { position, pieces } = commit;
    if (!pieces) return commit;
    const line = this;
    async function* read(own: Pieces): AsyncGenerator<readonly Change[]> {
      let given = 0;
      try {
        for await (const changes of own.read()) {
          given++;
          yield changes;
        }
      } catch (error) {
        if (!(await line.#wasShipped(error, position))) throw error;
        const { access, timeline } = line.#parts.archive as Archive;
        for await (const { commits } of readArchive(access, timeline, after, position)) {
          const archived = commits.find((each) => each.position === position)?.pieces;
          for await (const changes of archived?.read() ?? []) if (given-- <= 0) yield changes;
        }
      }
    }
    return { ...commit, pieces: { id: pieces.id, count: pieces.count, read: () => read(pieces) } };
  }
}

/** Ends where a live source did not see its commits, or has not kept them. */
export async function* untilGap<T>(items: AsyncIterable<T>): AsyncGenerator<T> {
  try {
    yield* items;
  } catch (error) {
    if (!isStillOpenError(error, "RETIRED") || error.details.pruned) throw error;
  }
}

async function partsOfRepository(of: Repository, options: LineOptions): Promise<Parts> {
  if (options.repository !== undefined) throw misplaced("repository is for a live source");
  const access = await requireSource(of, options);
  const history = await access.history();
  const timeline = chooseTimeline(history, of.location, options);
  const { id, head, latest } = timeline;
  return { kind: latest.kind, timeline: id, head, archive: { access, history, timeline } };
}

async function partsOfSource(of: Source, options: LineOptions): Promise<Parts> {
  const { repository, signal } = options;
  if (typeof of?.openSession !== "function")
    throw misplaced("The first argument is a repository or a live source");
  if (options.timeline !== undefined || options.source !== undefined)
    throw misplaced("A live source has one history, so timeline and source are for a repository");
  if (repository !== undefined) checkRepository(repository);
  const archiveOf = async (id: string): Promise<Archive | undefined> => {
    if (!repository) return undefined;
    const access = await requireArchiveOf(repository, id, signal);
    const history = await access.history();
    const timeline = history.findBySource(id);
    if (timeline) return { access, history, timeline };
    throw new StillOpenError(
      "FOREIGN_HISTORY",
      `The repository at ${repository.location} has no backup of ${of.location}.`,
      {
        hint: "Give the repository that protects it. If it was restored and has had no backup since, read the repository by itself.",
      },
    );
  };
  if (isStore(of)) {
    const { point, dataSets } = await of.state();
    const archive = await archiveOf(of.timeline);
    return {
      kind: STORE_KIND,
      timeline: of.timeline,
      head: point.position,
      archive,
      store: { handle: of, dataSets },
    };
  }
  if (!repository) throw needsRepository(of.location);
  const session = await openSource(of, "watch");
  try {
    const [head, archive] = [await session.head(), await archiveOf(session.timeline)];
    return {
      kind: session.kind,
      timeline: session.timeline,
      head,
      archive,
      live: { location: of.location, session },
    };
  } catch (error) {
    await session.close();
    throw error;
  }
}

export function needsRepository(location: string): StillOpenError {
  return new StillOpenError(
    "REPOSITORY_NOT_FOUND",
    `The past of ${location} is read from a repository, and there is none to read.`,
    {
      hint: "Name the one that has its backups (--repository).",
    },
  );
}

function misplaced(problem: string): StillOpenError {
  return new StillOpenError("INVALID_ARGUMENT", `${problem}.`);
}
