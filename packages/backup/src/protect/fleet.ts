import { EventEmitter } from "node:events";
import {
  checkOptions,
  isStillOpenError,
  type Source,
  StillOpenError,
  signalSchema,
} from "@stillopen/core/internal";
import { openFileLimit, type Vault, wait } from "@stillopen/objects/internal";
import { forEachSource, type SourceFailure, throwIfAnyFailed } from "../each-source.js";
import { sourcesOf } from "../locations.js";
import type { Task } from "../reports.js";
import { FEW_SOURCES } from "../repository/notices.js";
import type { Wanted } from "../repository/placement.js";
import type { Repository } from "../repository/repository.js";
import { readSourceRecords } from "../repository/source-records.js";
import { type GivenAlone, type GivenPattern, nameTaken, wantedFor } from "../sources/given.js";
import type { OpenSource } from "../sources/open-source.js";
import { hasPolicy } from "../upkeep/policy.js";
import { prune } from "../upkeep/prune.js";
import { Announcer } from "./announcer.js";
import { Departures } from "./departures.js";
import type { GuardEvent, GuardEvents } from "./events.js";
import type { Guard } from "./guard.js";
import { asOurs } from "./health.js";
import { Heart, type Said } from "./heart.js";
import { Matcher } from "./matcher.js";
import { Member, type MemberParts } from "./member.js";
import { heartOf, intervalOf, type ProtectOptions, policyOf } from "./options.js";
import { startGuard } from "./start-guard.js";
import { type InTurn, type Turns, turnsOf, twoLanesOf } from "./turns.js";

const SCAN_EVERY_MS = 500;
const AT_ONCE = { opening: 8, shipping: 32, closing: 32, jobs: 2 };
/** How long idle sources are given to confirm that they are current, before a heartbeat. */
const STIR_MS = 100;
/** They are asked a few at a time, since a thousand at once would hold up the shipments of the busy ones. */
const STIRRING = { together: 10, pauseMs: 50, mostMs: 10_000, shareOfInterval: 1 / 4 };
/** Past this many, idle sources are checked less often, so that all their checks together cost no more. */
const SOURCES_AT_FULL_PACE = 5;
/** A guard keeps two files open. The rest are left for backups, uploads and an app in this process. */
const FILES = { each: 3, spare: 128 };
const SURVEY_RETRY_MS = 10_000;
const LONGEST_PAUSE_MS = 86_400_000;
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

/** One pattern, and the members for what it matched when it was last scanned. */
interface Watch extends GivenPattern {
  readonly members: Map<string, { readonly file: string; readonly member: Member }>;
  readonly departures: Departures;
  folder: string | undefined;
  failure: StillOpenError | undefined;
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
  readonly #singles: Member[];
  readonly #watches: Watch[];
  /** The member that has each name and each location, since two patterns can match the same. */
  readonly #owners = new Map<string, object>();
  readonly #turns: Turns;
  readonly #matcher = new Matcher();
  readonly #opening = turnsOf(AT_ONCE.opening);
  readonly #heart: Heart;
  readonly #announcer: Announcer;
  readonly #stop = new AbortController();
  readonly #loops: Promise<unknown>;
  #top: Vault | undefined;
  #scanning: Promise<void> | undefined;
  #openCount = 0;
  #hasStoppedAdding = false;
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
    const jobs = options.concurrency ?? AT_ONCE.jobs;
    const bases = turnsOf(2 * jobs);
    // An app waits until its sources are open, so the backups of idle ones let that go first.
    const afterOpening: InTurn = (work, signal) =>
      this.#opening(async () => {}, signal).then(() => bases(work, signal));
    this.#turns = {
      ship: turnsOf(AT_ONCE.shipping),
      base: twoLanesOf(afterOpening, turnsOf(jobs)),
      job: turnsOf(jobs),
    };
    this.#announcer = new Announcer(
      async (signal) => this.#top ?? (await repository.find(signal))?.top,
      heartOf(options).mayDelete,
    );
    this.#heart = new Heart({
      ...heartOf(options),
      prepare: () => this.#stir(),
      say: () => this.#say(),
      tell: (event) => this.#tell(event),
    });
    const sources = sourcesOf(
      singles.map(({ source }) => source),
      options,
    );
    const beside = singles.length === 1 && patterns.length === 0 ? undefined : singles;
    this.#singles = singles
      .map((single, index) => {
        const source = sources[index] as Source;
        if (this.#owners.has(`at ${source.location}`))
          throw new StillOpenError(
            "INVALID_ARGUMENT",
            `One source was given twice: ${source.location}.`,
          );
        for (const key of [`at ${source.location}`, `as ${single.name}`])
          this.#owners.set(key, single);
        return { single, source };
      })
      .map(({ single, source }) =>
        this.#memberOf(single.name, (session) => wantedFor(single, session, beside, options), {
          after: Promise.resolve(),
          waits: options.wait ?? false,
          open: async () => ({ source }),
        }),
      );
    this.#watches = patterns.map((given) => ({
      ...given,
      members: new Map(),
      departures: new Departures(repository, (source) => this.#tell({ type: "removed", source })),
      folder: undefined,
      failure: undefined,
    }));

    const first = this.#scan().then(() => this.#members);
    const untilAll = async (stage: (guard: Guard) => Promise<void>): Promise<void> => {
      const reach = (member: Member): Promise<unknown> =>
        member.withGuard(stage).catch((error) => {
          if (this.#singles.includes(member)) throw error;
        });
      await Promise.all((await first).map(reach));
    };
    this.opened = Promise.all(this.#singles.map((member) => member.withGuard(async () => {}))).then(
      () => {},
    );
    this.ready = untilAll(({ ready }) => ready);
    this.following = untilAll(({ following }) => following);
    // Nobody has to await them.
    for (const each of [this.opened, this.ready, this.following]) each.catch(() => {});
    // The first heartbeat may have come before most sources had anything to say.
    this.ready.then(
      () => {
        this.#heart.beatSoon();
        // The last process may have been killed between a shipment and its notice.
        if (this.#size > FEW_SOURCES)
          for (const { name } of this.#members) this.#announcer.announce(name);
      },
      () => {},
    );
    this.#loops = Promise.all([this.#keepScanning(), first.then(() => this.#tendDeleted())]);
  }

  /** Those that are there now. */
  get sources(): FleetSource[] {
    return this.#members.map(({ name, guard, failure, lastPulse }) => ({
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
    await this.#scanAfresh();
    // A folder's last commit names positions of the databases, which then have to be shipped too.
    await Promise.allSettled(this.#folders.map((member) => member.guard?.sync(options)));
    const outcomes = await forEachSource(
      this.#members,
      AT_ONCE.shipping,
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
    if (!signal?.aborted) await this.#scanAfresh();
    this.#hasStoppedAdding = true;
    const [inTurn, members] = [turnsOf(AT_ONCE.closing), this.#members];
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
    for (const { departures, folder } of this.#watches)
      await departures.record(folder, true, patience);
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

  get #members(): Member[] {
    const matches = this.#watches.flatMap(({ members }) => [...members.values()]);
    return [...this.#singles, ...matches.map(({ member }) => member)];
  }

  get #folders(): Member[] {
    return this.#singles.filter(({ guard }) => guard?.isObserved);
  }

  get #size(): number {
    return this.#watches.reduce((sum, { members }) => sum + members.size, this.#singles.length);
  }

  #memberOf(
    name: string,
    wanted: (session: OpenSource) => Wanted,
    parts: Pick<MemberParts, "after" | "waits" | "open">,
  ): Member {
    const tell = (event: GuardEvent): void => {
      if (this.#size > FEW_SOURCES) {
        if (event.type === "shipped") this.#announcer.shipped(name);
        if (event.type === "backup") this.#announcer.announce(name);
      }
      this.#tell({ ...event, source: name });
    };
    let isKnown = false;
    const start: MemberParts["start"] = async (source, onEvent) => {
      const fleet = {
        turns: this.#turns,
        matcher: this.#matcher,
        name,
        size: () => this.#size,
        checkPace: () => Math.max(this.#size / SOURCES_AT_FULL_PACE, 1),
      };
      const guard = await this.#opening(() =>
        startGuard(
          source,
          this.#repository,
          wanted,
          { ...this.#options, signal: undefined, onEvent },
          fleet,
        ),
      );
      if (!isKnown) tell({ type: "added" });
      isKnown = true;
      return guard;
    };
    const open: MemberParts["open"] = () => this.#openWithinLimit(parts.open);
    return new Member({ ...parts, open, name, start, tell, rescan: () => this.#scanAfresh() });
  }

  /** A source past the limit is refused, since running out of files would fail every source, and the app. */
  async #openWithinLimit(open: MemberParts["open"]): ReturnType<MemberParts["open"]> {
    const { source, close } = await open();
    const most = Math.max(Math.floor((openFileLimit() - FILES.spare) / FILES.each), 1);
    if (this.#openCount >= most) {
      await close?.();
      throw new StillOpenError(
        "LIMIT_EXCEEDED",
        `This process may open ${openFileLimit()} files, which is enough for ${most} sources.`,
        {
          hint: "Raise the limit: ulimit -n, LimitNOFILE= in a systemd unit, or --ulimit nofile= with Docker.",
        },
      );
    }
    this.#openCount++;
    const release = async (): Promise<void> => {
      this.#openCount--;
      await close?.();
    };
    return { source, close: release };
  }

  async #keepScanning(): Promise<void> {
    const { signal } = this.#stop;
    for (await wait(SCAN_EVERY_MS, signal); !signal.aborted; await wait(SCAN_EVERY_MS, signal)) {
      await this.#scan();
      for (const { departures, folder, failure } of this.#watches)
        if (!failure) void departures.record(folder, false, signal);
      this.#heart.startIfReady();
    }
  }

  /** A scan that is under way may have begun before what the caller has seen. */
  async #scanAfresh(): Promise<void> {
    await this.#scanning;
    await this.#scan();
  }

  #scan(): Promise<void> {
    this.#scanning ??= Promise.all(this.#watches.map((watch) => this.#scanOne(watch))).then(() => {
      this.#scanning = undefined;
    });
    return this.#scanning;
  }

  async #scanOne(watch: Watch): Promise<void> {
    const { pattern, members, departures, prefix } = watch;
    try {
      const { folder, matches } = await pattern.scan();
      for (const [match, { file, member }] of members) {
        if (matches.get(match) === file) continue;
        members.delete(match);
        this.#announcer.forget(member.name);
        const pulse = member.guard?.pulse?.pulse;
        const work = member.abandon();
        if (this.#owners.get(`as ${member.name}`) === watch)
          departures.add(member.name, { folder: watch.folder, pulse, work });
      }
      watch.folder = folder;
      for (const [match, file] of matches) {
        if (!members.has(match) && !this.#hasStoppedAdding)
          members.set(match, {
            file,
            member: this.#matchOf(watch, match, departures.cancel(prefix + match)),
          });
      }
      if (watch.failure) this.#tell({ type: "recovered", task: "start" });
      watch.failure = undefined;
    } catch (error) {
      if (!watch.failure) this.#tell({ type: "problem", task: "start", error: asOurs(error) });
      watch.failure = asOurs(error);
    }
  }

  #matchOf(watch: Watch, match: string, after: Promise<unknown>): Member {
    const { pattern, prefix, folder } = watch;
    const name = prefix + match;
    const open: MemberParts["open"] = async () => {
      const source = await pattern.open(match);
      const isOthers = (key: string): boolean => (this.#owners.get(key) ?? watch) !== watch;
      // It is protected as another source, for as long as that has it.
      if (isOthers(`at ${source.location}`))
        throw new StillOpenError("STORE_NOT_FOUND", `${source.location} was given twice.`);
      if (isOthers(`as ${name}`)) throw nameTaken(name);
      for (const key of [`at ${source.location}`, `as ${name}`]) this.#owners.set(key, watch);
      return { source, close: () => source.close() };
    };
    const wanted = { name, match: { folder, pattern: pattern.location } };
    return this.#memberOf(name, () => wanted, { after, waits: true, open });
  }

  /** Finds what was deleted while nothing was watching, and then prunes deleted sources by the rules. */
  async #tendDeleted(): Promise<void> {
    const { signal } = this.#stop;
    const { keepDeleted } = this.#options;
    const prunes = hasPolicy(this.#options) || keepDeleted !== undefined;
    const everyMs = prunes ? intervalOf(this.#options, "prune") : Number.POSITIVE_INFINITY;
    while (!signal.aborted) {
      let pauseMs = everyMs;
      try {
        this.#top = (await this.#repository.find(signal))?.top.withSignal(undefined);
        const records = this.#top ? await readSourceRecords(this.#top.withSignal(signal)) : [];
        // Before any prune, since each of those waits for its turn behind the jobs of all sources.
        for (const { name, folder, deletedAt } of records)
          if (deletedAt === undefined) this.#noteIfGone(name, folder);
        for (const { name, deletedAt } of Number.isFinite(everyMs) ? records : [])
          if (deletedAt !== undefined) await this.#pruneDeleted(name, signal);
      } catch (error) {
        if (signal.aborted) return;
        // The guards tell of an outage.
        if (!isStillOpenError(error, "UNAVAILABLE"))
          this.#tell({ type: "problem", task: "prune", error: asOurs(error) });
        pauseMs = Math.min(everyMs, SURVEY_RETRY_MS);
      }
      if (!Number.isFinite(pauseMs)) return;
      await wait(Math.min(pauseMs, LONGEST_PAUSE_MS), signal);
    }
  }

  #noteIfGone(name: string, folder: string | undefined): void {
    for (const watch of this.#watches) {
      const { pattern, prefix, members, departures } = watch;
      const match = name.slice(prefix.length);
      const isOurs =
        folder !== undefined &&
        folder === watch.folder &&
        name.startsWith(prefix) &&
        pattern.matches(match);
      if (isOurs && !members.has(match) && (this.#owners.get(`as ${name}`) ?? watch) === watch)
        departures.add(name, { folder, pulse: undefined, work: Promise.resolve() });
    }
  }

  async #pruneDeleted(source: string, signal: AbortSignal): Promise<void> {
    const how = { ...policyOf(this.#options), keepDeleted: this.#options.keepDeleted, signal };
    try {
      const result = await this.#turns.job(
        () => prune(this.#repository.source(source), how),
        signal,
      );
      if (result.removed.length > 0) this.#tell({ type: "prune", ...result, source });
    } catch (error) {
      if (isStillOpenError(error, "ABORTED", "UNAVAILABLE")) throw error;
      // All of it is older than the rules look back, and its newest point is kept.
      if (!isStillOpenError(error, "OUT_OF_RANGE"))
        this.#tell({ type: "problem", task: "prune", error: asOurs(error), source });
    }
  }

  /** Idle sources are seldom polled, and a heartbeat vouches only for a time at which one was. */
  async #stir(): Promise<void> {
    const [members, { signal }] = [this.#members, this.#stop];
    const everyMs = intervalOf(this.#options, "heartbeat");
    const mostMs = Math.min(STIRRING.mostMs, everyMs * STIRRING.shareOfInterval);
    const pauseMs = Math.min(STIRRING.pauseMs, (mostMs * STIRRING.together) / members.length);
    for (const [index, member] of members.entries()) {
      if (index > 0 && index % STIRRING.together === 0) await wait(pauseMs, signal);
      if (signal.aborted) return;
      member.guard?.stir();
    }
    await wait(Math.min(STIR_MS, everyMs), signal);
  }

  #say(): Said | undefined {
    const [members, unprotected] = [this.#members, {} as Record<string, number>];
    const count = (code: string, more: number): void => {
      if (more > 0) unprotected[code] = (unprotected[code] ?? 0) + more;
    };
    const said = members.flatMap(({ guard, failure }) => {
      const pulse = guard?.pulse;
      if (!pulse && failure) count(failure.code, 1);
      return pulse ?? [];
    });
    for (const { departures, folder, failure, members } of this.#watches) {
      count("STORE_NOT_FOUND", departures.countLost(folder));
      if (failure) count(failure.code, members.size || 1);
    }
    this.#top = said[0]?.vault.withSignal(undefined) ?? this.#top;
    const hasFailures = Object.keys(unprotected).length > 0;
    // With nothing to say of its sources, it is another process that leads them.
    if (!this.#top || (said.length === 0 && !hasFailures && members.length > 0)) return undefined;
    return {
      vault: this.#top,
      sources: said.map(({ pulse }) => pulse),
      ...(hasFailures && { unprotected }),
    };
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
