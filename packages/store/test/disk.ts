import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { StillOpenError } from "@stillopen/core";
import { local } from "@stillopen/driver-local";

export const ioError = (code = "STORAGE_FAILED") => new StillOpenError(code, "The disk failed.");

/** The same object, where each `hooks[method](proceed, ...args)` stands in front of its method. */
function hooked(target, hooks) {
  return new Proxy(target, {
    get(_, name) {
      if (typeof target[name] !== "function") return target[name];
      return (...args) => {
        const proceed = (...changed) => target[name](...(changed.length ? changed : args));
        const hook = hooks[name === "applyBlock" ? "apply" : name];
        return hook ? hook(proceed, ...args) : proceed();
      };
    },
  });
}

/** A real folder, with a record of which bytes of its logs a power cut would spare. */
export class Disk {
  readonly path: string;
  off = false;
  /** Writes by segment: "dirty", "durable", or "dropped" by a failed sync. */
  #writes = new Map();

  constructor(path) {
    this.path = path;
  }

  /** For one handle. `hooks` wrap the log sink's methods and storage's `apply` in both its forms, and may change. */
  driver(hooks = {}) {
    const [driver, handle] = [local(this.path), {}];
    const powered = (proceed) => (this.off ? Promise.reject(ioError()) : proceed());
    const recording = {
      create: powered,
      retire: powered,
      apply: powered,
      write: async (proceed, { name }, offset, bytes) => {
        const written = powered(proceed);
        if (!this.off) this.#of(name).push({ handle, offset, bytes, state: "dirty" });
        await written;
      },
      sync: async (proceed, { name }) => {
        const covered = this.#of(name).filter((write) => write.handle === handle);
        await powered(proceed);
        await powered(() => {});
        for (const write of covered) if (write.state === "dirty") write.state = "durable";
      },
    };
    const wrap = (part) => hooked(hooked(part, recording), hooks);
    return {
      ...driver,
      openLogSink: () => driver.openLogSink().then(wrap),
      openStorage: () => driver.openStorage().then(wrap),
    };
  }

  /** As Linux does it: the pages stay readable and look clean, but will never be written. */
  failSync({ name }) {
    for (const write of this.#of(name)) if (write.state === "dirty") write.state = "dropped";
    return Promise.reject(ioError());
  }

  /** Stops every handle, and leaves on disk what was synced and what `spare` keeps of the rest. */
  async cutPower(handles, spare = (bytes) => bytes.subarray(0, 0)) {
    this.off = true;
    for (const { store } of handles) await store.close().catch(() => {});
    for (const [name, writes] of this.#writes) {
      const file = join(this.path, "log", "segments", name);
      if (!existsSync(file)) continue;
      const image = Buffer.alloc(readFileSync(file).length);
      let size = 0;
      for (const { offset, bytes, state } of writes) {
        const kept = state === "durable" ? bytes : spare(bytes);
        image.set(kept, offset);
        if (kept.length > 0) size = Math.max(size, offset + kept.length);
      }
      writeFileSync(file, image.subarray(0, size));
      this.#writes.set(name, [{ offset: 0, bytes: image.subarray(0, size), state: "durable" }]);
    }
    rmSync(join(this.path, "log", "hints", "tickets"), { force: true });
    this.off = false;
  }

  #of(name) {
    if (!this.#writes.has(name)) this.#writes.set(name, []);
    return this.#writes.get(name);
  }
}
