import {
  type BackupMode,
  checkOptions,
  type Driver,
  flagSchema,
  havingMethods,
  type LongCallOptions,
  type Participant,
  type Source,
  StillOpenError,
} from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import * as v from "valibot";
import { type BackupInfo, backupInfoOf } from "../list.js";
import { type SourceOptions, sourceEntries, sourceOf } from "../locations.js";
import { longCallEntries, reporterOf } from "../long-call.js";
import { checkRepository, type Repository } from "../repository/repository.js";
import { BackupRun } from "./backup-run.js";

export interface BackupOptions extends LongCallOptions, SourceOptions {
  /** "fuzzy", the default, copies while updates go on. "sharp" locks a closed store, and needs no log. */
  readonly mode?: BackupMode | undefined;
  /** Others with buffers of their own, who must answer before the copy starts. */
  readonly participants?: readonly Participant[] | undefined;
  /** How long each of those may take. The default is 30,000. */
  readonly answerTimeoutMs?: number | undefined;
  /** False keeps the source from holding its log for this repository, unless it does already. */
  readonly attach?: boolean | undefined;
  /** Makes this source the repository's current one, even if the repository belongs to another. */
  readonly takeOver?: boolean | undefined;
}

export interface BackupResult extends BackupInfo {
  readonly createdRepository: boolean;
  /** Whether the source now keeps its log until this repository has it. */
  readonly attached: boolean;
  readonly warnings: readonly string[];
}

const backupEntries = {
  mode: v.optional(v.picklist(["fuzzy", "sharp"])),
  participants: v.optional(v.array(havingMethods("a participant", "writeTieUps", "writeBack"))),
  answerTimeoutMs: v.optional(v.pipe(v.number(), v.minValue(1), v.maxValue(86_400_000))),
  attach: flagSchema,
  takeOver: flagSchema,
  ...sourceEntries,
  ...longCallEntries,
};

/** Backs up an open store, or the store at a location, without making any commit wait. */
export async function backup(
  source: Source | Driver,
  repository: Repository,
  options: BackupOptions = {},
): Promise<BackupResult> {
  checkOptions("backup", backupEntries, options);
  checkRepository(repository);
  const { mode = "fuzzy", participants = [], attach = true, takeOver = false, signal } = options;
  if (mode === "sharp" && participants.length > 0) {
    throw new StillOpenError(
      "INVALID_ARGUMENT",
      "A sharp backup is of a closed store, which has no participants.",
    );
  }
  const from = sourceOf(source, options);
  const found = await repository.find(signal);
  if (!found) await repository.checkCreatable(signal);

  const session = await from.openSession();
  try {
    const id = randomId();
    const start = await session.start(id, mode);
    const run = new BackupRun(id, session, found ?? (await repository.create(signal)), {
      location: repository.location,
      mode,
      participants,
      attach,
      takeOver,
      answerTimeoutMs: options.answerTimeoutMs ?? 30_000,
      signal,
      report: reporterOf(options),
    });
    const manifest = await run.run(start);
    return {
      ...backupInfoOf(manifest),
      createdRepository: !found,
      attached: run.attached,
      warnings: run.warnings,
    };
  } finally {
    await session.close();
  }
}
