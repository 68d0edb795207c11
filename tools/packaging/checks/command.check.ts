import { hasMinio, startAzurite, startMinio } from "@stillopen/test-servers";
import { afterAll, test } from "vitest";
import { expectMainJob } from "./main-job.js";
import { npm, Project } from "./project.js";

// An install takes the newest cloud SDKs that fit, and not those of our lockfile.
const servers = await Promise.all([startAzurite(), ...(hasMinio() ? [startMinio()] : [])]);
afterAll(() => Promise.all(servers.map((server) => server.stop())));

// With --engine-strict, an install fails if any dependency disowns this version of Node.
test.each([
  ["npm 10", 20, [...npm(10), "install", "--ignore-scripts", "--engine-strict"]],
  ["pnpm", 20, ["pnpm", "install", "--config.engine-strict=true"]],
  ["npm 12", 22, [...npm(12), "install", "--engine-strict"]],
])("%s on Node %i installs the packed command, and runs no script", (_, node, install) => {
  const project = Project.using("stillopen").onNode(node);
  project.run(install);
  expectMainJob(project, servers);
});
