import { backup, openRepository, restore, verify } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { hasMinio, startProxy } from "@stillopen/test-servers";
import { describe, expect, onTestFinished, test } from "vitest";
import { Bank } from "../../harness/bank.js";
import { driverOf, PASSPHRASE } from "../../harness/locations.js";
import { scratch } from "../../harness/scratch.js";
import { useServers } from "./servers.ts";

/** Far beyond a lease's life, and within what the services' signatures allow. */
const SKEW_MS = 5 * 60_000;
const SAFE_FAILURES = ["COMMIT_UNKNOWN", "CONFLICT", "UNAVAILABLE"];

describe.runIf(hasMinio())("four processes that share only", () => {
  const servers = useServers();

  test.each([
    ["s3", "azure"],
    ["azure", "s3"],
  ])(
    "%s survive kills, pauses, wrong clocks and lost replies, under a backup to %s",
    { timeout: 400_000 },
    async (home, away) => {
      const path = scratch();
      const spec = { data: servers[home].url() };
      const bank = await Bank.create(spec, path("diaries"), { accounts: 2000, padding: 600 });

      /** Each teller has a proxy of its own, which loses the reply to every seventh write. */
      async function startTeller(clockSkewMs) {
        const proxy = await startProxy(servers[home].endpoint);
        onTestFinished(proxy.stop);
        let writes = 0;
        let trap = () => {};
        proxy.setRule(async ({ kind, path }) => {
          if (kind !== "write") return;
          if (decodeURIComponent(path).includes("log/batches/")) await trap();
          return ++writes % 7 === 0 ? { type: "lose-reply" } : undefined;
        });
        const teller = await bank.startTeller({
          env: servers[home].envThrough(proxy.endpoint),
          clockSkewMs,
          inFlight: 4,
        });
        /** Does something to the teller while its next batch is on the wire. */
        const inMidCommit = (action) =>
          new Promise((resolve) => {
            trap = async () => {
              trap = () => {};
              resolve(await action());
            };
          });
        return { ...teller, inMidCommit };
      }

      const [victim, sleeper, ahead, behind] = await Promise.all(
        [0, 0, SKEW_MS, -SKEW_MS].map(startTeller),
      );
      const source = await driverOf(spec.data);
      const options = { passphrase: PASSPHRASE };
      const repository = await openRepository(await driverOf(servers[away].url()), options);
      await bank.progress(20);

      let [struck, heir] = [false, undefined];
      const first = await backup(source, repository, {
        ...options,
        async onProgress({ step }) {
          if (step !== "copy" || struck) return;
          struck = true;
          await Promise.all([victim.inMidCommit(victim.kill), sleeper.inMidCommit(sleeper.pause)]);
          heir = await startTeller(0);
          await bank.progress(20);
          // Closing writes back, and would retire the log if this clock were believed.
          await behind.stop();
        },
      });
      expect(first.position).toBeGreaterThan(first.recoveryTime.position);
      await bank.progress(20);

      // Once this backup has the log, the batch that the sleeper was writing is retired.
      const second = await backup(source, repository, options);
      sleeper.resume();
      await sleeper.inMidCommit(() => {});
      await bank.progress(20);
      await Promise.all([sleeper.stop(), ahead.inMidCommit(ahead.kill), heir.kill()]);

      const failures = bank
        .attempts()
        .filter(({ failed }) => failed && !SAFE_FAILURES.includes(failed));
      expect(failures).toEqual([]);
      await verify(repository);
      for (const { position } of [first, second]) {
        await restore(repository, local(path(`at-${position}`)), { position });
        await bank.expectAt({ data: path(`at-${position}`) }, position);
      }
      await restore(repository, local(path("latest")), { ...options, survivingLogs: source });
      await bank.expectAt({ data: path("latest") });
      await bank.expectAt(spec);
    },
  );
});
