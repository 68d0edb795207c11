import assert from "node:assert/strict";
import type { ObjectStore } from "@stillopen/core";
import { seededBytes } from "../../seeded.js";
import { expectBytes } from "../expect.js";
import { onlyWinner, RACE_ROUNDS, together } from "../race.js";
import type { Checks } from "../suite.js";
import { openClient } from "./client.js";

/** A store rests on these. A repository does not: it never needs a race to be decided. */
export const conditions: Checks<ObjectStore> = {
  async "create leaves a taken name as it is"(scope) {
    const [first, second] = [await openClient(scope), await openClient(scope)];
    const bytes = seededBytes(1, 100);
    await first.add("taken", bytes);
    for (const client of [first, second]) {
      for (const other of [bytes, seededBytes(2, 200)]) {
        assert.ok(
          (await client.create("taken", other)) !== "created",
          'A taken name was "created".',
        );
      }
      expectBytes(await client.read("taken"), bytes, "The first object");
    }
  },

  async "exactly one of several racing creates wins"(scope) {
    const [first, second] = [await openClient(scope), await openClient(scope)];
    for (let round = 0; round < RACE_ROUNDS; round++) {
      const name = `race/${round}`;
      const bodies = Array.from({ length: 8 }, (_, index) => Buffer.alloc(20_000, index));
      const outcomes = await together(
        bodies.map((bytes, index) => (index % 2 ? first : second).create(name, bytes)),
      );
      const stored = await first.read(name);
      // A racer whose reply was lost has won if the stored bytes are its own.
      const winner = onlyWinner(
        outcomes.map(
          (outcome, index) =>
            outcome === "created" || (outcome === "doubtful" && stored?.[0] === index),
        ),
      );
      expectBytes(stored, Buffer.alloc(20_000, winner), "The winner's object");
    }
  },
};
