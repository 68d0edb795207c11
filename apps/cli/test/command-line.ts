import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";

export const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));

export const linesOf = (count, make = (key) => ({ key, value: `v${key}` })) =>
  Array.from({ length: count }, (_, index) => `${JSON.stringify(make(index))}\n`).join("");

/** A scratch folder, and the built command run in it with nothing of this machine's environment. */
export function scratch(baseEnv = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "stillopen-cli-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));

  function launch(command, words, env = {}) {
    const child = spawn(command, words, {
      cwd: folder,
      env: {
        PATH: process.env.PATH,
        HOME: folder,
        NODE_OPTIONS: process.env.NODE_OPTIONS,
        AWS_EC2_METADATA_DISABLED: "true",
        ...baseEnv,
        ...env,
      },
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const seen = { stdout: "", stderr: "" };
    child.stdin.on("error", () => {});
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        seen[name] += text;
      });
    }
    return { child, seen, done: once(child, "close").then(([code]) => ({ code, ...seen })) };
  }

  const wordsOf = (line) => (Array.isArray(line) ? line : line.split(" "));
  const start = (line, env) => launch(process.execPath, [MAIN, ...wordsOf(line)], env);

  function run(line, { input = "", env } = {}) {
    const { child, done } = start(line, env);
    child.stdin.end(input);
    return done;
  }

  async function ok(line, options) {
    const { code, stdout, stderr } = await run(line, options);
    expect(code, stderr).toBe(0);
    return stdout;
  }

  async function json(line, options) {
    const { code, stdout } = await run([...wordsOf(line), "--json"], options);
    return { code, ...JSON.parse(stdout) };
  }

  const path = (...names) => join(folder, ...names);
  const write = (name, content) => writeFileSync(path(name), content);
  return { launch, start, run, ok, json, path, write, names: () => readdirSync(folder).sort() };
}

export const until = (check) => expect.poll(check, { timeout: 60_000, interval: 20 });
