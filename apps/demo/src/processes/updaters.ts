import { type ChildProcess, fork } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { type Note, UPDATER_NAMES, type Witness } from "../check/witness.js";
import { busyCities } from "../cities.js";
import type { Timeline } from "../output/timeline.js";
import type { StoreAddress } from "../setup/location.js";
import type { UpdaterOrders } from "./updater-process.js";

// The story waits for counts of commits, never for a time. A commit in a bucket costs several
// requests. The pauses leave a small machine some room for the backup.
const PACE = {
  disk: { commitsPerRound: 100, pauseMs: 25 },
  bucket: { commitsPerRound: 10, pauseMs: 300 },
};

/** The updater processes. They have no way to stop but being killed. */
export class Updaters {
  /** Rejects if one ends by itself. */
  readonly failure: Promise<unknown>;
  readonly #events = new EventEmitter();
  readonly #running = new Map<string, ChildProcess>();
  readonly #address: StoreAddress;
  readonly #witness: Witness;
  readonly #timeline: Timeline;
  readonly #pace: (typeof PACE)["disk"];

  constructor(address: StoreAddress, witness: Witness, timeline: Timeline) {
    this.#address = address;
    this.#witness = witness;
    this.#timeline = timeline;
    this.#pace =
      PACE[address.data.kind === "disk" && address.logs?.kind === "disk" ? "disk" : "bucket"];
    this.failure = once(this.#events, "failure").then(([error]) => Promise.reject(error));
  }

  async start(): Promise<void> {
    const cityIds = busyCities(this.#witness.loadedCities);
    await Promise.all(UPDATER_NAMES.map((name) => this.#startOne(name, cityIds)));
  }

  /** Waits for that many rounds of commits, and for one at least from each updater. */
  async commit(rounds: number): Promise<number> {
    const names = [...this.#running.keys()];
    const before = names.map((name) => this.#witness.commitsOf(name));
    for (;;) {
      await once(this.#events, "note");
      const counts = names.map((name, at) => this.#witness.commitsOf(name) - (before[at] ?? 0));
      const total = counts.reduce((sum, count) => sum + count, 0);
      if (total >= rounds * this.#pace.commitsPerRound && !counts.includes(0)) return total;
    }
  }

  async work(): Promise<void> {
    this.#timeline.event("updates", `${await this.commit(1)} more moves have committed`);
  }

  /** Strikes at the worst moment: when the updater has started on a move. */
  async kill(name: string): Promise<void> {
    const child = this.#running.get(name);
    if (!child) throw new Error(`Updater ${name} is not running.`);
    while (!this.#witness.inFlight(name)) await once(this.#events, "note");
    this.#running.delete(name);
    child.kill("SIGKILL");
    // By "close", every note that it sent has been read.
    await once(child, "close");
    const inFlight = this.#witness.inFlight(name);
    this.#timeline.endLane(name);
    const moment = inFlight ? `with move ${inFlight.id} in flight` : "between two moves";
    this.#timeline.event("SIGKILL", `${name} dies ${moment}`, "red");
  }

  async killAll(): Promise<void> {
    await Promise.all([...this.#running.keys()].map((name) => this.kill(name)));
  }

  /** A backup calls an updater host:pid:handle. */
  nameOf(participant: string): string {
    const pid = Number(participant.split(":").at(-2));
    return [...this.#running].find(([, child]) => child.pid === pid)?.[0] ?? participant;
  }

  async #startOne(name: string, cityIds: readonly number[]): Promise<void> {
    const child = fork(new URL("./updater-process.js", import.meta.url), {
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    this.#running.set(name, child);
    child.on("message", (note: Note) => {
      this.#witness.hear(name, note);
      this.#events.emit("note");
    });
    child.on("close", (code, signal) => {
      if (!this.#running.has(name)) return;
      this.#events.emit("failure", new Error(`Updater ${name} ended early (${signal ?? code}).`));
    });
    const { pauseMs } = this.#pace;
    child.send({ name, address: this.#address, cityIds, pauseMs } satisfies UpdaterOrders);
    await once(child, "message");
    this.#timeline.event("open", `${name} (process ${child.pid}) has the store open for update`);
  }
}
