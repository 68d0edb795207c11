import { type ErrorCode, isStillOpenError, throwIfAborted } from "@stillopen/core";
import { wait } from "@stillopen/objects/internal";
import { targetOf } from "../locations.js";
import { turnsOf } from "../protect/turns.js";
import { residentsAtTop } from "../repository/placement.js";
import type { Repository } from "../repository/repository.js";
import { readSourceRecords } from "../repository/source-records.js";
import { unrecordedSources } from "../repository/sources.js";
import { holdsNoBackup } from "../restore/first-deploy.js";
import {
  checkCombination,
  openTargetFor,
  PARALLEL_RESTORES,
  type SourceRestoreResult,
  type Targets,
} from "../restore/restore-all.js";
import type { RestoreOptions } from "../restore/restore-into.js";
import type { StandbyEvent } from "./events.js";
import { follow, LASTING, pollMsOf } from "./follow.js";
import { Mirror } from "./mirror.js";

/** By default the quiet sources together are looked at no more often than this. */
const BETWEEN_LOOKS_MS = 100;
/** At the start, these show that the command was given the wrong folder, or was given twice. */
const REFUSALS: readonly ErrorCode[] = [...LASTING, "LOCKED", "STORE_OPEN"];

interface Listed {
  readonly name: string;
  readonly deletedAt?: number | undefined;
}

/** A source that is being followed, or that was deleted and has been dealt with. */
interface Member extends Listed {
  readonly stop: AbortController;
  readonly ended: Promise<void>;
}

/** Keeps a standby of every source, new ones included, until the signal aborts. */
export function followAll(
  repository: Repository,
  targets: Targets,
  options: RestoreOptions,
): Promise<SourceRestoreResult[]> {
  checkCombination(targets, options);
  return new Fleet(repository.whole, targets, options).run();
}

class Fleet {
  readonly #repository: Repository;
  readonly #targets: Targets;
  readonly #options: RestoreOptions;
  readonly #pollMs: number;
  readonly #members = new Map<string, Member>();
  readonly #results = new Map<string, SourceRestoreResult>();
  readonly #inTurn = turnsOf(PARALLEL_RESTORES);
  /** Aborts with the failure that ends the call. */
  readonly #failed = new AbortController();
  /** The sources that were there at the start, and have yet to catch up or fail. */
  #starting: Set<string> | undefined;
  #isReady = false;
  /** Those that have no record of their name. They are looked for once, since that lists much. */
  #unnamed: Listed[] | undefined;

  constructor(repository: Repository, targets: Targets, options: RestoreOptions) {
    this.#repository = repository;
    this.#targets = targets;
    this.#options = options;
    this.#pollMs = pollMsOf(options);
  }

  async run(): Promise<SourceRestoreResult[]> {
    const { signal: given, onEvent } = this.#options;
    const signal = AbortSignal.any([this.#failed.signal, ...(given ? [given] : [])]);
    try {
      for (let wasDown = false; !signal.aborted; await wait(2 * this.#pollMs, signal)) {
        try {
          await this.#admit(await this.#list(signal));
          if (wasDown) onEvent?.({ type: "recovered" });
          wasDown = false;
        } catch (error) {
          if (signal.aborted) break;
          if (!isStillOpenError(error) || (!this.#starting && !error.retryable)) throw error;
          if (!wasDown) onEvent?.({ type: "problem", error });
          wasDown = true;
        }
      }
    } finally {
      for (const { stop } of this.#members.values()) stop.abort();
      await Promise.all([...this.#members.values()].map(({ ended }) => ended));
    }
    if (this.#failed.signal.aborted) throw this.#failed.signal.reason;
    if (!this.#isReady && this.#results.size === 0) throwIfAborted(given);
    return [...this.#results.values()].sort((a, b) => (a.source < b.source ? -1 : 1));
  }

  async #list(signal: AbortSignal): Promise<Listed[] | undefined> {
    const repository = this.#repository;
    if (!this.#starting && this.#options.ifBackedUp && (await holdsNoBackup(repository, signal)))
      return undefined;
    const top = await repository.require(signal);
    const named = await readSourceRecords(top.vault);
    if (!this.#unnamed || this.#unnamed.length + named.length === 0) {
      const unrecorded = (await unrecordedSources(top)).flatMap(({ place }) => place ?? []);
      this.#unnamed = [...(await residentsAtTop(top)), ...unrecorded];
    }
    return [...this.#unnamed, ...named];
  }

  async #admit(listed: readonly Listed[] | undefined): Promise<void> {
    if (!listed) return;
    this.#starting ??= new Set(listed.map(({ name }) => name));
    const byName = new Map(listed.map((each) => [each.name, each]));
    for (const { name, deletedAt, stop, ended } of this.#members.values()) {
      const now = byName.get(name);
      if (now && now.deletedAt === deletedAt) continue;
      stop.abort();
      await ended;
      this.#members.delete(name);
      // A prune has removed all of it.
      if (!now) this.#settle(name);
    }
    for (const { name, deletedAt } of byName.values()) {
      if (this.#members.has(name)) continue;
      const stop = new AbortController();
      const ended = this.#keep({ name, deletedAt }, stop).catch((error) =>
        this.#failed.abort(error),
      );
      this.#members.set(name, { name, deletedAt, stop, ended });
    }
    this.#settle(undefined);
  }

  #settle(name: string | undefined): void {
    if (name !== undefined) this.#starting?.delete(name);
    if (this.#isReady || this.#starting?.size !== 0) return;
    this.#isReady = true;
    this.#options.onEvent?.({ type: "ready" });
  }

  /** A deleted source is brought to its last commit, or with `skipDeleted` is removed, and is then left alone. */
  async #keep({ name: source, deletedAt }: Listed, stop: AbortController): Promise<void> {
    const { signal } = stop;
    const { all: _, skipDeleted, discardChanges, ...given } = this.#options;
    const onEvent = (event: StandbyEvent): void => given.onEvent?.({ ...event, source });
    const handle = this.#repository.source(source);
    await using opened = new Opened();
    const findTarget = async () => {
      const history = await (await handle.require(signal)).history({ from: Infinity });
      const kind = history.timelines.findLast(({ latest }) => latest.member === source)?.latest
        .kind;
      if (kind === undefined) return undefined;
      const found = await openTargetFor(this.#targets, source, kind);
      opened.close = found?.close;
      if (!found) {
        this.#settle(source);
        stop.abort();
      }
      return found && targetOf(found.target, given);
    };
    await using mirror = new Mirror(handle, findTarget, {
      ...given,
      // It holds for the copies that were there at the start, and not for what is written to them later.
      discardChanges: discardChanges && this.#starting?.has(source),
      ifBackedUp: true,
      source,
      signal,
      onEvent,
    });
    mirror.removes = skipDeleted === true && deletedAt !== undefined;
    await follow(mirror, {
      signal,
      pollMs: this.#pollMs,
      idleMs: () =>
        Math.max(this.#pollMs, given.pollEvery ? 0 : this.#members.size * BETWEEN_LOOKS_MS),
      inTurn: (work) => this.#inTurn(work, signal),
      isFatal: (code) => !this.#isReady && REFUSALS.includes(code),
      onSettled: () => {
        if (deletedAt !== undefined && mirror.isUpToDate) {
          onEvent({ type: "deleted", isRemoved: mirror.wasRemoved });
          stop.abort();
        }
        this.#settle(source);
      },
      onEvent,
    });
    if (mirror.removes) this.#results.delete(source);
    else if (mirror.standing) this.#results.set(source, { ...mirror.result, source, deletedAt });
  }
}

/** Closes a pattern's match, if one came to be opened. */
class Opened implements AsyncDisposable {
  close: (() => Promise<void>) | undefined;

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close?.();
  }
}
