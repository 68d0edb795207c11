import { readdirSync, readFileSync } from "node:fs";
import { hasMinio, startMinio } from "@stillopen/test-servers";
import { Command } from "commander";
import { expect, onTestFinished, test } from "vitest";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { addCommands } from "../modules/commands/index.js";
import { TASKS } from "../modules/commands/tasks.js";
import { linesOf, scratch, until } from "./command-line.js";

/** A debugger that is enabled late is told of every script so far, whether imported or required. */
const RECORDER = `
process.on("exit", () => {
  const session = new (require("node:inspector").Session)();
  const urls = [];
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => urls.push(params.url));
  session.post("Debugger.enable");
  require("node:fs").appendFileSync(__dirname + "/loaded", urls.join("\\n") + "\\n");
});
`;

const STORE = /packages\/store\/|\/lmdb\/|\/msgpackr\//;
const SQLITE = /packages\/sqlite\/|@photostructure/;
const ON_REQUEST =
  /drivers\/azure\/|@azure\/|\/(?:driver-kit|prom-client|string-width|cli-progress|@inquirer|import-meta-resolve)\//;

/** The build joins modules, and names each in a comment. */
function withJoinedModules(url) {
  const [, folder] = /^(file:.*\/(?:packages|drivers|apps)\/[^/]+\/)dist\//.exec(url) ?? [];
  if (!folder) return [url];
  const names = readFileSync(new URL(url), "utf8").match(/(?<=^\/\/ )modules\/.*\.js$/gm) ?? [];
  return [...new Set(names)].map((name) => folder + name);
}

function recording(env = {}) {
  const scene = scratch({ STILLOPEN_PASSPHRASE: "secret", ...env });
  scene.write("recorder.cjs", RECORDER);
  const recorded = { NODE_OPTIONS: `--require ${JSON.stringify(scene.path("recorder.cjs"))}` };
  const loaded = (pattern) =>
    [...new Set(readFileSync(scene.path("loaded"), "utf8").split("\n"))]
      .flatMap(withJoinedModules)
      .filter((url) => pattern.test(url));
  return { ...scene, recorded, loaded };
}

test("--version loads no command and no engine", async () => {
  const { ok, recorded, loaded } = recording();
  await ok("--version", { env: recorded });
  expect(loaded(/commander|packages\/core\//)).toEqual([]);
  await ok("--json --version", { env: recorded });
  expect(loaded(/modules\/commands\/(?!index|tasks)/)).toEqual([]);
  expect(loaded(/packages\/objects\/|drivers\/local\//)).toEqual([]);
});

test("a store's backup loads no other command, and its drill no SQLite", async () => {
  const { ok, recorded, loaded, write } = recording();
  await ok("import s d", { input: linesOf(5) });
  write("list", "secret");
  await ok("--json --passphrase-file list backup s r", { env: recorded });
  expect(loaded(/modules\/commands\/(?!index|tasks)/)).toEqual([
    expect.stringMatching(/backup\.js$/),
  ]);
  expect(loaded(/backup\/modules\/(?:protect\/|upkeep\/prune)/)).toEqual([]);
  await ok("verify r --drill", { env: recorded });
  expect(loaded(STORE)).not.toEqual([]);
  expect([loaded(SQLITE), loaded(ON_REQUEST), loaded(/@aws-sdk\//)]).toEqual([[], [], []]);
});

test.skipIf(!hasMinio())("SQLite goes to S3 and back with no store, LMDB or extras", async () => {
  const server = await startMinio();
  onTestFinished(() => server.stop());
  const { ok, start, path, recorded, loaded } = recording(server.env);
  const repo = server.url();
  new Database(path("app.db")).exec("pragma journal_mode = wal; create table t (n)").close();
  await ok(`backup sqlite:app.db ${repo}`, { env: recorded });
  const guard = start(`protect sqlite:app.db ${repo}`, recorded);
  await until(() => guard.seen.stderr).toMatch(/"ready"/);
  guard.child.kill("SIGTERM");
  expect(await guard.done).toMatchObject({ code: 0 });
  await ok(`verify ${repo} --drill`, { env: recorded });
  await ok(`restore ${repo} sqlite:new.db`, { env: recorded });
  expect(loaded(SQLITE)).not.toEqual([]);
  expect([loaded(STORE), loaded(ON_REQUEST)]).toEqual([[], []]);
});

test.each(["--help", "help", "--json --help backup"])("%s names every command", async (line) => {
  const help = await scratch().ok(line);
  const namesIn = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name).sort();
  const files = readdirSync(new URL("../src/commands", import.meta.url)).join("\n");
  const commands = namesIn(files, /^(?!index|tasks)(\w+)\.ts$/gm);
  expect(namesIn(help, /^ {2}(?!help)(\w+)/gm)).toEqual(commands);
  expect(namesIn(help, /\$ stillopen (\w+)/g)).toEqual(commands);
});

test("every example in the help has only options that its command takes", async () => {
  const program = new Command();
  await addCommands(program, [], () => () => {});
  for (const [name, example] of Object.values(TASKS).flatMap(Object.entries)) {
    const { options } = program.commands.find((command) => command.name() === name);
    expect(
      options.map(({ long }) => long),
      name,
    ).toEqual(expect.arrayContaining(example.match(/--[\w-]+/g) ?? []));
  }
});
