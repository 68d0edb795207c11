import {
  checkOptions,
  type LongCallOptions,
  longCallEntries,
  SIZES,
  StillOpenError,
} from "@stillopen/core/internal";
import { RunWriter, randomId, sizeOfRun } from "@stillopen/objects/internal";
import { CopyCheck } from "../backup/copy-check.js";
import { type BackupInfo, backupInfoOf } from "../list.js";
import { reporterOf } from "../long-call.js";
import type { OptionsOf } from "../options/option.js";
import { foldEntries } from "../options/upkeep.js";
import { readArchive } from "../repository/archive-reader.js";
import { type Manifest, nameOf } from "../repository/manifest.js";
import { ifAbandoned, ifPruned } from "../repository/overtaken.js";
import { declareOver, publish, showSignsOfLife } from "../repository/publish.js";
import { checkRepository, type Repository } from "../repository/repository.js";
import { requireSource } from "../repository/sources.js";
import { chainOf, StoredCopy } from "../repository/stored-copy.js";
import { chooseTimeline } from "../restore/choose.js";

export interface FoldOptions extends OptionsOf<typeof foldEntries>, LongCallOptions {}

export interface FoldResult extends BackupInfo {
  /** How many backups went into it. 1 means that it was a full one already, and nothing was written. */
  readonly links: number;
}

/** Merges a chain, by default the latest, into a new full backup, without touching the source. */
export async function fold(repository: Repository, options: FoldOptions = {}): Promise<FoldResult> {
  checkOptions("fold", { ...foldEntries, ...longCallEntries }, options);
  checkRepository(repository);
  const access = await requireSource(repository, options);
  const { vault } = access;
  const report = reporterOf(options);
  const timeline = chooseTimeline(
    await access.history(options.backup ? {} : { from: Infinity }),
    repository.location,
    options,
  );
  const tip = timeline
    .backupsOf()
    .findLast(({ id }) => options.backup === undefined || id === options.backup);
  if (!tip)
    throw new StillOpenError(
      "OUT_OF_RANGE",
      "There is no such backup of the whole source to fold.",
      { hint: "`list` shows the backups." },
    );
  const chain = chainOf(timeline, tip);
  if (chain.length === 1) return { ...backupInfoOf(tip), links: 1 };

  const id = randomId();
  const startedAt = Math.max(Date.now(), tip.startedAt + 1);
  const copy = await StoredCopy.open(vault, chain).catch(ifPruned(access, tip));
  const { state, reads, late } = copy;
  const uses = chain.map((link) => link.id);
  await declareOver(
    access,
    id,
    { state, timeline: timeline.id, startedAt, uses, logAfter: state.point.position },
    chain,
  ).catch(ifAbandoned(access, id));
  const check = new CopyCheck(state);
  const writer = new RunWriter(vault, (index) => nameOf.part(id, index), {
    blockBytes: SIZES.copyBlockBytes,
    tallies: check.tallies,
    hashes: copy.runs.flat().some(({ hashed }) => hashed),
  });
  const stopSigns = showSignsOfLife(access, id);
  try {
    for (const read of reads) check.noteRead(read);
    const total = tip.dataSets.reduce((sum, { count }) => sum + count, 0);
    let done = 0;
    for await (const { bytes, tallies } of copy.blocks(copy.idsOf())) {
      await writer.addBlock(bytes);
      for (const { count } of tallies) done += count;
      await report({ step: "copy", done, total: Math.max(total, done), unit: "records" });
    }
    const run = await writer.finish();
    for await (const batch of readArchive(access, timeline, state.point, tip.end.position))
      await check.roll(batch);
    check.finish("The folded copy", "Nothing was published. Take a new full backup.");
    const copyBytes =
      sizeOfRun(run) + (await vault.uploadJson(nameOf.contents(id), { runs: [run], reads, late }));
    const takenAs = tip.takenAs ?? tip.id;
    const manifest: Manifest = {
      ...tip,
      id,
      takenAs,
      parent: undefined,
      borrows: [],
      startedAt,
      copyBytes,
      logBytes: 0,
    };
    await publish(access, manifest);
    await report({ step: "publish", position: tip.end.position });
    return { ...backupInfoOf(manifest), links: chain.length };
  } catch (error) {
    return await ifAbandoned(access, id)(error).catch(ifPruned(access, tip));
  } finally {
    stopSigns();
    await writer.settle();
  }
}
