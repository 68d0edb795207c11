import { type Event, kernel } from "../kernel.js";

/** Virtual time starts here. */
export const EPOCH_MS = Date.UTC(2030, 0, 1);
/** Virtual time has to move, or a loop of immediates would starve everybody else. */
export const IMMEDIATE_MS = 0.02;

class Timer {
  readonly #process = kernel.current;
  #event: Event | undefined;

  constructor(
    readonly run: () => void,
    readonly ms: number,
    readonly repeats = false,
  ) {
    this.refresh();
  }

  refresh(): this {
    this.close();
    this.#event = kernel.after(this.ms, this.#process, () => {
      if (this.repeats) this.refresh();
      this.run();
    });
    return this;
  }

  close(): void {
    if (this.#event) this.#event.run = undefined;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }
}

/** As Node has it. */
export const delayOf = (ms = 1): number => (ms >= 1 && ms < 2 ** 31 ? ms : 1);

/** From now on, time and chance in this whole Node process are the kernel's. */
export function replaceGlobals(): void {
  const clear = (timer: Timer | undefined): void => timer?.close();
  Object.assign(globalThis, {
    setTimeout: (run: () => void, ms?: number) => new Timer(run, delayOf(ms)),
    setInterval: (run: () => void, ms?: number) => new Timer(run, delayOf(ms), true),
    setImmediate: (run: () => void) => new Timer(run, IMMEDIATE_MS),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate: clear,
  });
  Date.now = () => Math.floor(EPOCH_MS + kernel.now + kernel.current.skewMs);
  globalThis.Date = new Proxy(Date, {
    construct: (real, given) => Reflect.construct(real, given.length > 0 ? given : [Date.now()]),
  });
  performance.now = () => kernel.now;
  Math.random = () => kernel.random.next();
  Object.defineProperty(process, "pid", { get: () => kernel.current.pid });
}
