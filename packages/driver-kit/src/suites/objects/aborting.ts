import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import type { ObjectStore } from "@stillopen/core";
import { collect } from "../../collect.js";
import { seededBytes } from "../../seeded.js";
import { expectBytes } from "../expect.js";
import type { Checks } from "../suite.js";
import { openClient } from "./client.js";

const BYTE = Buffer.from("x");

/** An abort is the one failure that a suite can cause in any driver. */
export const aborting: Checks<ObjectStore> = {
  async "a request that was stopped is an error, never absence or success"(scope) {
    const client = await openClient(scope);
    await client.add("present", BYTE);
    const { raw } = client;
    const options = { signal: AbortSignal.abort() };
    const requests = {
      create: () => raw.create("new", BYTE, options),
      read: () => raw.read("present", options),
      stat: () => raw.stat("present", options),
      list: () => collect(raw.list("", options)),
      delete: () => raw.delete(["present"], options),
    };
    for (const [method, request] of Object.entries(requests)) {
      await assert.rejects(
        async () => request(),
        `${method} must throw if its signal has aborted.`,
      );
    }
    assert.deepEqual(await client.list(""), ["present 1"]);
  },

  async "a create that is aborted part-way leaves the whole object or none"(scope) {
    const client = await openClient(scope);
    const bytes = seededBytes(1, 2 ** 20);
    for (const afterMs of [0, 3, 20]) {
      const name = `aborted-${afterMs}`;
      const caller = new AbortController();
      const [outcome] = await Promise.allSettled([
        client.raw.create(name, bytes, {
          signal: caller.signal,
          onProgress() {},
          uncontested: true,
        }),
        setTimeout(afterMs).then(() => caller.abort()),
      ]);
      const stored = await client.read(name);
      if (stored || outcome.status === "fulfilled") expectBytes(stored, bytes, "The object");
    }
    for (const entry of await client.list("")) assert.match(entry, /^aborted-\d+ 1048576$/);
  },
};
