import {
  type DataSetState,
  dataSetOf,
  type ForwardRecovery,
  type Refresher,
  rangeOfDataSet,
  type State,
  Tallies,
} from "@stillopen/core/internal";
import {
  BlockCache,
  type EntryStream,
  lookUp,
  mergeStreams,
  ScratchMap,
  streamRun,
} from "@stillopen/objects/internal";
import { differences } from "../backup/differences.js";
import { blocksOfBase, hashedDifferences } from "../backup/hashed-differences.js";
import type { Report } from "../long-call.js";
import type { Access } from "../repository/repository.js";
import type { StoredCopy } from "../repository/stored-copy.js";
import { executePlan } from "../restore/execute.js";
import type { Plan } from "../restore/plan.js";
import { entriesOf, type Route } from "./route.js";
import type { Stage } from "./stage.js";

const PARALLEL_LOOKUPS = 16;

export interface Rebuild {
  readonly access: Access;
  readonly plan: Plan;
  readonly target: Refresher;
  readonly stage: Stage;
  /** The ids of the data sets that the target has. */
  readonly present: readonly number[];
  /** Without one, every record is compared with the copy. */
  readonly route: Route | undefined;
  /** The data sets that the route speaks for, with their tallies in the target. */
  readonly known: readonly DataSetState[];
  readonly report: Report;
}

/** Stages a restore in which the target's own records stand in for the copy's, wherever they can. */
export async function rebuild(job: Rebuild): Promise<State> {
  const { access, plan, stage, route, report } = job;
  async function load(copy: StoredCopy, recovery: ForwardRecovery): Promise<void> {
    const ids = copy.idsOf();
    const known = route ? job.known.filter(({ id }) => ids.has(id)) : [];
    const knownIds = new Set(known.map(({ id }) => id));
    if (route) await fetchSuspects(job, copy, route, knownIds);
    const unknownIds = [...ids].filter((id) => !knownIds.has(id)).sort((a, b) => a - b);
    const counted = await compareWhole(job, copy, unknownIds);
    const tallies = await stage.talliesOver([...known, ...counted]);
    recovery.trust([...ids].map((id) => ({ id, ...tallies.of(id) })));
    // A data set that the copy lacks is made anew by the log, if the result has it.
    const others = job.present.filter((id) => !ids.has(id));
    await stage.write([], others.map(rangeOfDataSet));
  }
  const { state } = await executePlan(access, plan, stage, report, { load });
  await stage.dropUnchanged();
  return state;
}

async function fetchSuspects(
  { access, stage, report }: Rebuild,
  copy: StoredCopy,
  route: Route,
  ids: ReadonlySet<number>,
): Promise<void> {
  const cache = new BlockCache(access.vault);
  // In order and each once, so that no block is fetched twice.
  const suspects = new ScratchMap("first");
  try {
    for await (const keys of route.suspects()) {
      const wanted = keys.filter((key) => ids.has(dataSetOf(key)));
      await suspects.put(wanted.map((key) => ({ key, value: undefined })));
      await report({ step: "load" });
    }
    for await (const entries of suspects.entries()) {
      for (let start = 0; start < entries.length; start += PARALLEL_LOOKUPS) {
        const found = entries
          .slice(start, start + PARALLEL_LOOKUPS)
          .map(async ({ key }) => ({ key, value: await lookUp(cache, copy.runs, key) }));
        await stage.write(await Promise.all(found));
      }
      await report({ step: "load" });
    }
  } finally {
    await suspects.close();
  }
  for await (const entries of entriesOf(access, route.increments)) {
    await stage.write(entries.filter(({ key }) => ids.has(dataSetOf(key))));
    await report({ step: "load" });
  }
}

/** Stages what turns these data sets into the copy's. Returns their tallies in the target. */
async function compareWhole(
  { access: { vault }, target, stage, report }: Rebuild,
  copy: StoredCopy,
  ids: readonly number[],
): Promise<Pick<DataSetState, "id" | "count" | "digest">[]> {
  if (ids.length === 0) return [];
  const tallies = new Tallies();
  async function* present(): EntryStream {
    for (const id of ids) {
      for await (const records of target.records(rangeOfDataSet(id))) {
        tallies.count(records);
        yield records;
      }
    }
  }
  const dataSets = new Set(ids);
  const newer = copy.runsOf(dataSets);
  const oldest = newer.pop();
  const towardsCopy = (own: EntryStream, stored: EntryStream): EntryStream =>
    differences(stored, own);
  const rethrow = (error: unknown): never => {
    throw error;
  };
  const changes = oldest?.every(({ hashed }) => hashed)
    ? hashedDifferences(
        present(),
        {
          base: blocksOfBase(vault, oldest, rethrow),
          overlay: mergeStreams(newer.map((run) => streamRun(vault, run, 1))),
          dataSets,
        },
        towardsCopy,
      )
    : towardsCopy(present(), copy.records(dataSets));
  for await (const writes of changes) {
    await stage.write(writes);
    await report({ step: "load" });
  }
  return ids.map((id) => ({ id, ...tallies.of(id) }));
}
