import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{packages,drivers,apps,tools}/*/test/**/*.test.ts"],
    // Tests start real processes and servers; these limits only end a hang.
    testTimeout: process.env.STILLOPEN_LONG ? 900_000 : 240_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    env: { AWS_EC2_METADATA_DISABLED: "true" },
    // Built packages load as Node would load them, once each, and not through Vite.
    server: { deps: { external: [/\/dist\//] } },
  },
});
