import {
  dataSetNotFound,
  endOf,
  gatherAnswers,
  isStillOpenError,
  type Observation,
  type Participant,
  type Point,
  type State,
} from "@stillopen/core/internal";
import { sizeOfRun, wait } from "@stillopen/objects/internal";
import { contentsSchema, type Manifest, manifestSchema, nameOf } from "../repository/manifest.js";
import { writeAlert } from "../repository/notices.js";
import { ifAbandoned } from "../repository/overtaken.js";
import { showSignsOfLife } from "../repository/publish.js";
import type { Access } from "../repository/repository.js";
import { BAD_SOURCE_HINT, type CheckedCapture } from "../sources/checked-capture.js";
import { checkBatch, checkFromSource } from "../sources/checks.js";
import type { OpenSource } from "../sources/open-source.js";
import { pendingWarnings } from "../unlogged.js";
import { type Admission, admit, displacedWarning, rivalsWarning } from "./admission.js";
import { Archiving } from "./archiving.js";
import { publishAndAttach } from "./attachment.js";
import { type Copied, Copying } from "./copying.js";
import { logSince } from "./log-since.js";
import { forgetInterrupted, ownerOf } from "./resumption.js";
import type { RunSettings } from "./settings.js";
import { abridged, shortcomingsOf } from "./shortcomings.js";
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

/** What a backup in a group needs to be published with the others. */
export interface Together {
  readonly together: string[];
  whenAllAreStored(): Promise<unknown>;
}

/** A backup that is stored, and lacks only its manifest. */
interface Ready {
  readonly manifest: Manifest;
  readonly admission: Admission;
  readonly archiving: Archiving;
  readonly warnings: readonly string[];
}

/** The backup manager: one backup's steps, in the order that makes a kill at any of them harmless. */
export class BackupRun {
  readonly access: Access;
  readonly #session: OpenSource;
  readonly #capture: CheckedCapture;
  readonly #settings: RunSettings;
  /** A forked copy that takes over is given a timeline, which must be the same at every look. */
  #timeline: string | undefined;
  #copying: Copying | undefined;
  #copied: Copied | undefined;
  #ready: Ready | undefined;
  #stopSigns: (() => void) | undefined;

  constructor(session: OpenSource, capture: CheckedCapture, access: Access, settings: RunSettings) {
    this.#session = session;
    this.#capture = capture;
    this.access = access;
    this.#settings = settings;
  }

  /** Once `archive` has resolved. */
  get manifest(): Manifest {
    return (this.#ready as Ready).manifest;
  }

  async copy(): Promise<void> {
    const capture = this.#capture;
    const { state, basis, participants } = capture;
    const { id, report, chosen } = this.#settings;

    // A data set can be newer than the oldest buffered change. The log then has all of it.
    const newer = chosen && basis === "oldest-buffered" ? await this.#session.dataSets?.() : [];
    const known = [...state.dataSets, ...(newer ?? [])];
    const unknown = chosen?.find((name) => !known.some((each) => each.name === name));
    if (unknown !== undefined) throw dataSetNotFound(unknown);
    await report({ step: "recovery-time", position: state.point.position });
    const admission = await this.#admit(state);
    await this.access.place?.noteLive(this.access.top, this.#session.timeline);
    const everyone = [...participants, ...this.#settings.participants];
    const answers = askParticipants(everyone, state.point.position, this.#settings);

    this.#stopSigns = showSignsOfLife(this.access, id);
    const copying = new Copying(this.#session, capture, this.access, this.#settings, admission);
    this.#copying = copying;
    this.#copied = await this.#explained(() => copying.run(answers));
  }

  /** Archives the log through the copy's end, or for a source with an observer through what that last saw. */
  async archive(seen?: Observation, hadToMatch = false): Promise<void> {
    const copied = {
      ...(this.#copied as Copied),
      ...(seen && { end: seen.position, endedAt: Date.now() }),
    };
    const archiving = new Archiving(this.#session, this.access, this.#settings.report, copied.end);
    const shortcomings = seen ? shortcomingsOf(seen, hadToMatch) : [];
    this.#ready = await this.#explained(async () => {
      const end = await this.#archiveAndCheck(copied, archiving);
      const described = await this.#describe(copied, archiving, end, this.#capture.basis);
      // Others may have moved on while this ran.
      const admission = await this.#admit(copied.state);
      const incomplete = shortcomings.length > 0 ? abridged(shortcomings) : undefined;
      const manifest = { ...described, ...admission.standing, match: seen?.match, incomplete };
      checkFromSource("backup", manifestSchema, manifest);
      return {
        manifest,
        admission,
        archiving,
        warnings: [...shortcomings, ...(seen?.leftOut ?? [])],
      };
    }).finally(() => archiving.settle());
  }

  async publish(group?: Together): Promise<Published> {
    const { admission, archiving, ...ready } = this.#ready as Ready;
    const { fullBecause, keptParts } = this.#copied as Copied;
    const { rivals, displaced, unanswered } = admission;
    const manifest = { ...ready.manifest, together: group?.together };
    const { attached, expectedLog } = await this.#explained(() =>
      publishAndAttach(
        this.#session,
        this.access,
        this.#settings,
        manifest,
        archiving.end,
        !this.#capture.knowsChanges,
        group?.whenAllAreStored,
      ),
    );
    // Without an alert the original finds out too, only later.
    for (const each of unanswered) await writeAlert(this.access.top, each).catch(() => {});
    if (!manifest.parent && !manifest.chosen) await this.#forgetParts();
    await this.#settings.report({ step: "publish", position: manifest.end.position });
    const warnings = [...ready.warnings, ...displaced.map(displacedWarning)];
    if (rivals.length > 0) warnings.push(rivalsWarning(rivals));
    if (archiving.gapAfter && expectedLog) {
      warnings.push(
        `The source no longer has its log after position ${archiving.gapAfter}, so the commits from there to this backup cannot be restored.`,
      );
    }
    warnings.push(...pendingWarnings(manifest.dataSets));
    return { manifest, attached, fullBecause, keptBytes: sizeOfRun(keptParts), rivals, warnings };
  }

  close(): void {
    this.#stopSigns?.();
  }

  /** A failure may be the work of a prune, or the fault of an interrupted backup whose parts this one kept. */
  #explained<T>(step: () => Promise<T>): Promise<T> {
    const ifResumed = async (error: unknown): Promise<never> => {
      if (!this.#copying?.resumes || !isStillOpenError(error, "RETIRED", "DAMAGED")) throw error;
      await this.#forgetParts();
      const mayBeParts = error.code === "RETIRED" || error.details.dataSet !== undefined;
      throw mayBeParts ? new StartOver(error) : error;
    };
    return step().catch(ifResumed).catch(ifAbandoned(this.access, this.#settings.id));
  }

  #forgetParts(): Promise<void> {
    return forgetInterrupted(this.#session.notes, this.access.ids[0] as string);
  }

  async #admit({ point }: State): Promise<Admission> {
    const { location, name, takeOver } = this.#settings;
    const admission = await admit(await this.access.history({ from: point.position }), location, {
      repositoryIds: this.access.ids,
      session: this.#session,
      name,
      point,
      takeOver,
      access: this.access,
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
      this.access,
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
    const { hasLog, observer } = this.#session;
    const wasUncounted = hasLog && !this.#capture.isCounted;
    const contents = {
      runs,
      reads: check.reads,
      late,
      counted: wasUncounted ? state.dataSets : undefined,
    };
    checkFromSource("read", contentsSchema, contents);
    const contentsBytes = await this.access.vault.uploadJson(nameOf.contents(id), contents);
    return {
      id,
      mode,
      basis,
      group,
      logsAt: this.#session.logsAt,
      // A folder that is read straight from its files, and is not to be followed, has nothing between backups.
      noLog: !hasLog || (wasUncounted && !this.#settings.attach) ? true : undefined,
      observed: observer && true,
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
