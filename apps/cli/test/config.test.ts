// biome-ignore-all lint/suspicious/noTemplateCurlyInString: These are a configuration file's variables.
import { mkdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readConfig } from "../modules/config/read.js";
import { valueIn } from "../modules/config/runs.js";
import { describedProgram, shapeOf } from "../modules/config/shape.js";
import { scratch } from "./command-line.js";
import { inserting, valuesIn } from "./tenants.js";

const shape = shapeOf(await describedProgram());

test("one file runs an app with two repositories, and serves the other commands from any folder", async () => {
  const { ok, json, run, path, write } = scratch({ FAR: "a: secret # with ${signs}" });
  mkdirSync(path("app/tenants"), { recursive: true });
  const app = inserting("app/main.db", "app/tenants/a.db");
  write(
    "app/stillopen.yml",
    `sources:
  - sqlite:main.db
  - location: sqlite:tenants/*.db
    name: tenants
repositories:
  - location: near
    encryption: false
    keepLast: 1
  - location: \${WHERE:-far}
    name: offsite
    passphrase: \${FAR}
keepLast: 5
restoreIfAbsent: true
command: ${JSON.stringify(app)}
verify:
  drill: true
`,
  );
  const config = "--config app/stillopen.yml";
  await ok(`protect ${config}`);
  await ok(`backup ${config}`);
  const pruned = (await ok(`prune --json ${config}`)).trim().split("\n");
  expect(pruned.map((line) => JSON.parse(line).removed.length >= 2)).toEqual([true, false]);
  expect((await json(`verify offsite ${config}`)).drills).toHaveLength(2);
  await ok(`restore first --all ${config}`, { env: { FAR: "" } });
  await ok(`${config} restore offsite second --all`);
  for (const name of ["first", "second"])
    expect(valuesIn(path(name))).toEqual({ "main.db": [1], "tenants/a.db": [1] });
  expect((await json("list app/far")).error.code).toBe("PASSPHRASE_REQUIRED");
  const { code, stderr } = await run("config app/stillopen.yml", { env: { FAR: "" } });
  expect([code, stderr]).toEqual([
    2,
    expect.stringContaining("line 11: repositories[1].passphrase needs the variable FAR"),
  ]);
});

test.each([
  ["sources: a\nship-every: 1s", "line 2: ship-every is not a key", "Did you mean shipEvery?"],
  ["repository: r", "line 1: repository is not a key", "Did you mean repositories?"],
  ["\nshipEvery: 5", "line 2: shipEvery has a value", "a number and a unit"],
  ["repositories:\n  - name: a", "line 2: repositories[0] lacks the key location", "location"],
  ["sources:\n  - sqlite: a.db", "line 2: sources[0].sqlite is not a key", "location"],
  ["sources:\n\t- a", "line 2: this is not valid YAML", "tab"],
  ["keepLast: 1\nkeepLast: 2", "line 2: keepLast is given twice", "Remove"],
  ["sources:\nkeepLast: 1", "line 1: sources has no value", "indented"],
  ["sources: *.db", "line 1: sources names an anchor", "quotes"],
  ["sources: ~/data", "line 1: sources is refused. A location starts with ~", "full path"],
  ["passphrase: a${b", "line 1: passphrase has a variable that is not written right", "$${"],
  ["enableWal: maybe", "line 1: enableWal is neither true nor false", "one of"],
  ["# nothing", "line 1: the file has no settings", "sources"],
])("a mistake in %j is named by line and key", async (text, message, hint) => {
  const { path, write } = scratch();
  write("c.yml", text);
  await expect(readConfig(path("c.yml"), shape).then(valueIn)).rejects.toMatchObject({
    message: expect.stringContaining(message),
    hint: expect.stringContaining(hint),
  });
});

test("a file reads the same however it was saved, and its values stay text", async () => {
  const { path, write } = scratch();
  const text =
    "x-kept: &kept\n  keepDaily: 7\nrepositories:\n  - location: /é\n    name: 007\n    <<: *kept\nfullEvery: false\n";
  const saved = [
    text,
    `\ufeff${text.replaceAll("\n", "\r\n")}`,
    Buffer.from(`\ufeff${text}`, "utf16le"),
  ];
  for (const bytes of saved) {
    write("c.yml", bytes);
    expect(valueIn(await readConfig(path("c.yml"), shape))).toEqual({
      repositories: [{ location: "/é", name: "007", keepDaily: 7 }],
      fullEvery: false,
    });
  }
});

test("the package has a schema with a key for each flag of protect", async () => {
  const { properties } = JSON.parse(
    readFileSync(new URL("../dist/config.schema.json", import.meta.url), "utf8"),
  );
  const protect = (await describedProgram()).commands.find((each) => each.name() === "protect");
  const names = protect.options.map((option) => option.attributeName());
  const ofSource = properties.sources.anyOf[1].anyOf[1].properties;
  expect(names.filter((name) => !(name in properties || name in ofSource))).toEqual([]);
  expect(properties.mode.anyOf[0]).toEqual({ enum: ["fuzzy", "snapshot"] });
});
