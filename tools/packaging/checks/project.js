import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, inject } from "vitest";
import { scratch } from "../../end-to-end/harness/scratch.js";
import { ROOT } from "../published.js";

/** pnpm fails an install until each build script is allowed or refused. None has to run. */
export const NO_BUILDS = {
  lmdb: false,
  "msgpackr-extract": false,
  "@photostructure/sqlite": false,
};

// pnpm's launchers set NODE_PATH, through which `require` would find the workspace's packages.
const { NODE_PATH: _, ...ENV } = process.env;

/** The command that runs a major version of npm. */
export const npm = (major) => [
  "node",
  join(ROOT, `tools/packaging/node_modules/npm${major}/bin/npm-cli.js`),
];

/** An empty project outside the checkout. */
export class Project {
  path = scratch();
  env = {
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_prefer_offline: "true",
    // As on a machine that has no compiler.
    CC: "false",
    CXX: "false",
  };

  constructor(manifest = {}) {
    this.write("package.json", JSON.stringify({ name: "consumer", private: true, ...manifest }));
  }

  /** One that depends on a packed file. Those that it needs in turn are packed files too. */
  static using(name) {
    const packed = Object.entries(inject("packed"));
    const overrides = Object.fromEntries(packed.map(([each, file]) => [each, `file:${file}`]));
    const project = new Project({ dependencies: { [name]: overrides[name] }, overrides });
    // Without hoisting, a package can import only what it declares.
    const settings = { overrides, allowBuilds: NO_BUILDS, hoist: false, preferOffline: true };
    project.write("pnpm-workspace.yaml", JSON.stringify(settings));
    return project;
  }

  /** The checkout's files as they are now, committed or not. */
  static ofCheckout() {
    const copy = new Project();
    const files = copy.run(["git", "-C", ROOT, "ls-files", "-zco", "--exclude-standard"]);
    for (const file of files.split("\0").filter((each) => each && existsSync(join(ROOT, each))))
      cpSync(join(ROOT, file), copy.path(file));
    return copy;
  }

  /** Runs everything from here on with a version of Node that .ci/run has installed. */
  onNode(major) {
    const bin = join(ROOT, `.tools/node${major}/bin`);
    if (!process.version.startsWith(`v${major}.`)) this.env.PATH = bin + delimiter + ENV.PATH;
    expect(this.run(["node", "--version"]), `Node ${major} in ${bin}`).toMatch(`v${major}.`);
    return this;
  }

  write(name, text) {
    writeFileSync(this.path(name), text);
  }

  /** The lockfile, which names everything that was installed. */
  lockfile(manager) {
    return readFileSync(
      this.path(manager === "npm" ? "package-lock.json" : "pnpm-lock.yaml"),
      "utf8",
    );
  }

  attempt([program, ...args], input) {
    const env = { ...ENV, ...this.env };
    return spawnSync(program, args, { cwd: this.path(), env, input, encoding: "utf8" });
  }

  /** The output of a command that has to succeed. */
  run(command, input) {
    const { status, stdout, stderr, error } = this.attempt(command, input);
    expect(status, `${command.join(" ")}\n${error ?? stdout + stderr}`).toBe(0);
    return stdout;
  }
}
