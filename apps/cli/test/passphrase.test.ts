import { spawnSync } from "node:child_process";
import { backup, openRepository } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { readPassphraseFile } from "../dist/passphrase/file.js";
import { linesOf, MAIN, scratch, until } from "./command-line.js";
import { FOLDER_DRIVER } from "./folder-driver.js";

const env = { STILLOPEN_PASSPHRASE: "clé secrète" };

test.each(["clé x", "clé x\n", "\ufeffclé x\r\n", "clé x\r", "\nclé x \n \n"])(
  "the file %j holds the same passphrase",
  async (content) => {
    const { write, path } = scratch();
    write("p", content);
    expect(await readPassphraseFile(path("p"))).toBe("clé x");
  },
);

test.each([
  ["", /empty/],
  ["\ufeff \r\n", /empty/],
  [Buffer.from("clé", "latin1"), /not UTF-8/],
  [Buffer.from("key", "utf16le"), /not UTF-8/],
])("refuses the passphrase file %#", async (content, message) => {
  const { write, path } = scratch();
  write("p", content);
  await expect(readPassphraseFile(path("p"))).rejects.toThrow(message);
});

test("encryption is never turned off, or on, by accident", async () => {
  const { ok, json, write, names } = scratch();
  const codeOf = async (line, options) => (await json(line, options)).error?.code;
  await ok("import s d", { input: linesOf(3) });
  expect(await codeOf("backup s r")).toBe("PASSPHRASE_REQUIRED");
  expect(await codeOf("backup s r --no-encryption", { env })).toBe("INVALID_ARGUMENT");
  expect(names()).toEqual(["s"]);
  await ok("backup s plain --no-encryption");
  expect(await codeOf("backup s plain", { env })).toBe("NOT_ENCRYPTED");
  await ok("backup s r", { env });
  expect(await codeOf("backup s r --no-encryption")).toBe("PASSPHRASE_REQUIRED");
  const wrong = { env: { STILLOPEN_PASSPHRASE: "wrong" } };
  expect(await codeOf("list r", wrong)).toBe("WRONG_PASSPHRASE");
  write("p", `${env.STILLOPEN_PASSPHRASE}\r\n`);
  await ok("restore r t --passphrase-file p", wrong);
  expect(await ok("export t d")).toBe(linesOf(3));
});

test("nothing new gets a passphrase with a flaw that nobody sees, and what has one opens", async () => {
  const { ok, run, write, names, path } = scratch();
  const under = (passphrase, more) => ({ env: { STILLOPEN_PASSPHRASE: passphrase, ...more } });
  write("d.mjs", FOLDER_DRIVER);
  write("in", linesOf(3));
  await ok("import s d in");
  const flawed = under("secret\r");
  for (const [line, options, cause] of [
    ["backup s r", flawed, /line end/],
    ["backup s r", under("cl\ufffd"), /not UTF-8/],
    ["import far://x d in --driver d.mjs", flawed, /line end/],
  ])
    expect(await run(line, options)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(cause),
    });
  expect(names()).not.toContain("r");

  await backup(
    local(path("s")),
    await openRepository(local(path("r")), { passphrase: "secret\r" }),
  );
  expect(
    (await run("passphrase r", under("secret\r", { STILLOPEN_NEW_PASSPHRASE: "new\n" }))).code,
  ).toBe(2);
  await ok("backup s r", flawed);
  await ok("restore r far://y --driver d.mjs", flawed);
  expect(await ok("export far://y d --driver d.mjs", flawed)).toBe(linesOf(3));
});

const hasScript = /util-linux/.test(String(spawnSync("script", ["--version"]).stdout));

test.skipIf(!hasScript)("a terminal gets a bar, and is asked twice for what is new", async () => {
  const { ok, launch, write, names } = scratch({ NODE: process.execPath, MAIN });
  async function onTerminal(line, ...answers) {
    const command = `stty cols 200; "$NODE" "$MAIN" --driver d.mjs ${line}`;
    const { child, seen, done } = launch("script", ["-qec", command, "/dev/null"]);
    for (const [question, answer] of answers) {
      await until(() => seen.stdout).toContain(question);
      child.stdin.write(`${answer}\r`);
    }
    return done;
  }
  const secret = env.STILLOPEN_PASSPHRASE;
  const twice = (again) => [
    ["New passphrase", secret],
    ["again", again],
  ];
  write("d.mjs", FOLDER_DRIVER);
  write("in", `${linesOf(3)}{"key":9,"value":"\u009b"}\n`);
  await ok("import s d in");
  expect((await onTerminal("backup s r", ...twice("typo"))).code).toBe(2);
  expect(names()).not.toContain("r");
  const { code, stdout } = await onTerminal("backup s r", ...twice(secret));
  expect(code).toBe(0);
  expect(stdout).toMatch(/Copying [░█]+ /);
  expect(stdout).not.toContain(secret);
  expect((await onTerminal("restore r t", ["Passphrase for", secret])).code).toBe(0);
  expect(await ok("export t d")).toBe(await ok("export s d"));

  expect((await onTerminal("import far://x d in", ...twice(secret))).code).toBe(0);
  expect((await onTerminal("import far://x d in", ["Passphrase for", secret])).code).toBe(0);
  expect((await onTerminal("export s d")).stdout).toContain('"\\u009b"');
});
