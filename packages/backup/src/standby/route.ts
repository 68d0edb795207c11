import { changesIn, type Fork } from "@stillopen/core/internal";
import { type EntryStream, mergeStreams, streamRun } from "@stillopen/objects/internal";
import { readBetween } from "../repository/archive-reader.js";
import type { History } from "../repository/history.js";
import type { Manifest } from "../repository/manifest.js";
import type { Access } from "../repository/repository.js";
import { chainOf, StoredCopy } from "../repository/stored-copy.js";
import type { Timeline } from "../repository/timeline.js";
import type { Plan } from "../restore/plan.js";

type Origin = Pick<Fork, "timeline" | "position">;

/**
 * What the repository tells of how a target differs from a plan's copy. Every record that it does not name
 * is as the copy has it, or as some commit between the copy's Recovery Time and the plan's position left it.
 * The target can stand in for the copy there, since log may be applied again over records that are ahead of it.
 */
export interface Route {
  /** The addresses whose records have to be looked up in the copy. */
  suspects(): AsyncIterable<readonly Uint8Array[]>;
  /** The plan's increments that the target lacks, newest first. */
  readonly increments: readonly Manifest[];
}

/** The last position that the target and the plan's result share, or -1. */
export function commonPosition(history: History, plan: Plan, origin: Origin): number {
  return Math.min(origin.position, sharedWith(history, plan, origin));
}

function sharedWith(history: History, { timeline, position }: Plan, origin: Origin): number {
  const found = history.lineOf(timeline).find((each) => each.timeline.id === origin.timeline);
  return Math.min(found?.shared ?? -1, position);
}

/** Undefined where nothing joins the two, as after a full backup across a gap. */
export function routeBetween(
  access: Access,
  history: History,
  plan: Plan,
  origin: Origin,
): Route | undefined {
  const own = history.find(origin.timeline);
  if (!own) return undefined;
  const { position } = origin;
  const shared = sharedWith(history, plan, origin);
  const [after, through] = [Math.min(position, shared), Math.max(position, shared)];
  if (plan.backup.recoveryTime.position <= shared && own.hasLog(after, through))
    return { suspects: () => keysInLog(access, own, after, through), increments: [] };

  const base = own
    .backupsOf()
    .findLast(
      ({ recoveryTime, end }) =>
        end.position <= position && own.hasLog(recoveryTime.position, position),
    );
  if (!base) return undefined;
  const [had, wanted] = [chainOf(own, base), chainOf(plan.timeline, plan.backup)];
  if (had.at(-1)?.id !== wanted.at(-1)?.id) return undefined;
  const without = (some: Manifest[], others: Manifest[]): Manifest[] =>
    some.filter(({ id }) => !others.some((other) => other.id === id));
  return {
    async *suspects() {
      yield* keysInLog(access, own, base.recoveryTime.position, position);
      for await (const entries of entriesOf(access, without(had, wanted)))
        yield entries.map(({ key }) => key);
    },
    increments: without(wanted, had),
  };
}

/** What these increments, newest first, lay over their parent. Deletions are included. */
export async function* entriesOf({ vault }: Access, increments: readonly Manifest[]): EntryStream {
  if (increments.length === 0) return;
  const { runs } = await StoredCopy.open(vault, increments);
  yield* mergeStreams(runs.map((run) => streamRun(vault, run, 1)));
}

async function* keysInLog(
  access: Access,
  timeline: Timeline,
  after: number,
  through: number,
): AsyncGenerator<Uint8Array[]> {
  for await (const { commits } of readBetween(access, timeline, after, through)) {
    for await (const parts of changesIn(commits))
      yield parts.flatMap(({ changes }) => changes.map(({ key }) => key));
  }
}
