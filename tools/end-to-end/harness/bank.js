import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { startChild } from "./child.js";
import { openSpec } from "./locations.js";

const OPENING_BALANCE = 1000;

/**
 * Transfers between accounts by real processes, with a record of them that owes nothing to the
 * store: each teller's own diary of what it tried, and what it was told had committed.
 */
export class Bank {
  #tellers = 0;

  /** `diaries` is a folder for that record. `padding` makes each account that much larger. */
  static async create(spec, diaries, { accounts = 200, padding = 0 } = {}) {
    mkdirSync(diaries, { recursive: true });
    const bank = Object.assign(new Bank(), { spec, diaries, accounts, padding });
    const store = await openSpec(spec);
    const set = await store.dataSet("accounts");
    await store.dataSet("journal");
    for (let start = 0; start < accounts; start += 2000) {
      await store.transaction((tx) => {
        for (let key = start; key < Math.min(start + 2000, accounts); key++) {
          tx.put(set, key, bank.#account(key, OPENING_BALANCE));
        }
      });
    }
    await store.close();
    return bank;
  }

  /** A child (see `startChild`) with `stop()`, which ends it in good order. */
  async startTeller({ spec = this.spec, env, inFlight = 2, pauseMs = 2, clockSkewMs = 0 } = {}) {
    const name = `t${++this.#tellers}`;
    const input = { spec, name, diary: join(this.diaries, name), accounts: this.accounts };
    const script = new URL("./teller.js", import.meta.url);
    const child = startChild(script, { ...input, inFlight, pauseMs, clockSkewMs }, env);
    await child.message();
    const stop = async () => {
      child.send("stop");
      expect(await child.exited).toBe(0);
    };
    return { ...child, name, stop };
  }

  startTellers(count, options) {
    return Promise.all(Array.from({ length: count }, () => this.startTeller(options)));
  }

  /** Every transfer that was tried: `{ id, transfer }`, with `position` and `time`, or `failed`. */
  attempts() {
    const attempts = new Map();
    for (const name of readdirSync(this.diaries)) {
      for (const line of readFileSync(join(this.diaries, name), "utf8").split("\n").slice(0, -1)) {
        const entry = JSON.parse(line);
        attempts.set(entry.id, { ...attempts.get(entry.id), ...entry });
      }
    }
    return [...attempts.values()];
  }

  /** In order of position. */
  acknowledged() {
    return this.attempts()
      .filter(({ position }) => position !== undefined)
      .sort((a, b) => a.position - b.position);
  }

  /** Waits for that many more acknowledgements. */
  async progress(count) {
    const goal = this.acknowledged().length + count;
    const reached = () => expect(this.acknowledged().length).toBeGreaterThanOrEqual(goal);
    await vi.waitFor(reached, { timeout: 90_000, interval: 50 });
  }

  /**
   * Asserts that a store holds exactly the transfers up to a position: by default, all that were
   * acknowledged. One whose teller never learned the outcome may be there or not, but not in part.
   */
  async expectAt(spec, position = Number.POSITIVE_INFINITY) {
    const store = await openSpec({ ...spec, readOnly: true });
    const [journal, accounts] = [new Map(), []];
    try {
      for await (const { key, value } of (await store.dataSet("journal")).scan())
        journal.set(key, value);
      for await (const record of (await store.dataSet("accounts")).scan()) accounts.push(record);
    } finally {
      await store.close();
    }

    const balances = Array(this.accounts).fill(OPENING_BALANCE);
    const positions = new Set();
    const wrong = [];
    for (const attempt of this.attempts()) {
      const { id, transfer, failed } = attempt;
      const stored = journal.get(id);
      journal.delete(id);
      if (attempt.position !== undefined) {
        if (positions.has(attempt.position)) wrong.push(`two commits at ${attempt.position}`);
        positions.add(attempt.position);
        if (Boolean(stored) !== attempt.position <= position) wrong.push(attempt);
      } else if (stored && failed && failed !== "COMMIT_UNKNOWN") {
        wrong.push(attempt);
      }
      if (!stored) continue;
      if (JSON.stringify(stored) !== JSON.stringify(transfer)) wrong.push(attempt);
      balances[transfer.from] -= transfer.amount;
      balances[transfer.to] += transfer.amount;
    }
    expect([...wrong, ...journal.keys()]).toEqual([]);
    expect(accounts).toEqual(
      balances.map((balance, key) => ({ key, value: this.#account(key, balance) })),
    );
  }

  #account(key, balance) {
    return { balance, holder: `holder ${key} `.padEnd(this.padding, `${key * 2654435761} `) };
  }
}
