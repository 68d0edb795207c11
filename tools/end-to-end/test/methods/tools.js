import { mkdirSync } from "node:fs";
import { expect } from "vitest";
import { run } from "./world.js";

/** Status 1 is how both tools say that a log grew, or a draft went, while they read. */
const tolerating = (error) => expect(error.code, error.message).toBe(1);

/** Real programs that copy a folder. */
export const TOOLS = {
  cp: (from, to) => run("cp", ["-r", from, to]).catch(tolerating),
  async tar(from, to) {
    await run("tar", ["-cf", `${to}.tar`, "-C", from, "."]).catch(tolerating);
    mkdirSync(to);
    await run("tar", ["-xf", `${to}.tar`, "-C", to]);
  },
};
