import {
  dataSetNotFound,
  endOf,
  gatherAnswers,
  isStillOpenError,
  type Participant,
  type Point,
  type State,
} from "@stillopen/core/internal";
import { sizeOfRun, wait } from "@stillopen/objects/internal";
import { contentsSchema, type Manifest, manifestSchema, nameOf } from "../repository/manifest.js";
import { showSignsOfLife } from "../repository/publish.js";
import type { Access } from "../repository/repository.js";
import { BAD_SOURCE_HINT, type CheckedCapture } from "../sources/checked-capture.js";
import { checkBatch, checkFromSource } from "../sources/checks.js";
import type { OpenSource } from "../sources/open-source.js";
import { type Admission, admit, displacedWarning, rivalsWarning } from "./admission.js";
import { Archiving } from "./archiving.js";
import { publishAndAttach } from "./attachment.js";
import { type Copied, Copying } from "./copying.js";
import { logSince } from "./log-since.js";
import { forgetInterrupted, ownerOf } from "./resumption.js";
import type { RunSettings } from "./settings.js";
import { StartOver } from "./start-over.js";

const STAND_IN_AFTER_MS = 1000;

export interface Published {
  readonly manifest: Manifest;
  readonly attached: boolean;
  readonly fullBecause: string | undefined;
  /** Of an interrupted backup, that were not uploaded again. */
  readonly keptBytes: number;
  readonly rivals: readonly string[];
  readonly warnings: readonly string[];
}

/** Relays the request, and waits for every answer. */
export async function askParticipants(
  participants: readonly Participant[],
  position: number,
  settings: RunSettings,
): Promise<void> {
  if (participants.length === 0) return;
  const { id, report, signal, answerTimeoutMs } = settings;
  await report({ step: "request", position, total: participants.length });
  const options = {
    signal,
    onProgress: report,
    answerTimeoutMs,
    standInAfterMs: STAND_IN_AFTER_MS,
    wait,
  };
  await gatherAnswers(participants, { backup: id, recoveryTime: position }, options);
  await report({ step: "answers-in", position });
}

/** The backup manager: one backup's steps, in the order that makes a kill at any of them harmless. */
export class BackupRun {
  readonly #session: OpenSource;
  readonly #access: Access;
  readonly #settings: RunSettings;
  /** A forked copy that takes over is given a timeline, which must be the same at every look. */
  #timeline: string | undefined;

  constructor(session: OpenSource, access: Access, settings: RunSettings) {
    this.#session = session;
    this.#access = access;
    this.#settings = settings;
  }

  async run(capture: CheckedCapture): Promise<Published> {
    const { state, basis, participants } = capture;
    const { id, report, chosen } = this.#settings;

    // A data set can be newer than the oldest buffered change. The log then has all of it.
    const newer = chosen && basis === "oldest-buffered" ? await this.#session.dataSets?.() : [];
    const known = [...state.dataSets, ...(newer ?? [])];
    const unknown = chosen?.find((name) => !known.some((each) => each.name === name));
    if (unknown !== undefined) throw dataSetNotFound(unknown);
    await report({ step: "recovery-time", position: state.point.position });
    const admission = await this.#admit(state);
    await this.#access.place?.noteLive(this.#access.top, this.#session.timeline);
    const everyone = [...participants, ...this.#settings.participants];
    const answers = askParticipants(everyone, state.point.position, this.#settings);

    const stopSigns = showSignsOfLife(this.#access, id);
    const copying = new Copying(this.#session, capture, this.#access, this.#settings, admission);
    const forgetParts = (): Promise<void> =>
      forgetInterrupted(this.#session.notes, this.#access.ids[0] as string);
    let archiving: Archiving | undefined;
    try {
      const copied = await copying.run(answers);
      if (!capture.isCounted) copied.check.adoptTallies();
      archiving = new Archiving(this.#session, this.#access, report, copied.end);
      const end = await this.#archiveAndCheck(copied, archiving);
      const manifest = await this.#describe(copied, archiving, end, basis);
      // Others may have moved on while this ran.
      const { standing, rivals, displaced } = await this.#admit(copied.state);
      const published = { ...manifest, ...standing };
      checkFromSource("backup", manifestSchema, published);
      const { attached, expectedLog } = await publishAndAttach(
        this.#session,
        this.#access,
        this.#settings,
        published,
        archiving.end,
        !capture.knowsChanges,
      );
      if (!manifest.parent && !manifest.chosen) await forgetParts();
      await report({ step: "publish", position: manifest.end.position });
      const warnings = displaced.map(displacedWarning);
      if (rivals.length > 0) warnings.push(rivalsWarning(rivals));
      if (archiving.gapAfter && expectedLog) {
        warnings.push(
          `The source no longer has its log after position ${archiving.gapAfter}, so the commits from there to this backup cannot be restored.`,
        );
      }
      for (const { name } of manifest.dataSets.filter(({ pending }) => pending)) {
        warnings.push(
          `Data set ${JSON.stringify(name)} is recovery-pending, so this backup has none of its records. Load it again, or drop it.`,
        );
      }
      return {
        manifest: published,
        attached,
        fullBecause: copied.fullBecause,
        keptBytes: sizeOfRun(copied.keptParts),
        rivals,
        warnings,
      };
    } catch (error) {
      if (!copying.resumes || !isStillOpenError(error, "RETIRED", "DAMAGED")) throw error;
      await forgetParts();
      // A log that is gone, or tallies that differ, may be the fault of the parts that it kept.
      const mayBeParts = error.code === "RETIRED" || error.details.dataSet !== undefined;
      throw mayBeParts ? new StartOver(error) : error;
    } finally {
      stopSigns();
      await archiving?.settle();
    }
  }

  async #admit({ point }: State): Promise<Admission> {
    const { location, name, takeOver } = this.#settings;
    const admission = await admit(await this.#access.history({ from: point.position }), location, {
      repositoryIds: this.#access.ids,
      session: this.#session,
      name,
      point,
      takeOver,
      access: this.#access,
    });
    this.#timeline ??= admission.standing.timeline;
    return { ...admission, standing: { ...admission.standing, timeline: this.#timeline } };
  }

  /** One pass over the log does both. Returns the copy's end. */
  async #archiveAndCheck(
    { state, check, end: through }: Copied,
    archiving: Archiving,
  ): Promise<Point> {
    // The copy took time, in which shipping went on, or a forked copy of the source may have come.
    const admission = await this.#admit(state);
    await archiving.catchUp(admission, state.point, this.#settings.id);
    let end = state.point;
    for await (const batch of logSince(
      this.#session,
      this.#access,
      admission.existing,
      end,
      through,
    )) {
      checkBatch(batch, end);
      await check.roll(batch);
      await archiving.add(batch);
      end = endOf(batch);
    }
    try {
      check.finish("The source's copy", BAD_SOURCE_HINT);
    } catch (error) {
      // A scrub notes the damage at the source, where the app and `status` then see it.
      await this.#session.scrub?.(this.#settings.signal).catch(() => {});
      throw error;
    }
    await this.#settings.report({ step: "check", position: end.position });
    await archiving.flush();
    return end;
  }

  async #describe(
    copied: Copied,
    archiving: Archiving,
    end: Point,
    basis: Manifest["basis"],
  ): Promise<Omit<Manifest, keyof Admission["standing"]>> {
    const { id, mode, group, chosen, startedAt } = this.#settings;
    const { runs, check, late, state, parent, endedAt, keptParts } = copied;
    const contents = { runs, reads: check.reads, late };
    checkFromSource("read", contentsSchema, contents);
    const contentsBytes = await this.#access.vault.uploadJson(nameOf.contents(id), contents);
    return {
      id,
      mode,
      basis,
      group,
      logsAt: this.#session.logsAt,
      noLog: this.#session.hasLog ? undefined : true,
      parent: parent?.id,
      chosen,
      borrows: [...new Set(keptParts.map(ownerOf))],
      recoveryTime: state.point,
      end,
      startedAt,
      endedAt,
      datedReceipt: true,
      dataSets: check.dataSets,
      gapAfter: archiving.gapAfter,
      log: archiving.names,
      copyBytes: sizeOfRun(runs.flat()) + contentsBytes,
      logBytes: archiving.bytes,
    };
  }
}
