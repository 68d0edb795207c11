import { rmSync, writeFileSync } from "node:fs";
import { list, prune, restore, status, verify } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { seededRandom } from "../../../../packages/driver-kit/modules/seeded.js";
import { Bank } from "../../harness/bank.js";
import { startChild } from "../../harness/child.js";
import { scratch } from "../../harness/scratch.js";
import { eventually, ifLong, listedPoints, vault } from "./world.js";

const ROUNDS = Number(process.env.SOAK_ROUNDS ?? ifLong(60, 3));
const SCHEDULE = {
  incrementalEvery: 1000,
  fullEvery: 2500,
  compactEvery: 700,
  pruneEvery: 1000,
  drillEvery: 5000,
};
const POLICY = { keepLast: 3, keepHourly: 2 };

test("four updaters and two guards, killed at random, through outages and pruning", async () => {
  const [path, random] = [scratch(), seededRandom(process.env.SOAK_SEED ?? 1)];
  const pick = (count) => Math.floor(random() * count);
  const bank = await Bank.create({ data: path("store") }, path("diaries"), { accounts: 50 });
  const input = {
    store: path("store"),
    repository: path("repository"),
    outage: path("outage"),
    options: { ...SCHEDULE, ...POLICY, shipEvery: 100 },
  };
  const everyGuard = [];
  const startGuard = () =>
    everyGuard.at(
      everyGuard.push(startChild(new URL("./protector.js", import.meta.url), input)) - 1,
    );
  const startTeller = () => bank.startTeller({ inFlight: 1, pauseMs: 40 });
  const told = (type) =>
    everyGuard.flatMap(({ messages }) => messages.filter((each) => each.type === type));
  const more = (type, had = told(type).length) =>
    eventually(() => expect(told(type).length).toBeGreaterThan(had));
  const tellers = await Promise.all([0, 1, 2, 3].map(startTeller));
  const guards = [startGuard(), startGuard()];
  await more("backup", 0);
  const { repository } = await vault(local(path("repository")));

  const leads = ({ messages }) => messages.some(({ leading }) => leading);
  const someoneLeads = () => eventually(() => expect(guards.some(leads)).toBe(true));
  const mishaps = [
    async function killTeller(at = pick(4)) {
      await tellers[at].kill();
      tellers[at] = await startTeller();
    },
    async function killLeader() {
      await someoneLeads();
      const at = guards.findIndex(leads);
      await guards[at].kill();
      guards[at] = startGuard();
    },
    async function outage() {
      await someoneLeads();
      writeFileSync(input.outage, "");
      await more("problem");
      await bank.progress(20);
      rmSync(input.outage);
    },
  ];
  for (let round = 0; round < ROUNDS; round++) {
    await bank.progress(20 + pick(60));
    await mishaps[round < 3 ? round : pick(3)]();
    if (pick(4) === 0) await prune(repository, POLICY);
  }
  for (const type of ["backup", "compact", "prune", "drill"]) await more(type, 0);
  await eventually(async () =>
    expect((await list(repository)).backups.length).toBeLessThan(told("backup").length),
  );
  await Promise.all(tellers.map(({ stop }) => stop()));
  await eventually(async () =>
    expect((await status(local(path("store")), { repository })).problems).toEqual([]),
  );
  for (const guard of guards) {
    await guard.message(({ done }) => done === "ready");
    guard.send("close");
    expect(await guard.exited).toBe(0);
  }

  expect(told("problem").filter(({ code }) => !/UNAVAILABLE|RETIRED/.test(code))).toEqual([]);
  await verify(repository, { drill: true });
  const points = await listedPoints(repository);
  expect(points.at(-1).position).toBeGreaterThanOrEqual(bank.acknowledged().at(-1).position);
  const samples = [
    points[0],
    points.at(-1),
    ...Array.from({ length: ROUNDS }, () => points[pick(points.length)]),
  ];
  for (const [index, point] of samples.entries()) {
    await restore(repository, local(path(`restored-${index}`)), point);
    await bank.expectAt({ data: path(`restored-${index}`) }, point.position);
  }
}, 600_000);
