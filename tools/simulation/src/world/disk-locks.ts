import { type Coordinator, type Lease, StillOpenError, type Turn } from "@stillopen/core";
import { kernel, type Process } from "../kernel.js";
import { diskFull, type Volume } from "./volume.js";

interface Handle {
  readonly process: Process;
}

/** Turns and leases that end with their process, and hints in small files. */
export class DiskLocks {
  readonly #disk: Volume;
  #turn: { readonly handle: Handle } | undefined;
  /** Undefined during a turn, and after one whose holder died. */
  #lastTurn: number | undefined;
  #turnsEnded = 0;
  #waiters: (() => void)[] = [];
  readonly #leases = new Map<string, { readonly handle: Handle; info: string }>();
  /** What a power cut may leave of each: the last durable post, or any later one. */
  readonly #hints = new Map<string, (string | undefined)[]>();
  readonly #watchers = new Set<{ handle: Handle; topic: string; wake(): void }>();

  constructor(disk: Volume) {
    this.#disk = disk;
  }

  open(): Coordinator {
    const [disk, handle] = [this.#disk, { process: kernel.current }];
    handle.process.onEnd.push(() => this.#close(handle));
    return {
      exclusiveTurns: true,
      takeTurn: (timeoutMs) => this.#takeTurn(handle, timeoutMs),
      acquire: (name, info) =>
        disk.quick({ verb: "acquire", name, effect: () => this.#acquire(handle, name, info) }),
      holders: () => {
        const effect = () => [...this.#leases].map(([name, { info }]) => ({ name, info }));
        return disk.quick({ verb: "list", name: "leases", effect });
      },
      post: (topic, hint, options) => this.#post(topic, hint, options?.durable ?? false),
      peek: (name) =>
        disk.quick({ verb: "peek", name, effect: () => this.#hints.get(name)?.at(-1) }),
      ...(kernel.random.chance(0.8) && { peekNow: (name) => this.#hints.get(name)?.at(-1) }),
      ...(kernel.random.chance(0.8) && { lastTurn: () => this.#lastTurn }),
      watch: (topic, wake) => {
        const watcher = { handle, topic, wake };
        this.#watchers.add(watcher);
        return () => void this.#watchers.delete(watcher);
      },
      close: async () => this.#close(handle),
    };
  }

  cutPower(): void {
    for (const [topic, hints] of this.#hints) this.#hints.set(topic, [kernel.random.pick(hints)]);
  }

  async #takeTurn(handle: Handle, timeoutMs: number): Promise<Turn> {
    const [turn, deadline] = [{ handle }, kernel.now + timeoutMs];
    const effect = (): boolean => {
      this.#turn ??= turn;
      this.#lastTurn = undefined;
      return this.#turn === turn;
    };
    while (!(await this.#disk.quick({ verb: "take", name: "turn", effect }))) {
      if (kernel.now >= deadline) throw new StillOpenError("LOCKED", "The turn is taken.");
      if (!this.#turn) continue;
      await new Promise<void>((resolve) => {
        kernel.after(deadline - kernel.now + 1, handle.process, resolve);
        this.#waiters.push(() => kernel.after(kernel.random.next(), handle.process, resolve));
      });
    }
    return {
      end: () => {
        if (this.#turn !== turn) return;
        this.#lastTurn = ++this.#turnsEnded;
        this.#endTurn();
      },
    };
  }

  #endTurn(): void {
    this.#turn = undefined;
    for (const wake of this.#waiters.splice(0)) wake();
  }

  #acquire(handle: Handle, name: string, info: string): Lease | undefined {
    if (this.#leases.has(name)) return undefined;
    const lease = { handle, info };
    this.#leases.set(name, lease);
    const announce = (next: string): void => {
      lease.info = next;
    };
    const release = (): void =>
      void (this.#leases.get(name) === lease && this.#leases.delete(name));
    return {
      announce: (next) =>
        this.#disk.quick({ verb: "announce", name, effect: () => announce(next) }),
      release: () => this.#disk.quick({ verb: "release", name, effect: release }),
    };
  }

  async #post(topic: string, hint: string, durable: boolean): Promise<void> {
    const hints = this.#hints.get(topic) ?? [undefined];
    this.#hints.set(topic, hints);
    const effect = (): void => {
      // Only the first post needs room.
      if (hints.at(-1) === undefined && this.#disk.isFull()) throw diskFull();
      hints.push(hint);
      for (const { handle, wake, ...watcher } of this.#watchers) {
        if (watcher.topic === topic && kernel.random.chance(0.97))
          kernel.after(kernel.random.next(), handle.process, wake);
      }
    };
    await this.#disk.quick({ verb: "post", name: `${topic} ${hint}`, writes: true, effect });
    if (durable)
      await this.#disk.slow({
        verb: "sync",
        name: topic,
        effect: () => void hints.splice(0, hints.length - 1),
      });
  }

  #close(handle: Handle): void {
    if (this.#turn?.handle === handle) this.#endTurn();
    for (const [name, lease] of this.#leases)
      if (lease.handle === handle) this.#leases.delete(name);
    for (const watcher of this.#watchers)
      if (watcher.handle === handle) this.#watchers.delete(watcher);
  }
}
