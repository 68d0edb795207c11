import {
  type ErrorCode,
  isStillOpenError,
  type RestoreTarget,
  throwIfAborted,
} from "@stillopen/core";
import { type Vault, wait } from "@stillopen/objects/internal";
import { targetOf } from "../locations.js";
import { turnsOf } from "../protect/turns.js";
import { FEW_SOURCES, NoticeReader } from "../repository/notices.js";
import { residentsAtTop } from "../repository/placement.js";
import type { Repository } from "../repository/repository.js";
import { readSourceRecords } from "../repository/source-records.js";
import { unrecordedSources } from "../repository/sources.js";
import { holdsNoBackup } from "../restore/first-deploy.js";
import { isFolder } from "../restore/matching-points.js";
import {
  checkCombination,
  openTargetFor,
  PARALLEL_RESTORES,
  type SourceRestoreResult,
  type Targets,
} from "../restore/restore-all.js";
import type { RestoreOptions } from "../restore/restore-into.js";
import { Bell } from "./bell.js";
import { Convoy } from "./convoy.js";
import { ConvoyMember } from "./convoy-member.js";
import type { StandbyEvent } from "./events.js";
import { follow, LASTING, pollMsOf } from "./follow.js";
import { Mirror } from "./mirror.js";

/** At the start, these show that the command was given the wrong folder, or was given twice. */
const REFUSALS: readonly ErrorCode[] = [...LASTING, "LOCKED", "STORE_OPEN"];

interface Listed {
  readonly name: string;
  readonly deletedAt?: number | undefined;
}

/** A source that is being followed, or that was deleted and has been dealt with. */
interface Member extends Listed {
  readonly stop: AbortController;
  readonly bell: Bell;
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
  readonly #convoy = new Convoy();
  /** Aborts with the failure that ends the call. */
  readonly #failed = new AbortController();
  /** The sources that were there at the start, and have yet to catch up or fail. */
  #starting: Set<string> | undefined;
  #isReady = false;
  /** How many are not deleted. */
  #liveCount = 0;
  #top: Vault | undefined;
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
    const listening = this.#listen(signal).catch((error) => this.#failed.abort(error));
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
    } catch (error) {
      this.#failed.abort(error);
    } finally {
      for (const { stop } of this.#members.values()) stop.abort();
      await Promise.all([listening, ...[...this.#members.values()].map(({ ended }) => ended)]);
    }
    if (this.#failed.signal.aborted) throw this.#failed.signal.reason;
    if (!this.#isReady && this.#results.size === 0) throwIfAborted(given);
    return [...this.#results.values()].sort((a, b) => (a.source < b.source ? -1 : 1));
  }

  /** Unless `pollEvery` is given, many quiet sources together get as many looks as a few do. */
  get #idleMs(): number {
    const share = this.#options.pollEvery ? 1 : Math.max(this.#liveCount / FEW_SOURCES, 1);
    return this.#pollMs * share;
  }

  /** Where the looks are shared, notices say which source needs one now. */
  async #listen(signal: AbortSignal): Promise<void> {
    const notices = new NoticeReader();
    for (; !signal.aborted; await wait(this.#pollMs / 2, signal)) {
      const top = this.#top;
      if (!top || this.#idleMs === this.#pollMs) continue;
      try {
        for (const name of await notices.next(top)) this.#members.get(name)?.bell.ring();
      } catch (error) {
        // The listing of the sources tells of any trouble with the repository.
        if (!isStillOpenError(error)) throw error;
      }
    }
  }

  async #list(signal: AbortSignal): Promise<Listed[] | undefined> {
    const repository = this.#repository;
    if (!this.#starting && this.#options.ifBackedUp && (await holdsNoBackup(repository, signal)))
      return undefined;
    const top = await repository.require(signal);
    this.#top = top.vault;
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
    this.#liveCount = listed.filter(({ deletedAt }) => deletedAt === undefined).length;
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
      const [stop, bell] = [new AbortController(), new Bell()];
      const ended = this.#keep({ name, deletedAt, stop, bell }).catch((error) =>
        this.#failed.abort(error),
      );
      this.#members.set(name, { name, deletedAt, stop, bell, ended });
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
  async #keep({ name: source, deletedAt, stop, bell }: Omit<Member, "ended">): Promise<void> {
    const { signal } = stop;
    const { all: _, skipDeleted, discardChanges, ...given } = this.#options;
    const onEvent = (event: StandbyEvent): void => given.onEvent?.({ ...event, source });
    const handle = this.#repository.source(source);
    await using opened = new Opened();
    let identified: { target: RestoreTarget; isFolder: boolean } | undefined;
    const identify = async (): Promise<typeof identified> => {
      if (identified) return identified;
      const history = await (await handle.require(signal)).history({ from: Infinity });
      const timeline = history.timelines.findLast(({ latest }) => latest.member === source);
      if (!timeline) return undefined;
      const found = await openTargetFor(this.#targets, source, timeline.latest.kind);
      opened.close = found?.close;
      if (!found) {
        this.#settle(source);
        stop.abort();
      }
      identified = found && {
        target: await targetOf(found.target, given),
        isFolder: isFolder({ timeline }),
      };
      return identified;
    };
    await using mirror = new Mirror(handle, async () => (await identify())?.target, {
      ...given,
      // It holds for the copies that were there at the start, and not for what is written to them later.
      discardChanges: discardChanges && this.#starting?.has(source),
      ifBackedUp: true,
      source,
      signal,
      onEvent,
    });
    mirror.removes = skipDeleted === true && deletedAt !== undefined;
    const inTurn = <T>(work: () => Promise<T>): Promise<T> => this.#inTurn(work, signal);
    await using member =
      deletedAt === undefined
        ? new ConvoyMember(this.#convoy, {
            name: source,
            mirror,
            signal,
            identify: async () => (await identify())?.isFolder,
            inTurn,
          })
        : undefined;
    await follow(member ?? mirror, {
      signal,
      pollMs: this.#pollMs,
      idleMs: () => this.#idleMs,
      bell,
      // A member waits for the others, and takes a turn only for its own work.
      inTurn: member ? (work) => work() : inTurn,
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
