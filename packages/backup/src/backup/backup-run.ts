import {
  type CaptureStart,
  dataSetNotFound,
  endOf,
  gatherAnswers,
  Ledger,
  type Participant,
  type Point,
  type SourceSession,
  type State,
} from "@stillopen/core";
import { sizeOfRun, wait } from "@stillopen/objects";
import { keyOf } from "../location-key.js";
import { type Manifest, nameOf } from "../repository/manifest.js";
import { publish, showSignsOfLife } from "../repository/publish.js";
import type { Access } from "../repository/repository.js";
import { type Admission, admit, rivalsWarning } from "./admission.js";
import { Archiving } from "./archiving.js";
import { Capture, type Captured } from "./capture.js";
import { logSince } from "./log-since.js";
import { forgetInterrupted, ownerOf } from "./resumption.js";
import type { RunSettings } from "./settings.js";
import { BAD_SOURCE_HINT } from "./short-read.js";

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
  readonly #session: SourceSession;
  readonly #access: Access;
  readonly #settings: RunSettings;
  /** A forked copy that takes over is given a timeline, which must be the same at every look. */
  #timeline: string | undefined;

  constructor(session: SourceSession, access: Access, settings: RunSettings) {
    this.#session = session;
    this.#access = access;
    this.#settings = settings;
  }

  async run({ state, basis, participants }: CaptureStart): Promise<Published> {
    const { id, report, chosen } = this.#settings;
    // A data set can be newer than the oldest buffered change. The log then has all of it.
    const newer = chosen && basis === "oldest-buffered" ? await this.#session.dataSets?.() : [];
    const known = [...state.dataSets, ...(newer ?? [])];
    const unknown = chosen?.find((name) => !known.some((each) => each.name === name));
    if (unknown !== undefined) throw dataSetNotFound(unknown);
    await report({ step: "recovery-time", position: state.point.position });
    const admission = await this.#admit(state);
    const everyone = [...participants, ...this.#settings.participants];
    const answers = askParticipants(everyone, state.point.position, this.#settings);

    const stopSigns = showSignsOfLife(this.#access, id);
    let archiving: Archiving | undefined;
    try {
      const captured = await new Capture(
        this.#session,
        this.#access,
        this.#settings,
        admission,
      ).run(state, answers);
      archiving = new Archiving(this.#session, this.#access, report, captured.end);
      const end = await this.#archiveAndCheck(captured, archiving);
      const manifest = await this.#describe(captured, archiving, end, basis);
      // Others may have moved on while this ran.
      const { standing, rivals } = await this.#admit(captured.state);
      const published = { ...manifest, ...standing };
      const attached = await this.#publish(published, archiving.end);
      const warnings = rivals.length > 0 ? [rivalsWarning(rivals)] : [];
      if (archiving.gapAfter) {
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
        fullBecause: captured.fullBecause,
        keptBytes: sizeOfRun(captured.keptParts),
        rivals,
        warnings,
      };
    } finally {
      stopSigns();
      await archiving?.settle();
    }
  }

  async #admit({ point }: State): Promise<Admission> {
    const { location, name, takeOver, mayJoin } = this.#settings;
    const admission = await admit(await this.#access.history(), location, {
      session: this.#session,
      name,
      point,
      takeOver,
      mayJoin,
    });
    this.#timeline ??= admission.standing.timeline;
    return { ...admission, standing: { ...admission.standing, timeline: this.#timeline } };
  }

  /** One pass over the log does both. Returns the copy's end. */
  async #archiveAndCheck(
    { state, check, end: through }: Captured,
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
      check.roll(batch);
      await archiving.add(batch);
      end = endOf(batch);
    }
    check.finish("The source's copy", BAD_SOURCE_HINT);
    await this.#settings.report({ step: "check", position: end.position });
    await archiving.flush();
    return end;
  }

  async #describe(
    captured: Captured,
    archiving: Archiving,
    end: Point,
    basis: Manifest["basis"],
  ): Promise<Omit<Manifest, keyof Admission["standing"]>> {
    const { id, mode, group, chosen, startedAt } = this.#settings;
    const { runs, check, late, state, parent, endedAt, keptParts } = captured;
    const contentsBytes = await this.#access.vault.uploadJson(nameOf.contents(id), {
      runs,
      reads: check.reads,
      late,
    });
    return {
      id,
      mode,
      basis,
      group,
      logsAt: this.#session.logsAt,
      parent: parent?.id,
      chosen,
      borrows: [...new Set(keptParts.map(ownerOf))],
      recoveryTime: state.point,
      end,
      startedAt,
      endedAt,
      dataSets: check.dataSets,
      gapAfter: archiving.gapAfter,
      log: archiving.names,
      copyBytes: sizeOfRun(runs.flat()) + contentsBytes,
      logBytes: archiving.bytes,
    };
  }

  /** The source keeps its log before the manifest can be seen, and lets go of it only afterwards. */
  async #publish(manifest: Manifest, archived: Point): Promise<boolean> {
    const ledger = new Ledger(this.#session.notes);
    const { ids } = this.#access;
    const { id, location, attach, startedAt, report } = this.#settings;
    const pins = await ledger.pins();
    const pinned = ids.find((each) => pins.has(each));
    const attachment = { repository: pinned ?? (ids[0] as string), location, ...archived };

    const loads = manifest.dataSets.filter(({ origin }) => origin !== undefined);
    await ledger.remember({
      id,
      kind: "backup",
      location,
      logAfter: manifest.recoveryTime.position,
      time: startedAt,
      ...(!manifest.chosen && {
        whole: { end: manifest.end.position, loads: loads.map((each) => each.id) },
      }),
    });
    // A first backup's pin goes by the location until it is published, so that a failure can take it
    // away without touching one that another backup has made meanwhile.
    const early = keyOf(location);
    const pinsEarly = attach && !pinned && !pins.has(early);
    if (pinsEarly) await ledger.attach({ ...attachment, repository: early });
    try {
      await publish(this.#access, manifest);
    } catch (error) {
      // If this fails too, `status` shows the unfinished backup.
      if (pinsEarly) await ledger.detach(early).catch(() => {});
      throw error;
    }
    if (attach || pinned) await ledger.attach(attachment);
    // It may also be one that a killed backup or protect left.
    if (pinsEarly || pins.has(early)) await ledger.detach(early);
    // Hosts that created the repository at once each attached it under their own key.
    for (const other of ids)
      if (pins.has(other) && other !== attachment.repository) await ledger.detach(other);
    await ledger.finish(id);
    if (!manifest.chosen) await ledger.noteBackedUp();
    if (!manifest.parent && !manifest.chosen)
      await forgetInterrupted(ledger.notes, ids[0] as string);
    await report({ step: "publish", position: manifest.end.position });
    return attach || pinned !== undefined;
  }
}
