import { setImmediate, setTimeout } from "node:timers/promises";
import {
  type Commit,
  type Coordinator,
  commitTime,
  isStillOpenError,
  type Point,
  type State,
  StillOpenError,
} from "@stillopen/core";
import type { CommitLog } from "../log/commit-log.js";
import { BatchBuilder } from "./batch-builder.js";
import type { Decision, Proposal, Verdict } from "./proposal.js";
import type { Replica } from "./replica.js";
import { Ticket, TicketQueue } from "./tickets.js";
import type { View } from "./view.js";

const BATCH_BYTES = 4 * 2 ** 20;
const BATCH_PROPOSALS = 1024;

interface Waiting<Work, Result> {
  readonly work: Work;
  readonly since: number;
  resolve(result: Result): void;
  reject(error: unknown): void;
}
type WaitingProposal = Waiting<Proposal, Verdict>;
type WaitingChange = Waiting<Decision, State>;

/** What a turn decided. Callers hear of it only after the turn, so their code never runs in one. */
type Replies = Map<WaitingProposal | WaitingChange, () => void>;

export interface CommitterOptions {
  readonly updater: string;
  readonly turnTimeoutMs: number;
  /** Resolves when a batch is durable. It is called once for each, after the turn. */
  readonly acknowledge: (position: number) => Promise<void>;
  /** For a full disk. Returns whether it has freed any space. */
  readonly makeRoom: () => Promise<boolean>;
}

/** Takes turns, and gives everything that is waiting its place in the log, as one batch. */
export class Committer {
  readonly #replica: Replica;
  readonly #log: CommitLog;
  readonly #coordinator: Coordinator;
  readonly #tickets: TicketQueue;
  readonly #options: CommitterOptions;
  #proposals: WaitingProposal[] = [];
  #changes: WaitingChange[] = [];
  #running: Promise<void> | undefined;
  /** Counts the races for the next position that this updater has lost in a row. */
  #racer = new Ticket();
  #turnMs = 0;
  #raced = false;

  constructor(
    replica: Replica,
    log: CommitLog,
    coordinator: Coordinator,
    options: CommitterOptions,
  ) {
    this.#replica = replica;
    this.#log = log;
    this.#coordinator = coordinator;
    this.#tickets = new TicketQueue(coordinator);
    this.#options = options;
  }

  /** Resolves once the proposal is in the log, or has lost. It is not durable yet. */
  submit(work: Proposal): Promise<Verdict> {
    return new Promise((resolve, reject) => {
      this.#proposals.push({ work, since: performance.now(), resolve, reject });
      this.#running ??= this.#run();
    });
  }

  /** Resolves with the point after the change, and the catalog before it. */
  change(work: Decision): Promise<State> {
    return new Promise((resolve, reject) => {
      this.#changes.push({ work, since: performance.now(), resolve, reject });
      this.#running ??= this.#run();
    });
  }

  async idle(): Promise<void> {
    await this.#running;
  }

  async #run(): Promise<void> {
    do {
      // Lets transactions that are nearly ready join the batch.
      await setImmediate();
      this.#raced = false;
      const replies = await this.#takeTurn();
      this.#proposals = this.#proposals.filter((waiting) => !replies.has(waiting));
      this.#changes = this.#changes.filter((waiting) => !replies.has(waiting));
      for (const reply of replies.values()) reply();
      // After a lost race the log itself decides who goes next.
      if (replies.size === 0 && !this.#raced)
        await setTimeout(1 + Math.random() * this.#turnMs * 0.5);
    } while (this.#proposals.length + this.#changes.length > 0);
    this.#running = undefined;
  }

  async #takeTurn(): Promise<Replies> {
    let group: (WaitingProposal | WaitingChange)[] | undefined;
    try {
      const turn = await this.#coordinator.takeTurn(this.#options.turnTimeoutMs);
      const started = performance.now();
      let view: View | undefined;
      try {
        view = this.#replica.viewNow() ?? (await this.#replica.view({ toEnd: false }));
        const loading = this.#tickets.load();
        if (loading) await loading;
        const [change] = this.#changes;
        const proposals = this.#proposals.slice(0, BATCH_PROPOSALS);
        group = change ? [change] : proposals;
        const replies = await (change
          ? this.#decideChange(change, view)
          : this.#decide(proposals, view));
        this.#turnMs = performance.now() - started;
        if (replies.size === 0) this.#giveUpOnOverdue(group, replies);
        const saving = this.#tickets.save();
        if (saving) await saving;
        return replies;
      } finally {
        view?.release();
        turn.end();
      }
    } catch (error) {
      const failed = group ?? [...this.#changes, ...this.#proposals];
      return new Map(failed.map((waiting) => [waiting, () => waiting.reject(error)]));
    }
  }

  async #decide(group: readonly WaitingProposal[], view: View): Promise<Replies> {
    const batch = new BatchBuilder(this.#replica, view);
    const time = commitTime(Date.now(), view.head.time);
    const fetching = batch.fetchBeforeImages(group.map(({ work }) => work));
    const images = fetching && (await fetching);
    let durable: Promise<void> | undefined;
    const acknowledge = (): Promise<void> => {
      durable ??= this.#options.acknowledge(view.head.position + batch.commits.length);
      return durable;
    };
    const replies: Replies = new Map();
    const winners: WaitingProposal[] = [];
    const losers: [WaitingProposal, string][] = [];
    for (const waiting of group) {
      const { work } = waiting;
      const fetched = images?.get(work);
      if (batch.bytes >= BATCH_BYTES) break;
      if (
        this.#tickets.waiting &&
        this.#tickets.mustWait([work.ticket, this.#racer], work.writes.keys())
      ) {
        this.#tickets.renew(work.ticket, this.#turnMs);
        continue;
      }
      try {
        const lostOn = batch.conflictOf(work);
        if (lostOn !== undefined) {
          losers.push([waiting, lostOn]);
          continue;
        }
        if (fetched?.status === "rejected") {
          // Storage let go of the snapshot; the next turn has a new one.
          if (isStillOpenError(fetched.reason, "RETIRED")) continue;
          throw fetched.reason;
        }
        const position = batch.add(work, fetched?.value);
        winners.push(waiting);
        replies.set(waiting, () => waiting.resolve({ position, time, durable: acknowledge() }));
      } catch (error) {
        replies.set(waiting, () => waiting.reject(error));
      }
    }

    const failure = await this.#append(batch.commits, view.head, time).then(
      (end) => (end ? undefined : "raced"),
      (error) => ({ error }),
    );
    if (failure === "raced") return new Map();
    for (const waiting of winners) {
      this.#tickets.leave(waiting.work.ticket);
      if (failure) replies.set(waiting, () => waiting.reject(failure.error));
    }
    for (const [waiting, lostOn] of losers) {
      waiting.work.ticket.lostOn(lostOn);
      this.#tickets.renew(waiting.work.ticket, this.#turnMs);
      replies.set(waiting, () => waiting.resolve({ lostOn }));
    }
    return replies;
  }

  async #decideChange(waiting: WaitingChange, view: View): Promise<Replies> {
    const { catalog, head } = this.#replica;
    // In a bucket, another call can have read on since the view was made.
    this.#raced = head.position !== view.head.position;
    if (this.#raced) return new Map();
    const before = catalog.stateAt(head);
    const decided = await waiting.work(view, catalog);
    const commits = decided ? [{ ...decided, position: head.position + 1 }] : [];
    const point = await this.#append(commits, head, commitTime(Date.now(), view.head.time));
    return new Map(point && [[waiting, () => waiting.resolve({ ...before, point })]]);
  }

  /** The new head, or undefined for another try: a rival took the position, or the disk was full. */
  async #append(commits: readonly Commit[], head: Point, time: number): Promise<Point | undefined> {
    if (commits.length === 0) return head;
    const { updater, makeRoom } = this.#options;
    let end: Point | undefined;
    try {
      end = await this.#log.append({ updater, time, commits }, head);
    } catch (error) {
      if (isStillOpenError(error, "DISK_FULL") && (await makeRoom())) return undefined;
      throw error;
    }
    this.#raced = !end;
    if (end) {
      this.#tickets.leave(this.#racer);
      if (this.#racer.losses > 0) this.#racer = new Ticket();
    } else {
      this.#racer.lostRace();
      this.#tickets.renew(this.#racer, this.#turnMs);
    }
    return end;
  }

  /** Bounds the wait of work that keeps being held back, or keeps losing the race for a position. */
  #giveUpOnOverdue(group: readonly (WaitingProposal | WaitingChange)[], replies: Replies): void {
    const { turnTimeoutMs } = this.#options;
    for (const waiting of group) {
      if (performance.now() - waiting.since < turnTimeoutMs) continue;
      const message = `Other updaters kept this commit out for ${turnTimeoutMs} ms.`;
      const hint = "Nothing of it was committed. Try again.";
      replies.set(waiting, () => waiting.reject(new StillOpenError("CONFLICT", message, { hint })));
    }
  }
}
