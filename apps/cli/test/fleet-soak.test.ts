// Tenants come and go under one protect, which is killed and loses its bucket, while a standby follows them all.
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { hasMinio, startMinio, startProxy } from "@stillopen/test-servers";
import { expect, onTestFinished, test } from "vitest";
import { removeBusy } from "../../../tools/end-to-end/harness/scratch.js";
import { scratch } from "./command-line.js";
import { insert, remove, valuesIn, valuesOf } from "./tenants.js";

const LONG = Boolean(process.env.STILLOPEN_LONG);
const SIZE = LONG
  ? {
      tenants: Number(process.env.SOAK_TENANTS ?? 200),
      rounds: 3,
      steps: 100,
      pauseMs: 100,
      every: "2min",
      timeout: 600_000,
    }
  : { tenants: 5, rounds: 3, steps: 10, pauseMs: 50, every: "3s", timeout: 300_000 };
const OUTAGE = { type: "answer", status: 503 };
const until = (check, interval = 200) => expect.poll(check, { timeout: 150_000, interval });

/** A long run tells how far it has come, so that a stall can be told from slow work. */
function say(text) {
  if (LONG) process.stderr.write(`${process.uptime().toFixed(0)} s: ${text}\n`);
}

function randomOf(seed) {
  let state = seed;
  return (count) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % count;
  };
}

/** The app, and its own record of what it has committed. No value is used twice. */
class Tenants {
  live = new Map();
  /** By name: the values of each database that has had it, and was deleted. */
  deleted = new Map();
  #values = 0;

  constructor(folder, random) {
    this.folder = folder;
    this.random = random;
  }

  write(name) {
    const values = Array.from({ length: 1 + this.random(3) }, () => ++this.#values);
    insert(`${this.folder}/${name}`, ...values);
    this.live.set(name, [...(this.live.get(name) ?? []), ...values]);
  }

  delete(name) {
    remove(`${this.folder}/${name}`);
    if (this.random(2)) removeBusy(`${this.folder}/${name}-stillopen`);
    this.deleted.set(name, [...(this.deleted.get(name) ?? []), this.live.get(name)]);
    this.live.delete(name);
  }

  step() {
    const pick = ([...names]) => names[this.random(names.length)];
    const [choice, name] = [this.random(10), pick(this.live.keys())];
    if (choice > 2) return this.write(name);
    this.delete(name);
    // Its place is taken by a new tenant, by an earlier one's name, or by its own name at once.
    this.write([`new-${this.#values}.db`, pick(this.deleted.keys()), name][choice]);
    if (this.live.size < SIZE.tenants) this.write(`more-${this.#values}.db`);
  }
}

test.skipIf(!hasMinio())(
  `${SIZE.tenants} tenants that come and go all restore right after kills and outages, and a standby equals them`,
  async () => {
    const server = await startMinio();
    const proxy = await startProxy(server.endpoint);
    onTestFinished(() => proxy.stop().finally(() => server.stop()));
    const { start, ok, json, path } = scratch({ ...server.env, STILLOPEN_PASSPHRASE: "secret" });
    const [repo, through] = [server.url(), server.envThrough(proxy.endpoint)];
    const random = randomOf(Number(process.env.SOAK_SEED ?? 1));
    const tenants = new Tenants(path("tenants"), random);
    mkdirSync(path("standby"));
    for (let index = 0; index < SIZE.tenants; index++) tenants.write(`tenant-${index}.db`);

    const upkeep = ["incremental", "compact", "prune"].map((job) => `--${job}-every ${SIZE.every}`);
    const protect = () =>
      start(
        `protect sqlite:tenants/*.db ${repo} --keep-last 2 --stop-timeout 10min ${upkeep.join(" ")}`,
        through,
      );
    const follow = () => start(`restore ${repo} standby --all --follow --skip-deleted`, through);
    const kill = async ({ child, done }) => {
      child.kill("SIGKILL");
      expect((await done).code).toBe(null);
    };
    const isReady = ({ seen }) =>
      until(() => seen.stderr.includes('"event":"ready"') || seen.stderr.slice(-2000)).toBe(true);
    let guard = protect();
    await isReady(guard);
    say(`${SIZE.tenants} tenants have their first backups`);
    let standby = follow();

    for (let round = 0; round < SIZE.rounds; round++) {
      const trouble = ["kill", "outage", "kill both in an outage"][round % 3];
      for (let step = 0; step < SIZE.steps; step++) {
        const tenths = (10 * step) / SIZE.steps;
        if (tenths === 3 && trouble.includes("outage")) proxy.setRule(() => OUTAGE);
        if (tenths === 5 && trouble.includes("kill")) await kill(guard);
        if (tenths === 6 && trouble.includes("both")) await kill(standby);
        if (tenths === 7 && trouble.includes("kill")) guard = protect();
        if (tenths === 8 && trouble.includes("both")) standby = follow();
        if (tenths === 9) proxy.reset();
        tenants.step();
        await sleep(SIZE.pauseMs);
      }
      say(`round ${round + 1} of ${SIZE.rounds} is over: ${trouble}`);
    }

    const expected = Object.fromEntries(tenants.live);
    const recorded = async () =>
      (await json(`list ${repo}`)).sources?.flatMap(({ name, deletedAt }) =>
        deletedAt ? [] : [name],
      );
    await isReady(guard);
    say("protect is ready again");
    await until(recorded, 1000).toEqual([...tenants.live.keys()].sort());
    say(`the repository lists the ${tenants.live.size} live tenants, and no other as live`);
    guard.child.kill("SIGTERM");
    const { code, stderr } = await guard.done;
    expect(code, stderr.slice(-2000)).toBe(0);
    expect(valuesIn(path("tenants"))).toEqual(expected);

    say("protect has shipped its tails");
    await Promise.all([ok(`verify ${repo}`), ok(`restore ${repo} all --all`)]);
    const restored = valuesIn(path("all"));
    expect(restored).toMatchObject(expected);
    for (const [name, values] of Object.entries(restored).filter(([name]) => !(name in expected))) {
      const bearer = tenants.deleted.get(name).find(([first]) => first === values[0]);
      // A backup can come between a tenant's table and its first row.
      expect(values, name).toEqual(bearer?.slice(0, values.length) ?? []);
    }
    // A first tenant that was deleted had a backup, since protect was ready before.
    for (const name of tenants.deleted.keys())
      if (name.startsWith("tenant-")) expect(restored).toHaveProperty([name]);

    say(
      `the repository verifies, and ${Object.keys(restored).length} live and deleted tenants restore right`,
    );

    const names = () => readdirSync(path("standby")).filter((name) => name.endsWith(".db"));
    await until(() => names().sort()).toEqual([...tenants.live.keys()].sort());
    for (const [name, values] of tenants.live)
      await until(
        () => existsSync(path("standby", name)) && valuesOf(path("standby", name)),
      ).toEqual(values);
    standby.child.kill("SIGTERM");
    expect((await standby.done).code).toBe(0);
    expect(valuesIn(path("standby"))).toEqual(expected);
    say("the standby equals its source");
  },
  SIZE.timeout,
);
