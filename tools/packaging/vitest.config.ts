import { defineConfig } from "vitest/config";

// Apart from the other tests, because these need the npm registry.
export default defineConfig({
  test: {
    include: ["checks/*.check.ts"],
    globalSetup: "checks/pack.js",
    testTimeout: 600_000,
    hookTimeout: 600_000,
    maxWorkers: 2,
    env: { AWS_EC2_METADATA_DISABLED: "true" },
  },
});
