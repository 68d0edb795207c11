import { EventEmitter } from "node:events";
import { checkOptions, type Source, StillOpenError, signalSchema } from "@stillopen/core/internal";
import { type Vault, wait } from "@stillopen/objects/internal";
import { forEachSource, type SourceFailure, throwIfAnyFailed } from "../each-source.js";
import { sourcesOf } from "../locations.js";
import type { Task } from "../reports.js";
import { FEW_SOURCES } from "../repository/notices.js";
import type { Repository } from "../repository/repository.js";
import { type GivenAlone, type GivenPattern, wantedFor } from "../sources/given.js";
import { Announcer } from "./announcer.js";
import { tendDeleted } from "./deleted-sources.js";
import type { GuardEvent, GuardEvents } from "./events.js";
import { FileLimit } from "./file-limit.js";
import { saidBy, stirAll } from "./fleet-heartbeat.js";
import type { Guard } from "./guard.js";
import { asOurs } from "./health.js";
import { Heart } from "./heart.js";
import { Matcher } from "./matcher.js";
import { Member, type MemberParts } from "./member.js";
import { heartOf, type ProtectOptions } from "./options.js";
import { type Recruit, Roster } from "./roster.js";
import { startGuard } from "./start-guard.js";
import { FleetTurns, turnsOf } from "./turns.js";

const SCAN_EVERY_MS = 500;
const AT_ONCE = { syncing: 32, closing: 32 };
const LAST_RECORDS_MS = 20_000;

type CallOptions = { readonly signal?: AbortSignal | undefined };

/** How one source of a fleet stands, as far as this process knows. */
export interface FleetSource {
  readonly name: string;
  /** The repository has every commit up to here. Undefined before it has a backup. */
  readonly position: number | undefined;
  /** How long it has had commits that the repository lacks, or has been unable to tell. */
  readonly lagMs: number;
  /** The tasks whose last run failed, each with its error's code. */
  readonly failing: Readonly<Partial<Record<Task, string>>>;
}

/**
 * Protects several sources, and all that patterns match now and later, in one repository until it is closed.
 * Each has a guard of its own, and they share one heartbeat and a bound on their work. Every event has `source`.
 */
export class Fleet extends EventEmitter<GuardEvents> implements AsyncDisposable {
  /** Resolves once the repository has a backup of each source that was there at the start, or has refused a match. */
  readonly ready: Promise<void>;
  /** Resolves once the app may start: all those sources are followed, or their first tries have met an outage. */
  readonly following: Promise<void>;
  /** @internal Rejects if a source that was given by itself cannot be opened. */
  readonly opened: Promise<void>;
  readonly #repository: Repository;
  readonly #options: ProtectOptions;
  readonly #roster: Roster;
  readonly #turns: FleetTurns;
  readonly #matcher = new Matcher();
  readonly #fileLimit = new FileLimit();
  readonly #heart: Heart;
  readonly #announcer: Announcer;
  readonly #stop = new AbortController();
  readonly #loops: Promise<unknown>;
  #top: Vault | undefined;
  #closed: Promise<void> | undefined;

  /** @internal */
  constructor(
    { singles, patterns }: { singles: readonly GivenAlone[]; patterns: readonly GivenPattern[] },
    repository: Repository,
    options: ProtectOptions,
  ) {
    super();
    this.#repository = repository;
    this.#options = options;
    this.#turns = new FleetTurns(options.concurrency);
    const [beats, { signal }] = [heartOf(options), this.#stop];
    const tell = (event: GuardEvent): void => this.#tell(event);
    const findTop = async (signal: AbortSignal): Promise<Vault | undefined> =>
      (await repository.find(signal))?.top.withSignal(undefined);
    this.#announcer = new Announcer(
      async (signal) => this.#top ?? findTop(signal),
      beats.mayDelete,
    );
    const sources = sourcesOf(
      singles.map(({ source }) => source),
      options,
    );
    const beside = singles.length === 1 && patterns.length === 0 ? undefined : singles;
    const roster = new Roster({
      singles: singles.map((single, index) => ({
        name: single.name,
        source: sources[index] as Source,
        waits: options.wait ?? false,
        wanted: (session) => wantedFor(single, session, beside, options),
      })),
      patterns,
      repository,
      memberOf: (recruit) => this.#memberOf(recruit),
      onGone: (name) => this.#announcer.forget(name),
      tell,
    });
    this.#roster = roster;
    this.#heart = new Heart({
      ...beats,
      prepare: () => stirAll(roster.members, beats.everyMs, signal),
      say: () => {
        const said = saidBy(roster, this.#top);
        this.#top = said?.vault ?? this.#top;
        return said;
      },
      onAlert() {
        for (const { guard } of roster.members) guard?.probeSoon();
      },
      tell,
    });

    const first = roster.scan().then(() => roster.members);
    const untilAll = async (stage: (guard: Guard) => Promise<void>): Promise<void> => {
      const reach = (member: Member): Promise<unknown> =>
        member.withGuard(stage).catch((error) => {
          if (roster.singles.includes(member)) throw error;
        });
      await Promise.all((await first).map(reach));
    };
    this.opened = Promise.all(
      roster.singles.map((member) => member.withGuard(async () => {})),
    ).then(() => {});
    this.ready = untilAll(({ ready }) => ready);
    this.following = untilAll(({ following }) => following);
    // Nobody has to await them.
    for (const each of [this.opened, this.ready, this.following]) each.catch(() => {});
    // The first heartbeat may have come before most sources had anything to say.
    this.ready.then(
      () => {
        this.#heart.beatSoon();
        // The last process may have been killed between a shipment and its notice.
        if (roster.size > FEW_SOURCES)
          for (const { name } of roster.members) this.#announcer.announce(name);
      },
      () => {},
    );
    const tending = first.then(() =>
      tendDeleted({
        ...{ repository, options, roster, tell, signal },
        inTurn: this.#turns.job,
        findTop: async (signal) => (this.#top = await findTop(signal)),
      }),
    );
    this.#loops = Promise.all([this.#keepScanning(), tending]);
  }

  /** Those that are there now. */
  get sources(): FleetSource[] {
    return this.#roster.members.map(({ name, guard, failure, lastPulse }) => ({
      name,
      position: guard?.position ?? lastPulse?.pulse.position,
      lagMs: guard?.lagMs ?? 0,
      failing: { ...(failure && !guard && { start: failure.code }), ...guard?.failing },
    }));
  }

  /** Resolves when everything committed so far is in the repository, in new matches too. It waits out an outage. */
  async sync(options: CallOptions = {}): Promise<{ positions: Record<string, number> }> {
    checkOptions("sync", { signal: signalSchema }, options);
    if (this.#closed) throw new StillOpenError("CLOSED", "The guard is closed.");
    await this.#roster.scanAfresh();
    // A folder's last commit names positions of the databases, which then have to be shipped too.
    await Promise.allSettled(this.#folders.map((member) => member.guard?.sync(options)));
    const outcomes = await forEachSource(
      this.#roster.members,
      AT_ONCE.syncing,
      ({ name }) => name,
      async (member) => {
        await member.tryAgain();
        const synced = await member.withGuard((guard) => guard.sync(options));
        return synced ? [[member.name, synced.position] as const] : [];
      },
    );
    throwIfAnyFailed(outcomes);
    return { positions: Object.fromEntries(outcomes.results.flat()) };
  }

  /** As `Guard.close`, for every source. One that fails keeps no other from shipping its tail. */
  async close(options: CallOptions = {}): Promise<void> {
    checkOptions("close", { signal: signalSchema }, options);
    this.#closed ??= this.#close(options.signal);
    await this.#closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #close(signal: AbortSignal | undefined): Promise<void> {
    this.#stop.abort();
    await this.#loops;
    // An app that ran for moments may have made a database since the last scan.
    if (!signal?.aborted) await this.#roster.scanAfresh();
    this.#roster.stopAdding();
    const [inTurn, members] = [turnsOf(AT_ONCE.closing), this.#roster.members];
    const failures: SourceFailure[] = [];
    const closeOne = (member: Member): Promise<unknown> =>
      member
        .close(signal)
        .catch((error) => failures.push({ source: member.name, error: asOurs(error) }));
    // Folders go first, while the databases can still say which positions their last commits go with.
    const folders = this.#folders;
    // Those that wait for their turn go on shipping meanwhile.
    for (const some of [folders, members.filter((member) => !folders.includes(member))])
      await Promise.all(some.map((member) => inTurn(() => closeOne(member))));
    const patience = AbortSignal.any([
      AbortSignal.timeout(LAST_RECORDS_MS),
      ...(signal ? [signal] : []),
    ]);
    await this.#roster.recordAllDeletions(patience);
    await this.#announcer.stop(patience);
    const last = members.flatMap(({ lastPulse }) => lastPulse ?? []);
    const vault = last[0]?.vault;
    await this.#heart.stop(
      failures.length === 0 && vault
        ? { vault, sources: last.map(({ pulse }) => pulse) }
        : undefined,
    );
    const failed = new Set(failures.map(({ source }) => source));
    throwIfAnyFailed({
      failures,
      results: members.flatMap(({ name }) => (failed.has(name) ? [] : [name])),
    });
  }

  get #folders(): Member[] {
    return this.#roster.singles.filter(({ guard }) => guard?.isObserved);
  }

  #memberOf({ wanted, open, ...own }: Recruit): Member {
    const { name } = own;
    const size = (): number => this.#roster.size;
    const tell = (event: GuardEvent): void => {
      if (size() > FEW_SOURCES) {
        if (event.type === "shipped") this.#announcer.shipped(name);
        if (event.type === "backup") this.#announcer.announce(name);
      }
      this.#tell({ ...event, source: name });
    };
    let isKnown = false;
    const start: MemberParts["start"] = async (source, onEvent) => {
      const share = { turns: this.#turns, matcher: this.#matcher, name, size };
      const options = { ...this.#options, signal: undefined, onEvent };
      const guard = await this.#turns.open(() =>
        startGuard(source, this.#repository, wanted, options, share),
      );
      if (!isKnown) tell({ type: "added" });
      isKnown = true;
      return guard;
    };
    return new Member({
      ...own,
      open: () => this.#fileLimit.open(open),
      start,
      tell,
      rescan: () => this.#roster.scanAfresh(),
    });
  }

  async #keepScanning(): Promise<void> {
    const { signal } = this.#stop;
    for (await wait(SCAN_EVERY_MS, signal); !signal.aborted; await wait(SCAN_EVERY_MS, signal)) {
      await this.#roster.scan();
      this.#roster.recordDueDeletions(signal);
      this.#heart.startIfReady();
    }
  }

  /** Apart from the work, so that a listener's failure is the app's own and is not taken for an outage. */
  #tell(event: GuardEvent): void {
    const { type, ...payload } = event;
    queueMicrotask(() => {
      this.#options.onEvent?.(event);
      (this as EventEmitter).emit(type, payload);
    });
  }
}
