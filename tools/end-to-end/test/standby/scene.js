import { openRepository, restore } from "@stillopen/backup";
import { withFaults } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { expect, onTestFinished, vi } from "vitest";
import { PLAIN } from "../backup/scene.js";

export const until = (check) => vi.waitUntil(check, { timeout: 60_000, interval: 10 });

/** A repository as someone has it who may only read. It counts what is asked of it, and can be cut off. */
export async function readOnly(folder) {
  const driver = local(folder);
  const seen = { calls: [], bytes: 0, isDown: false };
  const counting = withFaults(driver, ({ method, name }) => {
    expect(["read", "stat", "list"], `${method} ${name}`).toContain(method);
    seen.calls.push(`${method} ${name}`);
    return seen.isDown ? { kind: "fail" } : undefined;
  });
  const read = counting.objects.read.bind(counting.objects);
  counting.objects.read = async (...given) => {
    const bytes = await read(...given);
    seen.bytes += bytes?.length ?? 0;
    return bytes;
  };
  const repository = await openRepository(counting, { ...PLAIN, retry: { attempts: 1 } });
  return Object.assign(seen, { repository });
}

/** Starts a standby in this process. */
export function standby(repository, target, options = {}) {
  const [stopping, events] = [new AbortController(), []];
  const ended = restore(repository, target, {
    follow: true,
    pollEvery: 20,
    signal: stopping.signal,
    onEvent: (event) => events.push(event),
    ...options,
  });
  let failure;
  ended.catch((error) => (failure = error));
  const stop = () => {
    stopping.abort();
    return ended;
  };
  onTestFinished(() => stop().catch(() => {}));
  const said = (check) =>
    until(() => {
      if (failure) throw failure;
      return events.find(check);
    });
  return {
    events,
    ended,
    stop,
    said,
    /** Waits until it has a position, on this timeline if one is named. */
    at: (wanted, timeline) =>
      said(
        ({ position, fromTimeline }) =>
          position >= wanted && (!timeline || timeline === fromTimeline),
      ),
    problems: () => events.flatMap(({ error }) => error?.message ?? []),
  };
}
