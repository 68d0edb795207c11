import { crc32 } from "node:zlib";
import { type Coordinator, decodeJson, ID_BYTES, naturalSchema } from "@stillopen/core/internal";
import { randomId } from "@stillopen/objects";
import * as v from "valibot";
import { hintNow } from "../log/commit-log.js";

const TOPIC = "tickets";
const LOSSES_BEFORE_A_TICKET = 2;
const RACES_BEFORE_A_TICKET = 16;
const RACE_HOLD_MS = 500;
/** Across hosts, hints arrive late and overwrite each other, so tickets are rarer and last longer. */
const ACROSS_HOSTS = { losses: 8, lateMs: 1000 };
const MAX_TICKETS = 16;
const MAX_MARKS = 12;
const MAX_HOLD_MS = 5000;
/** Matches every write. Other marks are the CRC of a record's address, or of a data set's prefix. */
const EVERYTHING = 0;

const postedSchema = v.array(
  v.object({
    id: v.string(),
    serial: naturalSchema,
    holdMs: naturalSchema,
    marks: v.array(naturalSchema),
  }),
);
type Posted = v.InferOutput<typeof postedSchema>[number];

/** What a transaction has lost on so far, which becomes its claim to go first. */
export class Ticket {
  losses = 0;
  /** It stands for a whole updater's batches, not for one transaction. */
  forUpdater = false;
  /** How long its quickest attempt took, and so how long others should stand back. */
  attemptMs = Number.POSITIVE_INFINITY;
  id: string | undefined;
  #marks: Set<number> | undefined;

  get marks(): Set<number> {
    this.#marks ??= new Set();
    return this.#marks;
  }

  /** One that claims every record at once, for about twice `ms`. */
  static forEverything(ms: number): Ticket {
    const ticket = Object.assign(new Ticket(), {
      losses: LOSSES_BEFORE_A_TICKET,
      attemptMs: ms,
      forUpdater: true,
    });
    ticket.marks.add(EVERYTHING);
    return ticket;
  }

  /** `name` is a record's address, or just a data set's prefix, or empty for everything. */
  lostOn(name: string): void {
    this.losses++;
    const mark = this.marks.size < MAX_MARKS / 2 ? name : name.slice(0, ID_BYTES);
    this.marks.add(this.marks.size < MAX_MARKS ? markOf(mark) : EVERYTHING);
  }

  /** For an updater's batch. Losing a few races is normal, so each counts for little. */
  lostRace(): void {
    this.losses += LOSSES_BEFORE_A_TICKET / RACES_BEFORE_A_TICKET;
    this.attemptMs = RACE_HOLD_MS;
    this.forUpdater = true;
    this.marks.add(EVERYTHING);
  }
}

function markOf(name: string): number {
  return name === "" ? EVERYTHING : crc32(name);
}

/**
 * Makes retries fair across processes. A transaction that keeps losing joins a queue on the
 * coordinator's board, and those behind it hold back their writes to the records that it lost on.
 * It is all advice: a ticket that is lost or ignored costs only time.
 */
export class TicketQueue {
  readonly #coordinator: Coordinator;
  #queue: Posted[] = [];
  #changed = false;
  #hasPosted = false;
  /** When each ticket was first seen as it is now. Only our own clock decides that one has lapsed. */
  #seenAt = new Map<string, number>();

  constructor(coordinator: Coordinator) {
    this.#coordinator = coordinator;
  }

  /** At the start of a turn. A promise only if the coordinator has to wait. */
  load(): Promise<void> | undefined {
    const hint = hintNow(this.#coordinator, TOPIC);
    if (hint === undefined) return this.#coordinator.peek(TOPIC).then((late) => this.#load(late));
    this.#load(hint);
    return undefined;
  }

  #load(hint: string | undefined): void {
    const posted = hint ? decodeJson(postedSchema, Buffer.from(hint), "The ticket queue") : [];
    // A hint that exists is quicker to look at.
    this.#changed = !hint && !this.#hasPosted && this.#coordinator.exclusiveTurns;
    if (posted.length === 0 && this.#queue.length === 0) return;
    const now = performance.now();
    const nameOf = ({ id, serial }: Posted): string => `${id}/${serial}`;
    this.#seenAt = new Map(
      posted.map((each) => [nameOf(each), this.#seenAt.get(nameOf(each)) ?? now]),
    );
    this.#queue = posted.filter(
      (each) => now - (this.#seenAt.get(nameOf(each)) ?? now) < each.holdMs,
    );
    this.#changed = this.#queue.length < posted.length;
  }

  /** Whether anyone is in the queue. */
  get waiting(): boolean {
    return this.#queue.length > 0;
  }

  /** Whether a ticket that is ahead of all these claims any of the records. */
  mustWait(tickets: readonly Ticket[], names: Iterable<string>): boolean {
    const place = this.#queue.findIndex(({ id }) => tickets.some((ticket) => ticket.id === id));
    const ahead = new Set(
      (place < 0 ? this.#queue : this.#queue.slice(0, place)).flatMap(({ marks }) => marks),
    );
    if (ahead.size === 0) return false;
    for (const name of names) {
      if (
        ahead.has(EVERYTHING) ||
        ahead.has(markOf(name)) ||
        ahead.has(markOf(name.slice(0, ID_BYTES)))
      ) {
        return true;
      }
    }
    return false;
  }

  /** After a loss or a wait: joins the queue if it is time to, or keeps its place. */
  renew(ticket: Ticket, turnMs: number): void {
    const acrossHosts = !this.#coordinator.exclusiveTurns;
    const enough = acrossHosts && !ticket.forUpdater ? ACROSS_HOSTS.losses : LOSSES_BEFORE_A_TICKET;
    if (ticket.losses < enough) return;
    ticket.id ??= randomId();
    const found = this.#queue.findIndex(({ id }) => id === ticket.id);
    const place = found < 0 ? this.#queue.length : found;
    if (place >= MAX_TICKETS) return;
    const holdMs = Math.min(
      2 * (ticket.attemptMs + turnMs) +
        10 * ticket.losses +
        (acrossHosts ? ACROSS_HOSTS.lateMs : 0),
      MAX_HOLD_MS,
    );
    const serial = (this.#queue[place]?.serial ?? Date.now() % 1e6) + 1;
    this.#queue[place] = {
      id: ticket.id,
      serial,
      holdMs: Math.ceil(holdMs),
      marks: [...ticket.marks],
    };
    this.#changed = true;
  }

  leave({ id }: Ticket): void {
    if (!id || !this.#queue.some((each) => each.id === id)) return;
    this.#queue = this.#queue.filter((each) => each.id !== id);
    this.#changed = true;
  }

  /** At the end of a turn. Undefined if there is nothing to post. */
  save(): Promise<void> | undefined {
    if (!this.#changed) return undefined;
    this.#changed = false;
    this.#hasPosted = true;
    const hint = this.#queue.length > 0 ? JSON.stringify(this.#queue) : "";
    return this.#coordinator.post(TOPIC, hint).catch(() => {});
  }
}
