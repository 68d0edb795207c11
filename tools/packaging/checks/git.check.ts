import { pathToFileURL } from "node:url";
import { test } from "vitest";
import { expectMainJob } from "./main-job.js";
import { NO_BUILDS, npm, Project } from "./project.js";

function urlOfCheckout() {
  const origin = Project.ofCheckout();
  origin.run(["git", "init"]);
  origin.run(["git", "add", "."]);
  origin.run(["git", "-c", "user.name=check", "-c", "user.email=", "commit", "-m", "Check"]);
  const commit = origin.run(["git", "rev-parse", "HEAD"]).trim();
  return `git+${pathToFileURL(origin.path())}#${commit}`;
}

test("npm 12 on Node 24 installs the command from Git, as the docs say", () => {
  const project = new Project().onNode(24);
  project.run([...npm(12), "install", "--allow-git=root", urlOfCheckout()]);
  expectMainJob(project);
});

// These are the steps that pnpm takes for a Git URL. Given one, it would also fetch a second copy of itself.
test("pnpm builds the command from a checkout, and installs it", () => {
  const [origin, project] = [Project.ofCheckout(), new Project()];
  origin.run(["pnpm", "install"]);
  origin.run(["pnpm", "pack", "--out", project.path("stillopen.tgz")]);
  project.write(
    "pnpm-workspace.yaml",
    JSON.stringify({ allowBuilds: NO_BUILDS, preferOffline: true }),
  );
  project.run(["pnpm", "add", "./stillopen.tgz"]);
  expectMainJob(project);
});
