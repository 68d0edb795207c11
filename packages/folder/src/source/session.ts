import { randomUUID } from "node:crypto";
import { closeSync, rmSync } from "node:fs";
import { join } from "node:path";
import {
  type Capture,
  type CaptureOptions,
  type Coordinator,
  inOrder,
  type KeptLog,
  Ledger,
  type Match,
  neededAfter,
  type Observation,
  type Observer,
  type SessionPurpose,
  type SourceBlock,
  type SourceIdentity,
  type SourceLog,
  type SourceSession,
  type SourceState,
  StillOpenError,
  throwIfAborted,
} from "@stillopen/core/internal";
import {
  coordinatorOf,
  enter,
  hasRole,
  type Identity,
  notesOf,
  type Place,
} from "@stillopen/source-kit";
import { createFile, fingerprintAt, readInto } from "@stillopen/source-kit/files";
import { SLOT_BYTES, SLOTS } from "../handover.js";
import type { Service } from "../reader/service.js";
import { CONTENTS, ENTRIES, KIND } from "../records.js";
import { Spool } from "../spool.js";
import { type Method, ReaderProcess, type Result } from "./reader-process.js";

/** A "backup" keeps the spool while there is room. While there is a "follower", the log must have no gap. */
type Role = "backup" | "follower";

export async function openSession(
  place: Place,
  purpose: SessionPurpose,
  exclude: readonly string[],
): Promise<SourceSession> {
  const identity = await place.identify(purpose !== "watch");
  const coordinator = await coordinatorOf(place.layout);
  try {
    if (purpose !== "watch")
      await enter<Role>(coordinator, purpose === "backup" ? "backup" : "follower");
  } catch (error) {
    await coordinator.close();
    throw error;
  }
  return new Session(place, identity, coordinator, purpose, exclude);
}

/** A backup's or a guard's view of a folder. It reads the spool, and has a process of its own read the files. */
class Session implements SourceSession {
  readonly identity: SourceIdentity;
  readonly state: SourceState;
  readonly log: SourceLog;
  readonly observer: Observer;
  readonly #place: Place;
  readonly #origin: number;
  readonly #coordinator: Coordinator;
  readonly #purpose: SessionPurpose;
  readonly #exclude: readonly string[];
  readonly #ledger: Ledger;
  readonly #spool: Spool;
  readonly #inOrder = inOrder();
  #reader: { readonly process: ReaderProcess; readonly opened: Promise<void> } | undefined;
  #signal: AbortSignal | undefined;
  #handover: number | undefined;
  #isClosed = false;

  constructor(
    place: Place,
    { timeline, ancestry, position }: Identity,
    coordinator: Coordinator,
    purpose: SessionPurpose,
    exclude: readonly string[],
  ) {
    const { layout } = place;
    const notes = notesOf(layout, timeline);
    this.#place = place;
    this.#origin = position;
    this.#coordinator = coordinator;
    this.#purpose = purpose;
    this.#exclude = exclude;
    this.#ledger = new Ledger(notes);
    this.#spool = new Spool(layout.timeline(timeline));
    this.identity = { kind: KIND, timeline, ancestry };
    this.state = {
      location: layout.folder,
      notes,
      coordinator,
      fingerprint: () => place.guarded(() => fingerprintAt(layout.database)),
    };
    this.observer = {
      look: (watches) => this.#call("look", watches),
      lookAgain: () => this.#call("lookAgain"),
      commit: (match?: Match): Promise<Observation> => this.#call("commit", match),
    };
    this.log = {
      head: () => this.#head(),
      read: (after, through) => this.#spool.read(after, through),
      kept: () => this.#kept(),
      retire: () => this.#retire(),
    };
    // It starts while the engine looks at the repository.
    if (purpose !== "watch") this.#reader = this.#startReader();
  }

  async capture({ mode, signal }: CaptureOptions): Promise<Capture> {
    if (mode === "sharp") {
      throw new StillOpenError(
        "UNSUPPORTED",
        `${this.#place.location} cannot be locked for a sharp backup.`,
        {
          hint: "Leave the mode out.",
        },
      );
    }
    throwIfAborted(signal);
    this.#signal = signal;
    signal?.addEventListener("abort", this.#stopReader);
    const { point, dataSets } = await this.#call("capture", await this.#shipped());
    const blocksAfter = this.#blocksAfter.bind(this);
    return {
      state: { point, dataSets: dataSets ?? [CONTENTS, ENTRIES] },
      blocks: (range) => blocksAfter(() => this.#call("startCopy", range)),
      changedSince: async (position) =>
        (await this.#call("startChanges", position)) ? blocksAfter() : undefined,
      ...(!dataSets && { counted: () => this.#call("counted") }),
    };
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#signal?.removeEventListener("abort", this.#stopReader);
    await this.#stopReader();
    if (this.#handover !== undefined) closeSync(this.#handover);
    await this.#coordinator.close();
    // Tidying that fails here is done by the next backup.
    if (this.#purpose === "backup") await this.#retire().catch(() => {});
  }

  #head(): Promise<number> {
    if (this.#purpose === "watch") return this.#reached(0);
    if (this.#purpose === "backup") return this.#call("head");
    return this.#inOrder(async () => {
      await this.observer.look(false);
      return (await this.observer.commit()).position;
    });
  }

  /** How far the history has come by all but the inventory, which shows if that was lost or put back. */
  async #reached(unsure: number): Promise<number> {
    const [copies, pins] = [await this.#ledger.copies(), await this.#ledger.pins()];
    const spooled = (this.#spool.positions().at(-1) ?? 0) - unsure;
    const backedUp = copies.map(({ logAfter, whole }) => whole?.end ?? logAfter);
    return Math.max(this.#origin, spooled, ...backedUp, ...pins.values());
  }

  /** The furthest position from which a running `protect` can go on, or -1. */
  async #shipped(): Promise<number> {
    if (!(await this.#coordinator.holders()).some(hasRole<Role>("follower"))) return -1;
    const { start } = this.#spool.kept(await this.#call("head"));
    return Math.max(
      -1,
      ...[...(await this.#ledger.pins()).values()].filter((position) => position >= start),
    );
  }

  #kept(): Promise<KeptLog> {
    return this.#place.guarded(async () => this.#spool.kept(await this.#reached(1)));
  }

  #retire(): Promise<void> {
    return this.#place.guarded(async () => {
      // In this order, since a backup takes its lease before it makes a commit.
      const last = this.#spool.positions().at(-1);
      const holders = await this.#coordinator.holders();
      if (holders.length === 0) rmSync(join(this.#spool.folder, "draft"), { force: true });
      if (last === undefined) return;
      const needed = await neededAfter(
        this.#ledger,
        this.#spool.kept(last),
        holders.some(hasRole<Role>("backup")),
      );
      this.#spool.retireThrough(Math.min(needed, last));
    });
  }

  async *#blocksAfter(start?: () => Promise<void>): AsyncGenerator<SourceBlock> {
    await start?.();
    const [fd, memory] = [await this.#openHandover(), Buffer.allocUnsafeSlow(SLOT_BYTES)];
    const ask = (slot: number): Result<"next"> => {
      const answer = this.#call("next", slot);
      // Its failure is thrown when its turn comes.
      answer.catch(() => {});
      return answer;
    };
    const asked = Array.from({ length: SLOTS }, (_, slot) => ask(slot));
    for (let slot = 0; ; slot = (slot + 1) % SLOTS) {
      const handed = await asked[slot];
      if (!handed) return;
      const bytes = memory.subarray(0, handed.length);
      await this.#place.guarded(() => readInto(fd, slot * SLOT_BYTES, bytes));
      asked[slot] = ask(slot);
      yield { bytes, watermark: handed.watermark };
    }
  }

  #openHandover(): Promise<number> {
    return this.#place.guarded(async () => {
      if (this.#handover !== undefined) return this.#handover;
      const path = join(this.#place.layout.folder, `handover-${randomUUID()}`);
      this.#handover = createFile(path);
      await this.#call("openHandover", path).finally(() => rmSync(path));
      return this.#handover;
    });
  }

  async #call<M extends Method>(method: M, ...parameters: Parameters<Service[M]>): Result<M> {
    if (this.#isClosed) throw new StillOpenError("CLOSED", "The session is closed.");
    // A backup cannot go on with another process, which would know nothing of its copy.
    if (!this.#reader || (this.#purpose === "protect" && this.#reader.process.hasEnded))
      this.#reader = this.#startReader();
    const { process, opened } = this.#reader;
    try {
      await opened;
      return await process.call(method, ...parameters);
    } catch (error) {
      throwIfAborted(this.#signal);
      throw error;
    }
  }

  #startReader(): { process: ReaderProcess; opened: Promise<void> } {
    const { path: top, layout } = this.#place;
    const process = ReaderProcess.for(top);
    const purpose = this.#purpose === "protect" ? "protect" : "backup";
    const timelineFolder = layout.timeline(this.identity.timeline);
    const opened = this.#reached(1).then((reached) =>
      process.call("open", { top, timelineFolder, purpose, exclude: this.#exclude, reached }),
    );
    opened.catch(() => process.stop());
    return { process, opened };
  }

  readonly #stopReader = async (): Promise<void> => this.#reader?.process.stop();
}
