import { execFileSync } from "node:child_process";
import { readlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { LISTS_PROCESSES, scene } from "./scene.js";

const MODULE = JSON.stringify(new URL("../dist/follower/processes.js", import.meta.url).href);

test.runIf(LISTS_PROCESSES)(
  "a follower sees whether an app still has the database open",
  async () => {
    const { app, file } = await scene();
    const script = `
    const { OtherUsers } = await import(${MODULE});
    const { default: Database } = await import("better-sqlite3");
    const connection = new Database(${JSON.stringify(file)});
    connection.pragma("schema_version");
    const users = new OtherUsers((await import("node:fs")).openSync(${JSON.stringify(file)}));
    console.log(await users.haveLeft());
    connection.close();`;
    const haveLeft = () =>
      execFileSync(process.execPath, ["--input-type=module", "-e", script], {
        encoding: "utf8",
      }).trim();
    expect(haveLeft()).toBe("false");
    app.close();
    // In a container, locks that it has never seen tell it nothing.
    const seesAll = readlinkSync("/proc/self/ns/pid") === "pid:[4026531836]";
    expect(haveLeft()).toBe(String(seesAll));
  },
);
