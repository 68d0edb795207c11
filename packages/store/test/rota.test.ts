import { expect, onTestFinished, test, vi } from "vitest";
import { Rota } from "../modules/log/rota.js";

test("busy updaters in a bucket get equal shares of the log, however quick each is", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const updaters = [10, 11, 15].map((writeMs) => ({ writeMs, rota: new Rota(), wins: 0 }));
  for (const { rota, writeMs } of updaters) {
    rota.lostRace();
    rota.wroteIn(writeMs);
    for (const index of updaters.keys()) rota.sawBatchOf(`u${index}`);
  }
  for (let batch = 0; batch < 60; batch++) {
    const arrivals = updaters.map(
      ({ rota, writeMs }, index) => Math.max(rota.patienceMs(`u${index}`), 0) + writeMs,
    );
    const winner = arrivals.indexOf(Math.min(...arrivals));
    vi.advanceTimersByTime(arrivals[winner]);
    updaters[winner].wins++;
    for (const { rota } of updaters) rota.sawBatchOf(`u${winner}`);
  }
  expect(updaters.map(({ wins }) => wins)).toEqual([20, 20, 20]);
});
