import { mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ClassicLevel } from "classic-level";
import { afterAll } from "vitest";
import { codeBlocksOf, ROOT } from "../../harness/pages.js";

export const BLOCKS = codeBlocksOf("docs/reference/sources.md");

export const PROGRAMS = new Map(
  BLOCKS.filter(({ language }) => language === "js").map(({ code }) => [
    /^\/\/ (\S+)/.exec(code)[1],
    code,
  ]),
);

const project = realpathSync(mkdtempSync(join(tmpdir(), "stillopen-")));
afterAll(() => rmSync(project, { recursive: true }));
symlinkSync(join(ROOT, "tools/end-to-end/node_modules"), join(project, "node_modules"), "junction");
writeFileSync(join(project, "level.mjs"), PROGRAMS.get("level.mjs"));

/** The page's own module. */
export const LEVEL_MODULE = pathToFileURL(join(project, "level.mjs")).href;
export const { level } = await import(LEVEL_MODULE);

export async function openLevel(path, encoding = "utf8") {
  const db = new ClassicLevel(path, { keyEncoding: encoding, valueEncoding: encoding });
  await db.open();
  return db;
}

/** A closed database's records, as an object. */
export async function contentsOf(path) {
  const db = await openLevel(path);
  return Object.fromEntries(
    await db
      .iterator()
      .all()
      .finally(() => db.close()),
  );
}
