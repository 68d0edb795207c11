import {
  type BackupMode,
  type CaptureStart,
  endOf,
  gatherAnswers,
  isStillOpenError,
  type Participant,
  type Point,
  type SourceSession,
  StillOpenError,
} from "@stillopen/core";
import { RunWriter, sizeOfRun, wait } from "@stillopen/objects";
import type { Report } from "../long-call.js";
import { ArchiveWriter } from "../repository/archive-writer.js";
import { type Manifest, nameOf } from "../repository/manifest.js";
import type { Access } from "../repository/repository.js";
import { type Admission, admit } from "./admission.js";
import { BAD_SOURCE_HINT, copyDataSets } from "./copy.js";
import { CopyCheck } from "./copy-check.js";

export interface RunSettings {
  readonly location: string;
  readonly mode: BackupMode;
  readonly participants: readonly Participant[];
  readonly attach: boolean;
  readonly takeOver: boolean;
  readonly answerTimeoutMs: number;
  readonly signal: AbortSignal | undefined;
  readonly report: Report;
}

const STAND_IN_AFTER_MS = 1000;

/** The backup manager: one backup's steps, in the order that makes a kill at any of them harmless. */
export class BackupRun {
  readonly id: string;
  readonly warnings: string[] = [];
  attached = false;
  readonly #session: SourceSession;
  readonly #access: Access;
  readonly #settings: RunSettings;
  readonly #startedAt = Date.now();
  readonly #archives: ArchiveWriter[] = [];
  #copy: RunWriter | undefined;

  constructor(id: string, session: SourceSession, access: Access, settings: RunSettings) {
    this.id = id;
    this.#session = session;
    this.#access = access;
    this.#settings = settings;
  }

  async run(start: CaptureStart): Promise<Manifest> {
    try {
      return await this.#run(start);
    } finally {
      await Promise.all([this.#copy, ...this.#archives].map((writer) => writer?.settle()));
    }
  }

  async #run({ state, basis, participants }: CaptureStart): Promise<Manifest> {
    const { id } = this;
    const { vault } = this.#access;
    const { report, mode } = this.#settings;
    const recoveryTime = state.point;
    await report({ step: "recovery-time", position: recoveryTime.position });
    const admission = await this.#admit(recoveryTime);
    await this.#gatherAnswers([...participants, ...this.#settings.participants], recoveryTime);

    await vault.uploadJson(nameOf.control(id), state);
    await report({ step: "control-record", position: recoveryTime.position });
    const check = new CopyCheck(state);
    this.#copy = new RunWriter(vault, (index) => nameOf.part(id, index));
    const run = await copyDataSets(this.#session, state, this.#copy, check, report);

    const endedAt = Date.now();
    const head = await this.#session.head();
    const { archive, continues } = await this.#archiveBacklog(admission, recoveryTime);
    let end = recoveryTime;
    for await (const batch of this.#session.log(recoveryTime, head)) {
      check.roll(batch);
      await archive.add(batch);
      end = endOf(batch);
      await this.#reportArchive(recoveryTime, end, head);
    }
    check.finish("The source's copy", BAD_SOURCE_HINT);
    await report({ step: "check", position: end.position });
    await archive.flush();
    const contentsBytes = await vault.uploadJson(nameOf.contents(id), { run, reads: check.reads });

    const manifest: Manifest = {
      id,
      ...admission.standing,
      mode,
      basis,
      recoveryTime,
      end,
      startedAt: this.#startedAt,
      endedAt,
      dataSets: check.catalog.list(),
      continues,
      log: this.#archives.flatMap(({ names }) => names),
      copyBytes: sizeOfRun(run) + contentsBytes,
      logBytes: this.#archives.reduce((sum, { bytes }) => sum + bytes, 0),
    };
    // The copy took time, in which the timeline that this one would replace may have moved on.
    if (!admission.existing) await this.#admit(recoveryTime);
    await this.#publish(manifest);
    return manifest;
  }

  async #admit(point: Point): Promise<Admission> {
    const { location, takeOver } = this.#settings;
    const admission = await admit(await this.#access.history(), location, {
      session: this.#session,
      point,
      takeOver,
    });
    for (const rival of admission.rivals) {
      this.warnings.push(
        `Timeline ${rival} is also current in this repository, so a restore will ask which. Back up the right store with takeOver (--take-over).`,
      );
    }
    return admission;
  }

  async #gatherAnswers(participants: readonly Participant[], { position }: Point): Promise<void> {
    if (participants.length === 0) return;
    const { report, signal, answerTimeoutMs } = this.#settings;
    await report({ step: "request", position, total: participants.length });
    const options = {
      signal,
      onProgress: report,
      answerTimeoutMs,
      standInAfterMs: STAND_IN_AFTER_MS,
      wait,
    };
    await gatherAnswers(participants, { backup: this.id, recoveryTime: position }, options);
    await report({ step: "answers-in", position });
  }

  /** Archives the log from where the repository stands up to the Recovery Time, if it is still there. */
  async #archiveBacklog(
    { existing, standing }: Admission,
    recoveryTime: Point,
  ): Promise<{ archive: ArchiveWriter; continues: boolean }> {
    const { vault, ids } = this.#access;
    if (existing) {
      const archive = new ArchiveWriter(vault, existing.id, existing.end);
      this.#archives.push(archive);
      try {
        for await (const batch of this.#session.log(existing.end, recoveryTime.position)) {
          await archive.add(batch);
          await this.#reportArchive(existing.end, archive.end, recoveryTime.position);
        }
        return { archive, continues: true };
      } catch (error) {
        if (!isStillOpenError(error, "RETIRED", "DAMAGED")) throw error;
        // An upload's failure comes out here, and is not mistaken for the source's.
        await archive.flush();
        const attached = (await this.#session.ledger.attachments()).some(({ repository }) =>
          ids.includes(repository),
        );
        if (attached && error.code === "DAMAGED") {
          const hint =
            "Nothing was published. To go on with a gap, detach the repository and back up again.";
          throw new StillOpenError("DAMAGED", error.message, {
            cause: error,
            hint,
            details: error.details,
          });
        }
        const gap = `after position ${archive.end.position}`;
        this.warnings.push(
          `The source no longer has its log ${gap}, so the commits from there to this backup cannot be restored.`,
        );
      }
    }
    const archive = new ArchiveWriter(vault, standing.timeline, recoveryTime, this.id);
    this.#archives.push(archive);
    return { archive, continues: false };
  }

  #reportArchive(from: Point, at: Point, through: number): Promise<void> {
    const done = at.position - from.position;
    const total = Math.max(through - from.position, done);
    return this.#settings.report({
      step: "archive",
      position: at.position,
      done,
      total,
      unit: "commits",
    });
  }

  /** The source keeps its log before the manifest can be seen, and lets go of it only afterwards. */
  async #publish(manifest: Manifest): Promise<void> {
    const { ledger } = this.#session;
    const { vault, ids } = this.#access;
    const { location, mode, attach, report } = this.#settings;
    const attachments = (await ledger.attachments()).filter(({ repository }) =>
      ids.includes(repository),
    );
    const repository = attachments[0]?.repository ?? (ids[0] as string);
    const attachment = { repository, location, position: manifest.end.position };
    const attaching = attach && attachments.length === 0;

    await ledger.remember({
      id: this.id,
      location,
      mode,
      recoveryTime: manifest.recoveryTime.position,
      time: this.#startedAt,
    });
    if (attaching) await ledger.attach(attachment);
    await vault.uploadJson(nameOf.manifest(manifest), manifest);
    if (attachments.length > 0) await ledger.attach(attachment);
    this.attached = attach || attachments.length > 0;
    await report({ step: "publish", position: manifest.end.position });
  }
}
