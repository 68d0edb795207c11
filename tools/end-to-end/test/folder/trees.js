import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { openRepository, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { folder } from "@stillopen/folder";
import { expect, onTestFinished } from "vitest";
import { scratch } from "../../harness/scratch.js";

export const COMMAND = fileURLToPath(new URL("../../../../apps/cli/dist/main.js", import.meta.url));

/** All that a restore promises of each entry, by its path in Latin-1. It owes nothing to the product. */
export function describeTree(top, path = "") {
  const file = Buffer.concat([Buffer.from(top), Buffer.from(path, "latin1")]);
  const stats = lstatSync(file, { bigint: true });
  const facts = `${stats.mode.toString(8)} ${stats.uid}:${stats.gid} ${stats.mtimeNs / 1000n}`;
  if (stats.isSymbolicLink()) return { [path]: `${facts} -> ${readlinkSync(file, "latin1")}` };
  if (stats.isFile())
    return { [path]: `${facts} ${createHash("md5").update(readFileSync(file)).digest("hex")}` };
  const all = { [path]: facts };
  for (const name of stats.isDirectory() ? readdirSync(file, "latin1") : [])
    Object.assign(all, describeTree(top, `${path}/${name}`));
  return all;
}

export const namesIn = (top) =>
  Object.keys(describeTree(top))
    .filter(Boolean)
    .map((path) => path.slice(1))
    .sort();

export function writeTree(top, files) {
  mkdirSync(top, { recursive: true });
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), contents);
  }
}

export const bytesIn = (top) =>
  readdirSync(top, { recursive: true }).reduce(
    (sum, name) => sum + statSync(join(top, name)).size,
    0,
  );

/** A folder of uploads with these files, a repository, and the command. */
export async function sceneWith(files = {}) {
  const at = scratch();
  const top = at("uploads");
  writeTree(top, files);
  const repository = await openRepository(local(at("repository")), { encryption: false });
  let copies = 0;

  async function restored(options) {
    const path = at(`copy-${copies++}`);
    await restore(repository, folder(path), options);
    return path;
  }

  function start(line, options = {}) {
    const child = spawn(
      process.execPath,
      [COMMAND, "--json", "--no-encryption", ...line.split(" ")],
      {
        cwd: at(),
        env: { PATH: process.env.PATH, HOME: at("home") },
        ...options,
      },
    );
    onTestFinished(() => void child.kill("SIGKILL"));
    const seen = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) child[name].on("data", (text) => (seen[name] += text));
    const done = once(child, "close").then(([code]) => ({
      code,
      ...(code === null ? {} : JSON.parse(seen.stdout)),
    }));
    return { child, seen, done };
  }

  const expectRestore = async (options, expected = describeTree(top)) =>
    expect(describeTree(await restored(options))).toEqual(expected);
  return {
    at,
    top,
    repository,
    restored,
    expectRestore,
    start,
    run: (...given) => start(...given).done,
  };
}

export const until = (check) => expect.poll(check, { timeout: 120_000, interval: 20 });
