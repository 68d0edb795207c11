import {
  type AppendingLogSink,
  type Coordinator,
  type Lease,
  type LogSink,
  messageOf,
  type NumberedLogSink,
  StillOpenError,
  type Turn,
} from "@stillopen/core/internal";
import type { CallRule, NativeCalls } from "./native-calls.js";

const READ = { verb: "Reading the log", repeat: "always" } as const;
/** A try that lands late brings only the bytes that are there already. */
const WRITE = { verb: "Writing the log", repeat: "always" } as const;
/** The failure may have dropped the bytes, and then a sync that succeeds proves nothing. */
const SYNC = { verb: "Syncing the log", repeat: "never" } as const;
/** A try that lands late could take segments that were made after the one that succeeded. */
const RETIRE = { verb: "Retiring the log", repeat: "after-failure" } as const;
const CLOSE = { verb: "Closing the log", repeat: "never" } as const;
const LOOK = { verb: "Reading leases and hints", repeat: "always" } as const;
const POST = { verb: "Writing a lease or a hint", repeat: "after-failure" } as const;
const TAKE_TURN: CallRule<Turn> = {
  verb: "Taking a turn",
  repeat: "after-failure",
  discard: (turn) => turn.end(),
};
const ACQUIRE: CallRule<Lease | undefined> = {
  verb: "Taking a lease",
  repeat: "after-failure",
  discard: (lease) => lease?.release(),
};

/**
 * One handle's native log sink and coordinator, under retries and deadlines.
 *
 * A write that was given up while it stalled may land at any time. Were the turn to end, another
 * batch could take its position, and the log would have two. So the turn is kept until that write
 * is over, or the sink is closed.
 */
export class NativeLog {
  readonly #calls: NativeCalls;
  #abandonedWrites: Promise<unknown> | undefined;

  constructor(calls: NativeCalls) {
    this.#calls = calls;
  }

  sink(sink: LogSink): LogSink {
    return sink.kind === "appending" ? this.#appending(sink) : this.#numbered(sink);
  }

  coordinator(coordinator: Coordinator): Coordinator {
    const calls = this.#calls;
    const peekNow = coordinator.peekNow?.bind(coordinator);
    return {
      exclusiveTurns: coordinator.exclusiveTurns,
      takeTurn: (timeoutMs) => this.#takeTurn(coordinator, timeoutMs),
      ...(coordinator.lastTurn && { lastTurn: coordinator.lastTurn.bind(coordinator) }),
      async acquire(name, info, options) {
        let tries = 0;
        const lease = await calls.run(ACQUIRE, () => {
          tries++;
          return coordinator.acquire(name, info, options);
        });
        if (!lease && tries > 1)
          throw new StillOpenError(
            "UNAVAILABLE",
            `A try that failed may hold the lease "${name}".`,
          );
        return (
          lease && {
            announce: (news) => calls.run(POST, () => lease.announce(news)),
            release: () => calls.run(POST, () => lease.release()),
          }
        );
      },
      holders: (options) => calls.run(LOOK, () => coordinator.holders(options)),
      post: (topic, hint, options) => calls.run(POST, () => coordinator.post(topic, hint, options)),
      peek: (topic) => calls.run(LOOK, () => coordinator.peek(topic)),
      ...(peekNow && { peekNow }),
      watch: (topic, wake) => coordinator.watch(topic, wake),
      close: () => calls.run(CLOSE, () => coordinator.close()),
    };
  }

  async #takeTurn(coordinator: Coordinator, waitMs: number): Promise<Turn> {
    if (this.#abandonedWrites) {
      throw new StillOpenError("UNAVAILABLE", "An earlier write to the log has still not ended.", {
        hint: "Nothing of this call was committed. Try again, or close the store and open it again.",
      });
    }
    const turn = await this.#calls.run(TAKE_TURN, () => coordinator.takeTurn(waitMs), { waitMs });
    return {
      end: () => {
        // By then the coordinator may be closed, which has ended the turn.
        if (this.#abandonedWrites) this.#abandonedWrites.then(() => turn.end()).catch(() => {});
        else turn.end();
      },
    };
  }

  #appending(sink: AppendingLogSink): AppendingLogSink {
    const calls = this.#calls;
    return {
      kind: sink.kind,
      list: () => calls.run(READ, () => sink.list()),
      create: (base, log) => this.#write(() => sink.create(base, log), 0),
      write: (segment, offset, bytes) =>
        this.#write(() => sink.write(segment, offset, bytes), bytes.length),
      sync: (segment) => calls.run(SYNC, () => sink.sync(segment)),
      read: (segment, offset, length) => calls.run(READ, () => sink.read(segment, offset, length)),
      ...(sink.readOn && { readOn: sink.readOn.bind(sink) }),
      retire: (base) => calls.run(RETIRE, () => sink.retire(base)),
      close: () => calls.run(CLOSE, () => sink.close()),
    };
  }

  /** The log finds its own batch in a segment that a repeated `create` says exists. */
  #numbered(sink: NumberedLogSink): NumberedLogSink {
    const calls = this.#calls;
    return {
      kind: sink.kind,
      list: () => calls.run(READ, () => sink.list()),
      create: (base, bytes) =>
        calls.run(WRITE, () => sink.create(base, bytes), { bytes: bytes.length }),
      read: (base) => calls.run(READ, () => sink.read(base)),
      floor: () => calls.run(READ, () => sink.floor()),
      retire: (base) => calls.run(RETIRE, () => sink.retire(base)),
      close: () => calls.run(CLOSE, () => sink.close()),
    };
  }

  #write<T>(call: () => Promise<T>, bytes: number): Promise<T> {
    const stalled: Promise<unknown>[] = [];
    const onStall = (write: Promise<unknown>): void => void stalled.push(write);
    return this.#calls.run(WRITE, call, { bytes, onStall }).catch((cause) => {
      if (stalled.length === 0) throw cause;
      const all = Promise.allSettled([this.#abandonedWrites, ...stalled]).then(() => {
        if (this.#abandonedWrites === all) this.#abandonedWrites = undefined;
      });
      this.#abandonedWrites = all;
      // An empty segment commits nothing.
      if (bytes === 0) throw cause;
      const message = `The commit may or may not happen. ${messageOf(cause)}`;
      const hint = "Close the store and open it again. Then read what it wrote, to find out.";
      throw new StillOpenError("COMMIT_UNKNOWN", message, { cause, hint });
    });
  }
}
