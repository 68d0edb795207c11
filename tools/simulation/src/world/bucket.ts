import { type Driver, StillOpenError } from "@stillopen/core";
import { kernel } from "../kernel.js";
import { type Call, never, type Outcome, perform, unwrap } from "./call.js";
import type { Nemesis } from "./nemesis.js";
import { type Device, objectsOn, type Watcher } from "./objects.js";

const unavailable = (why: string): Outcome<never> => ({
  error: new StillOpenError("UNAVAILABLE", why),
});

/** An object store across a network. What has been sent arrives even if its sender has died. */
export class Bucket implements Device {
  readonly driver: Driver;
  readonly #nemesis: Nemesis;
  readonly #latencyMs = kernel.random.spread(1, 40);
  #downUntil = 0;

  constructor(name: string, nemesis: Nemesis, watcher: Watcher) {
    this.#nemesis = nemesis;
    this.driver = { location: `bucket://${name}`, remote: true, objects: objectsOn(this, watcher) };
  }

  call<T>(call: Call<T>): Promise<T> {
    return this.#request(call);
  }

  /** Both looks are the server's, so no pause of the client comes between them. */
  lookTwice<A, B>(name: string, first: () => A, second: (seen: A) => B): Promise<B> {
    let seen: A;
    return this.#request({ verb: "list", name, effect: () => second(seen) }, () => {
      seen = first();
    });
  }

  #request<T>(call: Call<T>, begin?: () => void): Promise<T> {
    const { current: process, random } = kernel;
    const [nemesis, writes] = [this.#nemesis, call.writes ?? false];
    nemesis.visit(process, writes);
    if (!process.alive) return never();
    if (nemesis.strikes("outage", process)) this.#downUntil = kernel.now + nemesis.durationMs() / 4;

    return new Promise<Outcome<T>>((resolve) => {
      const reply = (outcome: Outcome<T>): void =>
        void kernel.after(this.#legMs(), process, () => resolve(outcome));
      // The caller hears of a broken connection, or of nothing until its own deadline.
      const lose = (): void => (random.chance(0.7) ? reply(unavailable("reset")) : undefined);
      if (kernel.now < this.#downUntil || nemesis.strikes("refused request", process))
        return reply(unavailable("503"));
      const late = writes && nemesis.strikes("late write", process);
      if (late) lose();
      // A process that was paused just now sends this when it wakes.
      const sentInMs = Math.max(process.pausedUntil - kernel.now, 0);
      const arrivesInMs = sentInMs + (late ? nemesis.durationMs() : this.#legMs());
      if (begin) kernel.after(arrivesInMs - random.next() * 0.4, undefined, begin);
      kernel.after(arrivesInMs, undefined, () => {
        const outcome = perform(process, this.driver.location, call);
        nemesis.visit(process, writes);
        if (late) return;
        if (nemesis.strikes("lost reply", process, writes ? 1 : 0.05)) lose();
        else reply(outcome);
      });
    }).then(unwrap);
  }

  #legMs(): number {
    const { random } = kernel;
    return this.#latencyMs * (0.5 + random.next() * (random.chance(0.03) ? 20 : 1));
  }
}
