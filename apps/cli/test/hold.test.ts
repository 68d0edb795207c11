import { existsSync } from "node:fs";
import { status } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { scratch, until } from "./command-line.js";
import { storesIn } from "./stores.js";

test("a held copy is recorded, recovers from the logs or a repository, and is detached", async () => {
  const { ok, json, run, path } = scratch();
  const { put, read, backUp } = storesIn(path, { s: "l" });
  await put("s", { a: 1 });
  await backUp("s");
  const script = 'cp -r s "$1" && cp -r s c2 && echo copied';
  const hold = "hold s --logs l --copy-at vol:1 --json -- sh -c".split(" ");
  const held = await run([...hold, script, "--help", "c $HOME;*"]);
  expect(held).toMatchObject({ code: 0, stderr: "copied\n" });
  const { id } = JSON.parse(held.stdout);
  expect(await ok("status s --logs l")).toMatch(new RegExp(`hold +${id} +\\d+ \\(kept\\) +vol:1`));

  const position = await put("s", { b: 2 });
  await put("s", { c: 3 });
  await ok(["recover", "c $HOME;*", "--surviving-logs", "l", "--position", `${position}`]);
  expect(await read("c $HOME;*")).toEqual({ a: 1, b: 2 });
  await backUp("s");
  expect(await json("recover c2 --repository r")).toMatchObject({ code: 0, target: path("c2") });
  expect(await read("c2")).toEqual({ a: 1, b: 2, c: 3 });
  expect((await json("detach s vol:1 --logs l")).detached).toMatchObject([{ repository: id }]);
});

test("a command that fails, or is stopped, fails the hold and records no copy", async () => {
  const { run, start, path } = scratch();
  await storesIn(path).put("s", { a: 1 });
  const hold = "hold s --copy-at there --".split(" ");
  for (const [command, message] of [
    [["sh", "-c", "exit 3"], /exited with status 3/],
    [["sh", "-c", "kill -KILL $$"], /was ended by SIGKILL/],
    [["cp -r s c"], /Cannot run "cp -r s c"/],
  ]) {
    expect(await run([...hold, ...command])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(message),
    });
  }
  const stopped = start([
    ...hold,
    "sh",
    "-c",
    "trap 'exit 0' TERM; touch up; while sleep 0.1; do :; done",
  ]);
  await until(() => existsSync(path("up"))).toBe(true);
  stopped.child.kill("SIGTERM");
  expect(await stopped.done).toMatchObject({ code: 1, stderr: expect.stringMatching(/cancelled/) });
  expect(await status(local(path("s")))).toMatchObject({ copies: [], repositories: [] });
  expect(await run([...hold, "echo", "the copy"])).toMatchObject({ code: 0, stdout: "the copy\n" });
});

test("a hold whose lock was lost fails, though the command succeeds", async () => {
  const { start, write, path } = scratch();
  const { put, using } = storesIn(path);
  await put("s", { a: 1 });
  // With its lease file gone, the holder looks dead to the next one.
  const script =
    "find s -type f -path '*hold' -delete; touch up; until test -e go; do sleep 0.1; done";
  const held = start(["hold", "s", "--json", "--", "sh", "-c", script]);
  await until(() => existsSync(path("up"))).toBe(true);
  await using("s", (store) => store.hold(() => {}));
  write("go", "");
  const { code, stdout } = await held.done;
  expect([code, JSON.parse(stdout).error.code]).toEqual([1, "LOCK_LOST"]);
});
