import { spawnSync } from "node:child_process";
import { backup, openRepository } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { readPassphraseFile } from "../modules/passphrase/file.js";
import { linesOf, MAIN, scratch, until } from "./command-line.js";
import { FOLDER_DRIVER } from "./folder-driver.js";

const env = { STILLOPEN_PASSPHRASE: "clé secrète" };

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

test("blanks and line ends make no difference, in a program, a variable or a file", async () => {
  const { ok, run, write, names, path } = scratch();
  const under = (passphrase) => ({ env: { STILLOPEN_PASSPHRASE: passphrase } });
  write("in", linesOf(3));
  await ok("import s d in");
  for (const [passphrase, cause] of [
    ["cl\ufffd", /UTF-8/],
    [" \r", /blank/],
  ]) {
    const refusal = { code: 2, stderr: expect.stringMatching(cause) };
    expect(await run("backup s r", under(passphrase))).toMatchObject(refusal);
  }
  expect(names()).not.toContain("r");

  const repository = await openRepository(local(path("r")), { passphrase: "clé\nx\n" });
  await backup(local(path("s")), repository);
  await ok("list r", under("clé\nx\r"));
  write("p", "\ufeff\nclé\r\nx \r\n");
  await ok("restore r t --passphrase-file p", under(undefined));
  expect(await ok("export t d")).toBe(linesOf(3));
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

test("a store's own passphrase is refused for a store on disk, and the repository's is not", async () => {
  const { ok, run, write, names } = scratch({ STILLOPEN_PASSPHRASE: "for the repository" });
  write("p", "for the store");
  const imported = await run("import s d --passphrase-file p", { input: '{"key":1,"value":1}' });
  expect(imported).toMatchObject({ code: 0, stderr: expect.stringContaining("not encrypted") });
  await ok("backup s r");
  for (const line of ["import new d", "backup s r", "restore r new", "export s d"]) {
    const { code, stderr } = await run(`${line} --store-passphrase-file p`);
    expect(code, line).toBe(2);
    expect(stderr, line).toContain("would encrypt nothing");
  }
  expect(names()).not.toContain("new");
  await ok("restore r t --surviving-logs s");
  expect(await ok("export t d")).toBe('{"key":1,"value":1}\n');
});
