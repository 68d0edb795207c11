import { setTimeout } from "node:timers/promises";
import { type Coordinator, type Lease, StillOpenError } from "@stillopen/core";
import { coordinatorSuite, memoryCoordinator } from "@stillopen/driver-kit";
import { type Change, prove } from "./prove.js";

const noTurns = { takeTurn: async () => ({ end() {} }) };
const noLease: Lease = { async announce() {}, async release() {} };

const leases =
  (edit: Partial<Lease>): Change<Coordinator> =>
  (good) => ({
    acquire: (name, info) =>
      good.acquire(name, info).then((lease) => lease && { ...lease, ...edit }),
  });

prove<Coordinator>(
  coordinatorSuite,
  memoryCoordinator,
  [
    ["lets turns overlap", "never overlap", () => noTurns],
    [
      "does not let timers run while it waits",
      "without blocking",
      (good) => ({ takeTurn: () => good.takeTurn(0) }),
    ],
    [
      "takes the turn after a timeout",
      "times out",
      (good) => ({
        takeTurn: (timeoutMs) => good.takeTurn(timeoutMs).catch(noTurns.takeTurn),
      }),
    ],
    [
      "times out with another code",
      "times out",
      (good) => ({
        takeTurn: (timeoutMs) =>
          good
            .takeTurn(timeoutMs)
            .catch(() => Promise.reject(new StillOpenError("UNAVAILABLE", "Busy."))),
      }),
    ],
    [
      "never withdraws a wait",
      "times out",
      (good) => ({
        takeTurn: (timeoutMs) =>
          Promise.race([
            good.takeTurn(5000),
            setTimeout(Math.min(timeoutMs, 50)).then(() =>
              Promise.reject(new StillOpenError("LOCKED", "Held.")),
            ),
          ]),
      }),
    ],
    ["never sees a turn", "lastTurn", () => ({ lastTurn: () => 1 })],
    ["has no hint at once", "peekNow", () => ({ peekNow: () => undefined })],
    [
      "cuts long infos",
      "holders shows",
      (good) => ({ acquire: (name, info) => good.acquire(name, info.slice(0, 1000)) }),
    ],
    [
      "shows only doubtful holders when asked for them",
      "doubtful holders",
      (good) => ({ holders: async (options) => (options?.doubtful ? [] : good.holders()) }),
    ],
    [
      "has leases that do not exclude",
      "a held lease",
      (good) => ({
        acquire: async (name, info) => (await good.acquire(name, info)) ?? noLease,
      }),
    ],
    [
      "checks, then acquires",
      "racing",
      (good) => ({
        acquire: async (name, info) =>
          (await good.holders()).length ? undefined : ((await good.acquire(name, info)) ?? noLease),
      }),
    ],
    ["ignores announce", "announce", leases({ announce: noLease.announce })],
    ["ignores release", "a released lease", leases({ release: noLease.release })],
    ["keeps leases after close", "close releases", () => ({ async close() {} })],
    [
      "never brings a lease back",
      "whileWorking",
      (good) => ({
        acquire: async (name, info, options) =>
          options?.whileWorking ? noLease : good.acquire(name, info),
      }),
    ],
    [
      "mixes topics up",
      "no hint until",
      (good) => ({ post: (topic, hint) => good.post(topic.slice(0, 1), hint) }),
    ],
    [
      "writes a hint over a longer one",
      "a whole hint",
      (good) => ({
        post: async (topic, hint) =>
          good.post(topic, hint + ((await good.peek(topic)) ?? "").slice(hint.length)),
      }),
    ],
    [
      "keeps the first durable hint",
      "opened later",
      (good) => ({
        async post(topic, hint, options) {
          if (options?.durable && !(await good.peek(topic))) await good.post(topic, hint);
        },
      }),
    ],
    ["forgets hints on close", "outlives", (good) => ({ close: () => good.post("a", "") })],
    [
      "cannot stop a watch",
      "was stopped",
      (good) => ({
        watch(topic, wake) {
          good.watch(topic, wake);
          return () => {};
        },
      }),
    ],
    [
      "polls on a timer that holds the process",
      "alive",
      () => ({
        watch(_, wake) {
          const timer = setInterval(wake, 1000);
          return () => clearInterval(timer);
        },
      }),
    ],
  ],
  {
    "has no exclusive turns, and says so": () => ({ ...noTurns, exclusiveTurns: false }),
    "drops every hint that is not durable, and never wakes": (good) => ({
      post: async (topic, hint, options) => (options?.durable ? good.post(topic, hint) : undefined),
      watch: () => () => {},
    }),
    "holds a whileWorking lease only from its next turn": (good) => {
      const lapsed: [string, string][] = [];
      return {
        async acquire(name, info, options) {
          if (!options?.whileWorking) return good.acquire(name, info);
          lapsed.push([name, info]);
          return noLease;
        },
        async takeTurn(timeoutMs) {
          for (const lease of lapsed.splice(0)) await good.acquire(...lease);
          return good.takeTurn(timeoutMs);
        },
      };
    },
  },
);
