import { backup, fold, openRepository, recover, restore, verify } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { seededRandom } from "../../../../packages/driver-kit/src/seeded.ts";
import { Bank } from "../../harness/bank.js";
import { openSpec } from "../../harness/locations.js";
import { closing, scratch } from "../../harness/scratch.js";
import { startHalted } from "./jobs.js";
import { TOOLS } from "./tools.js";
import { entriesOf, PLAIN, readAt } from "./world.js";

const SEEDS = Number(process.env.MIX_SEEDS ?? 1);

test.each([...Array(SEEDS).keys()])(
  "every method in a random order, while updaters commit and processes are killed, seed %i",
  async (seed) => {
    const random = seededRandom(`kills ${seed}`);
    const pick = (items) => items[Math.floor(random() * items.length)];
    const path = scratch();
    const spec = { data: path("bank") };
    const bank = await Bank.create(spec, path("diaries"), { accounts: 50 });
    const startTeller = () => bank.startTeller({ pauseMs: 20 });
    const tellers = await Promise.all([startTeller(), startTeller()]);
    const store = closing(await openSpec(spec));
    const repository = await openRepository(local(path("repository")), PLAIN);
    const job = { store: spec.data, repository: path("repository") };

    // Beside the bank: one record that is loaded, spoiled and mended, and what it was when.
    const side = [];
    async function load() {
      const value = `load ${side.length}`;
      side.push({ ...(await store.loadUnlogged("side", entriesOf({ key: value }))), value });
    }
    await load();
    const first = await backup(store, repository);
    /** Ways to make a store at a location. Each gives its position. */
    const checks = [];
    const restoring = (options) => (to) => restore(repository, to, options);
    const backUp = async (options) => {
      // Another handle's write-back moves storage on under the copy.
      const onProgress = async ({ step }) => {
        if (step !== "control-record") return;
        await bank.progress(3);
        await (await openSpec(spec)).close();
      };
      const { id } = await backup(store, repository, { ...options, onProgress });
      checks.push(restoring({ backup: id }));
    };
    const killAt = async (input) => (await startHalted({ ...job, ...input })).kill();

    const steps = [
      () => backUp({ mode: "snapshot" }),
      () => backUp({ mode: "snapshot", incremental: true }),
      () => backUp({ incremental: true }),
      () => backUp({ incremental: true }).then(() => fold(repository)),
      () => load().then(() => backUp({ incremental: true })),
      () => backup(store, repository, { dataSets: ["journal"] }),
      ...[0, 1].map((index) => async () => {
        await tellers[index].kill();
        tellers[index] = await startTeller();
      }),
      ...["fuzzy", "snapshot"].map((mode) => () => {
        const halts = [pick(["control-record", "copy", "archive", "check"])];
        return killAt({ job: "backup", options: { mode, incremental: random() < 0.5 }, halts });
      }),
      () => killAt({ job: "hold" }),
      () => killAt({ job: "load", halts: ["load"] }),
      async () => {
        const { value } = side.at(-1);
        const mistake = await (await store.dataSet("side")).put("key", "spoiled");
        await store.mark("spoiled");
        await bank.progress(3);
        side.push(
          { ...mistake, value: "spoiled" },
          { ...(await store.undo(mistake.position)), value },
        );
        checks.push(restoring({ mark: "spoiled" }));
      },
      async () => {
        await store.hold(() => TOOLS.cp(spec.data, path("copy")));
        checks.push(async (to) => {
          await TOOLS.cp(path("copy"), to.location);
          return recover(to, { repository });
        });
      },
    ];
    while (steps.length > 0) {
      await bank.progress(2);
      await steps.splice(Math.floor(random() * steps.length), 1)[0]();
    }
    await Promise.all(tellers.map((teller) => teller.kill()));
    const last = await backup(store, repository, { incremental: true });
    expect(last.fullBecause).toBeUndefined();
    await verify(repository);

    const anywhere = () => first.position + Math.floor(random() * (last.position - first.position));
    checks.push(
      restoring({}),
      restoring({ position: anywhere() }),
      restoring({ position: anywhere() }),
    );
    for (const [index, check] of checks.entries()) {
      const data = path(`checked-${index}`);
      const { position } = await check(local(data));
      await bank.expectAt({ data }, position);
      const found = await readAt(local(data));
      expect(Object.keys(found)).toEqual(["accounts", "journal", "side"]);
      expect(found.side.key).toBe(side.findLast((each) => each.position <= position).value);
    }
  },
);
