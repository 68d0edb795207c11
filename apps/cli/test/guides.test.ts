// Runs the commands that the guides give, as their files have them. Folders stand in for volumes and buckets.
import { mkdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { codeBlocksOf } from "../../../tools/end-to-end/harness/pages.js";
import { scratch, until } from "./command-line.js";
import { pathWithCommand, scriptsOf } from "./docs-page.js";
import { insert, inserting, remove, valuesIn, valuesOf } from "./tenants.js";

const blocksOf = (guide, wanted) =>
  codeBlocksOf(`docs/guides/${guide}.md`).flatMap(({ language, code }) =>
    language === wanted ? [code] : [],
  );
const lineOf = (words) => `exec ${words.map((word) => `'${word}'`).join(" ")}`;
const confined = (text) =>
  text
    .replaceAll(/\/data\/|\/var\/lib\/app\//g, "data/")
    .replaceAll("s3://backups/app", "r")
    .replaceAll("/usr/local/bin/", "")
    .replaceAll("0.0.0.0:9464", "0");

/** Its `server.js` commits a row to each database as it starts, and another when it is told to stop. */
function deployment(databases = ["data/app.db"]) {
  const scene = scratch({ STILLOPEN_PASSPHRASE: "secret" });
  const { path, write, launch } = scene;
  const commit = JSON.stringify(inserting(...databases));
  write(
    "server.js",
    `const [program, ...words] = ${commit};
    const commit = () => require("node:child_process").execFileSync(program, words);
    process.on("SIGTERM", () => process.exit((commit(), 0)));
    commit();
    console.log("serving");
    setInterval(() => {}, 1000);`,
  );
  const PATH = pathWithCommand(path("bin"));
  const start = (script) => launch("sh", ["-euc", confined(script)], { PATH });
  const ended = async ({ done }) => {
    const { code, stdout, stderr } = await done;
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const stop = (running) => {
    running.child.kill("SIGTERM");
    return ended(running);
  };
  const serve = async (script) => {
    const running = start(script);
    await until(() => running.seen.stdout || running.seen.stderr).toContain("serving");
    return running;
  };
  const newDisk = () => {
    rmSync(path("data"), { recursive: true, force: true });
    mkdirSync(path("data/tenants"), { recursive: true });
  };
  newDisk();
  return { ...scene, start, stop, serve, newDisk, sh: (script) => ended(start(script)) };
}

const unitCommands = () =>
  blocksOf("systemd", "ini").map(
    (unit) => `exec ${/^ExecStart(?:Pre)?=((?:.*\\\n)*.*)/m.exec(unit)[1]}`,
  );
const commandOf = ({ command, args }) => lineOf([...command, ...args]);
const manifests = () => blocksOf("kubernetes", "yaml").map((text) => parse(text));

test.each(
  Object.entries({
    "a container": () => {
      const [image] = blocksOf("container", "dockerfile");
      const lists = image.replaceAll("\\\n", "").matchAll(/^(?:ENTRYPOINT|CMD) (.*)/gm);
      return lineOf([...lists].flatMap(([, list]) => JSON.parse(list)));
    },
    "one systemd unit": () => unitCommands()[0],
    "a pod of one container": () => commandOf(manifests()[0].spec.template.spec.containers[0]),
  }),
)("%s serves a first deploy, and then a new disk", async (_, entryPoint) => {
  const { serve, stop, newDisk, path, sh } = deployment();
  await stop(await serve(entryPoint()));
  newDisk();
  const running = await serve(entryPoint());
  const status = `${scriptsOf("guides/container.md")["Checking on it"][0].trim()} || true`;
  await until(() => sh(status)).toContain("Protection: alive");
  await stop(running);
  expect(valuesOf(path("data/app.db"))).toEqual([1, 1, 1, 1]);
});

test.each(
  Object.entries({
    "a unit beside the app's": () => unitCommands().slice(1).reverse(),
    "a sidecar": () => manifests()[1].initContainers.map(commandOf),
  }),
)("%s ships what the app commits, for a restore on a new disk", async (_, commands) => {
  const { start, serve, stop, newDisk, path, sh } = deployment();
  const [restore, protect] = commands();
  await sh(restore);
  const sidecar = start(protect);
  await until(() => sidecar.seen.stderr).toContain('"waiting"');
  await stop(await serve("exec node server.js"));
  await stop(sidecar);
  newDisk();
  await sh(restore);
  expect(valuesOf(path("data/app.db"))).toEqual([1, 1]);
});

test("the guide to tenants works from top to bottom", async () => {
  const { serve, stop, path, sh } = deployment(["data/tenants/acme.db"]);
  const [protect, look, mark, past, bringBack, copy] = blocksOf("tenants", "sh");
  insert(path("data/tenants/acme.db"), "first");
  insert(path("data/tenants/globex.db"), "globex");
  const running = await serve(protect);
  const logged = (pattern) => until(() => running.seen.stderr).toMatch(pattern);
  await logged(/"ready"/);
  expect(await sh(look)).toContain('Source "acme.db"');
  await sh(mark);
  insert(path("data/tenants/acme.db"), "imported");
  remove(path("data/tenants/globex.db"));
  await logged(/"removed"/);
  await sh(bringBack);
  insert(path("data/tenants/globex.db"), "back");
  await stop(running);
  await sh(past + copy);
  expect(valuesOf(path("acme-before.db"))).toEqual(["first", 1]);
  expect(valuesIn(path("staging"))).toEqual({
    "acme.db": ["first", 1, "imported", 1],
    "globex.db": ["globex", "back"],
  });
});

test("a database moves over from Litestream, by the commands and then by the file", async () => {
  const { serve, stop, newDisk, path, write, sh } = deployment([
    "data/app.db",
    "data/tenants/a.db",
  ]);
  const [backUp, protect] = blocksOf("litestream", "sh");
  insert(path("data/app.db"), "before");
  await sh(backUp);
  newDisk();
  await stop(await serve(protect));
  write("stillopen.yml", confined(blocksOf("litestream", "yaml")[1]));
  await stop(await serve("exec stillopen protect --config stillopen.yml"));
  await sh("stillopen restore copy --all --config stillopen.yml");
  expect(valuesIn(path("copy"))).toEqual({
    "app.db": ["before", 1, 1, 1, 1],
    "tenants/a.db": [1, 1, 1, 1],
  });
});

test("the reference's configuration file is valid", async () => {
  const { write, json } = scratch({ OFFSITE_PASSPHRASE: "secret" });
  write("stillopen.yml", codeBlocksOf("docs/reference/configuration.md")[0].code);
  expect(await json("config stillopen.yml")).toMatchObject({
    repositories: ["s3://backups/shop", "/mnt/backups/shop"],
  });
});
