import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const inEndToEnd = (pattern: string): string => `tools/end-to-end/test/${pattern}.test.ts`;

/** What is slow by nature. Each feature that these exercise has tests in the main project too. */
const SLOW = [
  // The benchmark's own test, and long seeded runs.
  "tools/bench/test/*.test.ts",
  "tools/simulation/test/{seeds,bugs}.test.ts",
  "packages/sqlite/test/{seeded,rows/properties}.test.ts",
  "packages/objects/test/storage.test.ts",
  inEndToEnd("bad-bytes/{sqlite,repository,store,sources,state}"),
  inEndToEnd("{methods/mixes,cloud/mixes,backup/every-position,unattended/prune-races}"),
  // A whole conformance suite for each engine and each server. The main project tests the suites themselves.
  "drivers/{s3,azure}/test/conformance.test.ts",
  inEndToEnd("{sources,folder}/conformance"),
  // The manual and the demo from top to bottom, at a process for each line.
  "apps/cli/test/{runbook,break-in,guides,failover}.test.ts",
  "apps/demo/test/{buckets,endings}.test.ts",
  inEndToEnd("{examples/*,sources/guide,cloud/driver-guide}"),
  // Soaks, and kills at every step or at random.
  "apps/cli/test/fleet-soak.test.ts",
  "packages/sqlite/test/writers.test.ts",
  inEndToEnd("{unattended/soak,cloud/transfers,store/isolation,backup/surviving-logs,*/kills}"),
  // Large data, and volumes that have to be filled.
  "apps/cli/test/large-input.test.ts",
  "packages/sqlite/test/{large,long,room}.test.ts",
  "packages/store/test/large-undo.test.ts",
  inEndToEnd("{backup/memory,store/retirement,standby/sqlite,unattended/shipping}"),
  // Real servers, which take seconds to start, and whose outages are retried in real time.
  "apps/cli/test/drivers.test.ts",
  inEndToEnd("{backup/servers,unattended/servers,cloud/expired-token,methods/minio}"),
];

const SHARED = {
  // Tests start real processes and servers; these limits only end a hang.
  testTimeout: process.env.STILLOPEN_LONG ? 900_000 : 240_000,
  hookTimeout: 120_000,
  // Built packages load as Node would load them, once each, and not through Vite.
  server: { deps: { external: [/\/(dist|modules)\//] } },
};

const ALL = ["{packages,drivers,apps,tools}/*/test/**/*.test.ts"];

export default defineConfig({
  test: {
    globalSetup: "tools/end-to-end/harness/global-setup.js",
    // One more than the cores, since some test is usually waiting for a timer or the disk.
    maxWorkers: availableParallelism() + 1,
    projects: [
      { test: { ...SHARED, name: "main", include: ALL, exclude: SLOW } },
      { test: { ...SHARED, name: "slow", include: SLOW } },
    ],
  },
});
