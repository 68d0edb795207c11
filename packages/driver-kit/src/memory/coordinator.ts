import { setTimeout } from "node:timers/promises";
import { type Coordinator, StillOpenError } from "@stillopen/core";
import type { Place } from "../place.js";

interface Shared {
  turn: { readonly owner: number } | undefined;
  readonly leases: Map<string, { readonly owner: number; info: string }>;
  readonly hints: Map<string, string>;
  readonly watchers: Set<{ readonly owner: number; readonly topic: string; wake(): void }>;
}

/** The reference Coordinator, with exclusive turns. Closing a handle stands for its death. */
export function memoryCoordinator(): Place<Coordinator> {
  const shared: Shared = {
    turn: undefined,
    leases: new Map(),
    hints: new Map(),
    watchers: new Set(),
  };
  let handleCount = 0;
  return { open: () => handleOn(shared, ++handleCount) };
}

function handleOn(shared: Shared, owner: number): Coordinator {
  const { leases, hints, watchers } = shared;
  return {
    exclusiveTurns: true,
    async takeTurn(timeoutMs) {
      const deadlineMs = performance.now() + timeoutMs;
      while (shared.turn) {
        if (performance.now() >= deadlineMs) {
          throw new StillOpenError("LOCKED", `Handle ${shared.turn.owner} holds the turn.`, {
            hint: "End that turn, or close that handle.",
          });
        }
        await setTimeout(1);
      }
      const turn = { owner };
      shared.turn = turn;
      return {
        end() {
          if (shared.turn === turn) shared.turn = undefined;
        },
      };
    },
    async acquire(name, info) {
      if (leases.has(name)) return undefined;
      const lease = { owner, info };
      leases.set(name, lease);
      return {
        async announce(next) {
          lease.info = next;
        },
        async release() {
          if (leases.get(name) === lease) leases.delete(name);
        },
      };
    },
    holders: async () => [...leases].map(([name, { info }]) => ({ name, info })),
    async post(topic, hint) {
      hints.set(topic, hint);
      for (const watcher of watchers) if (watcher.topic === topic) watcher.wake();
    },
    peek: async (topic) => hints.get(topic),
    watch(topic, wake) {
      const watcher = { owner, topic, wake };
      watchers.add(watcher);
      return () => void watchers.delete(watcher);
    },
    async close() {
      if (shared.turn?.owner === owner) shared.turn = undefined;
      for (const [name, lease] of leases) if (lease.owner === owner) leases.delete(name);
      for (const watcher of watchers) if (watcher.owner === owner) watchers.delete(watcher);
    },
  };
}
