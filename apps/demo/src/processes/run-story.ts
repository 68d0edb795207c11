import { fork } from "node:child_process";
import { once } from "node:events";
import type { Places } from "../setup/places.js";

/** Resolves to the story's exit code, once it and every process that it started are gone. */
export async function runStoryProcess(places: Places, signal: AbortSignal): Promise<number> {
  signal.throwIfAborted();
  // The updaters inherit the pipe, so "close" waits for them too.
  const story = fork(new URL("./story-process.js", import.meta.url), {
    stdio: ["ignore", "inherit", "pipe", "ipc"],
  });
  story.stderr?.on("data", (chunk: Buffer) => signal.aborted || process.stderr.write(chunk));
  signal.addEventListener("abort", () => story.kill("SIGKILL"));
  // This fails only if the story has ended, which "close" reports.
  story.send(places, () => {});
  const [code, killedBy] = await once(story, "close");
  if (killedBy) throw new Error(`The story's process was ended by ${killedBy}.`);
  return code;
}
