import { execFile } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { startChild } from "../../harness/child.js";

/** A process that has not opened the store yet. `call(job, ...args)` runs one of actor.js's jobs. */
export async function startIdleActor(spec, env) {
  const child = startChild(new URL("./actor.js", import.meta.url), spec, env);
  await child.message();
  let calls = 0;
  async function call(job, ...args) {
    const id = ++calls;
    child.send({ id, job, args });
    const { result, error } = await child.message((message) => message.id === id);
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }
  return { ...child, call };
}

export async function startActor(spec, env) {
  const actor = await startIdleActor(spec, env);
  await actor.call("open");
  return actor;
}

export const startActors = (count, spec) =>
  Promise.all(Array.from({ length: count }, () => startActor(spec)));

/** The first position that the log still has, and its size. */
export function logOf(location) {
  const folder = join(location, "log", "segments");
  const names = readdirSync(folder).sort();
  const sizes = names.map((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size);
  return {
    first: Number.parseInt(names[0], 10),
    bytes: sizes.reduce((sum, size) => sum + (size ?? 0), 0),
  };
}

/** Runs a command to its end, from a folder where our packages resolve. */
export function run(command, ...args) {
  const options = { cwd: import.meta.dirname, timeout: 100_000, killSignal: "SIGKILL" };
  return promisify(execFile)(command, args, options);
}
