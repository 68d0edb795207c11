import type { DataSetState, State } from "@stillopen/core";
import type { Run } from "@stillopen/objects/internal";
import { type Control, type Manifest, nameOf } from "../repository/manifest.js";
import { declare, declareOver } from "../repository/publish.js";
import type { Access } from "../repository/repository.js";
import type { CheckedCapture } from "../sources/checked-capture.js";
import type { OpenSource } from "../sources/open-source.js";
import { isUnlogged } from "../unlogged.js";
import type { Admission } from "./admission.js";
import { comparisonWith } from "./comparison.js";
import { Copier, type CopyOptions } from "./copier.js";
import { CopyCheck } from "./copy-check.js";
import { gatherIncrement, type Increment } from "./increment.js";
import { isWhole } from "./log-since.js";
import {
  addressAfter,
  CopyJournal,
  findInterrupted,
  type Interrupted,
  isConfirmed,
  keepParts,
  ownerOf,
} from "./resumption.js";
import type { RunSettings } from "./settings.js";
import { Sidefile } from "./sidefile.js";

/** A copy that is stored, and not yet checked against the log. */
export interface Copied {
  /** At the Recovery Time, which is an earlier one if the copy was resumed. */
  readonly state: State;
  readonly check: CopyCheck;
  readonly runs: readonly Run[];
  readonly late: readonly number[];
  /** The last position that the copy can show, and when that was the source's last. */
  readonly end: number;
  readonly endedAt: number;
  readonly parent: Manifest | undefined;
  /** Why an increment was not taken, if one was asked for. */
  readonly fullBecause: string | undefined;
  readonly keptParts: Run;
}

/** Writes the control record, and then the copy, in whichever way the settings and the repository allow. */
export class Copying {
  /** Whether it has taken an interrupted backup's Recovery Time for its own. */
  resumes = false;
  readonly #session: OpenSource;
  readonly #capture: CheckedCapture;
  readonly #access: Access;
  readonly #settings: RunSettings;
  readonly #admission: Admission;

  constructor(
    session: OpenSource,
    capture: CheckedCapture,
    access: Access,
    settings: RunSettings,
    admission: Admission,
  ) {
    this.#session = session;
    this.#capture = capture;
    this.#access = access;
    this.#settings = settings;
    this.#admission = admission;
  }

  /** An increment's changes come from the log, so they are gathered while the `answers` come in. */
  async run(answers: Promise<void>): Promise<Copied> {
    const { state } = this.#capture;
    const { incremental, startedOver } = this.#settings;
    const { existing } = this.#admission;
    const gathering =
      incremental && !startedOver
        ? gatherIncrement(this.#session, this.#capture, this.#access, existing, this.#settings)
        : startedOver?.fullBecause;
    await Promise.allSettled([gathering, answers]);
    const gathered = await gathering;
    try {
      await answers;
      const copied =
        typeof gathered === "object"
          ? { ...(await this.#increment(state, gathered)), fullBecause: undefined }
          : { ...(await this.#full(state)), fullBecause: gathered };
      const counted = await this.#capture.counted();
      if (counted)
        copied.check.recount(counted, typeof gathered === "object" && !!gathered.changes);
      else if (!this.#capture.isCounted) copied.check.adoptTallies();
      return { ...copied, state: counted ?? copied.state };
    } finally {
      if (typeof gathered === "object") await gathered.changes?.close();
    }
  }

  async #increment(state: State, increment: Increment): Promise<Omit<Copied, "fullBecause">> {
    const { chain, changes } = increment;
    const parent = chain[0] as Manifest;
    const control = this.#controlOf(
      state,
      chain.map(({ id }) => id),
    );
    await declareOver(
      this.#access,
      this.#settings.id,
      { ...control, logAfter: parent.recoveryTime.position },
      chain,
    );
    await this.#settings.report({ step: "control-record", position: state.point.position });
    const copied = changes?.loaded ?? this.#wanted(state);
    const check = new CopyCheck(
      state,
      undefined,
      state.dataSets.filter((each) => !copied.includes(each)),
    );
    const copier = this.#copierOf(check);
    const runs = changes ? [await copier.copyChanges(changes.entries())] : [];
    const over = changes
      ? undefined
      : comparisonWith(this.#access.vault, increment, copied, !this.#capture.isCounted);
    if (copied.length > 0) runs.push(await this.#copy(copier, state, copied, { over }));
    return { state, check, parent, keptParts: [], ...(await this.#finish(copier, state, runs)) };
  }

  async #full(fresh: State): Promise<Omit<Copied, "fullBecause">> {
    const { id, chosen, mode, startedAt, report } = this.#settings;
    const { vault, ids } = this.#access;
    const resumable = mode === "fuzzy" && !chosen && !this.#session.observer;
    const interrupted =
      resumable && !this.#settings.startedOver ? await this.#findResumable(fresh) : undefined;
    this.resumes = interrupted !== undefined;
    const state = interrupted?.state ?? fresh;
    const owners = [...new Set(interrupted?.parts.map(ownerOf))];
    const doomed = await declare(this.#access, id, this.#controlOf(state, owners));
    await report({ step: "control-record", position: state.point.position });

    const check = new CopyCheck(state, chosen);
    // A prune that has no room for a removal record deletes the control record instead.
    const controls = await Promise.all(
      owners.map((each) => vault.objects.sizeOf(nameOf.control(each))),
    );
    const usable = doomed.length === 0 && !controls.includes(undefined);
    const keptParts = interrupted && usable ? await keepParts(vault, interrupted, check) : [];
    const start = { id, timeline: this.#admission.standing.timeline, startedAt, state };
    const journal = resumable
      ? new CopyJournal(this.#session.notes, ids[0] as string, start, keptParts, check)
      : undefined;
    const copier = this.#copierOf(check);
    const options = { from: addressAfter(keptParts), onPart: journal?.add.bind(journal) };
    const run = await this.#copy(copier, state, this.#wanted(state), options).finally(() =>
      journal?.settle(),
    );
    return {
      state,
      check,
      parent: undefined,
      keptParts,
      ...(await this.#finish(copier, state, [[...keptParts, ...run]])),
    };
  }

  async #copy(
    copier: Copier,
    state: State,
    dataSets: readonly DataSetState[],
    options: CopyOptions = {},
  ): Promise<Run> {
    if (this.#settings.mode !== "snapshot") return copier.copy(dataSets, options);
    const sidefile = new Sidefile(
      this.#session,
      state.point,
      new Set(dataSets.map(({ id }) => id)),
      this.#settings.scratchBytes,
    );
    return copier.copy(dataSets, { ...options, sidefile }).finally(() => sidefile.close());
  }

  /** Finds the copy's end. What was loaded without logging before then has to be copied too. */
  async #finish(
    copier: Copier,
    state: State,
    runs: Run[],
  ): Promise<Pick<Copied, "runs" | "late" | "end" | "endedAt">> {
    const late: number[] = [];
    if (this.#settings.mode === "snapshot" || !this.#session.hasLog)
      return { runs, late, end: state.point.position, endedAt: this.#settings.startedAt };
    for (const known = new Set(state.dataSets.map(({ id }) => id)); ; ) {
      const endedAt = Date.now();
      const now = await this.#capture.settledState();
      const loaded = now
        ? this.#wanted(now).filter((each) => isUnlogged(each) && !known.has(each.id))
        : [];
      if (loaded.length === 0)
        return { runs, late, end: now?.point.position ?? (await this.#session.head()), endedAt };
      runs.push(await copier.copy(loaded));
      for (const { id } of loaded) {
        known.add(id);
        late.push(id);
      }
    }
  }

  async #findResumable(fresh: State): Promise<Interrupted | undefined> {
    const { existing, standing } = this.#admission;
    const found = await findInterrupted(
      this.#session.notes,
      this.#access.ids[0] as string,
      standing.timeline,
    );
    if (!found || !(await isConfirmed(this.#access.vault, found))) return undefined;
    const { point } = found.state;
    // It may be one that began later and is still running. Nobody has answered us for its Recovery Time.
    if (point.position > fresh.point.position) return undefined;
    const archived = existing?.hasLog(point.position, existing.head) ? existing.end : undefined;
    // The whole log since then is needed, so both the archive's part and the source's must be there.
    const after = archived && archived.position > point.position ? archived : point;
    return (await isWhole(this.#session.log(after, fresh.point.position))) ? found : undefined;
  }

  #wanted({ dataSets }: State): DataSetState[] {
    return dataSets.filter(
      ({ name, pending }) => !pending && (this.#settings.chosen?.includes(name) ?? true),
    );
  }

  #controlOf(state: State, uses: string[]): Control {
    const { timeline } = this.#admission.standing;
    return {
      state,
      timeline,
      startedAt: this.#settings.startedAt,
      uses,
      logAfter: state.point.position,
    };
  }

  #copierOf(check: CopyCheck): Copier {
    const { id, rateLimit, signal, report } = this.#settings;
    return new Copier(this.#capture, this.#access.vault, check, {
      backup: id,
      rateLimit,
      signal,
      report,
    });
  }
}
