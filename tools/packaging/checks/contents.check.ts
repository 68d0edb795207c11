import { existsSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import { describe, expect, inject, test } from "vitest";
import { manifestIn, PUBLISHED, ROOT } from "../published.js";
import { Project } from "./project.js";

describe.each(PUBLISHED)("the packed $name", ({ name, exports }) => {
  const file = inject("packed")[name];

  test("has its code, README and licence, and nothing else", () => {
    const schema = name === "stillopen" ? ["dist/config.schema.json"] : [];
    const names = new Project().run(["tar", "-tzf", file]).trim().split("\n");
    expect(names.filter((each) => !/^package\/dist\/.*\.(js|d\.ts)$/.test(each)).sort()).toEqual(
      ["LICENSE", "README.md", ...schema, "package.json"].map((each) => `package/${each}`),
    );
  });

  test("passes publint", () => {
    new Project().run(["publint", "run", "--strict", file]);
  });

  // The command exports nothing, so it has no types to be wrong.
  test.runIf(exports)("passes attw", () => {
    new Project().run(["attw", "--profile", "esm-only", "--no-definitely-typed", file]);
  });
});

test.each(["dependencies", "optionalDependencies"])(
  "the root's %s, which an install from Git gets, are those of the published packages",
  (field) => {
    const linesOf = (manifest) =>
      Object.entries(manifest[field] ?? {})
        .filter(([, range]) => !range.startsWith("workspace:"))
        .map(([name, range]) => `${name} ${range}`);
    expect(new Set(linesOf(manifestIn(ROOT)))).toEqual(new Set(PUBLISHED.flatMap(linesOf)));
  },
);

test("in a release, each README's links lead to files of the released commit", () => {
  const copy = Project.ofCheckout();
  Object.assign(copy.env, {
    GITHUB_SERVER_URL: "https://example.com",
    GITHUB_REPOSITORY: "a/b",
    GITHUB_SHA: "c",
  });
  copy.run(["node", "tools/packaging/link.js"]);
  const links = PUBLISHED.flatMap(({ folder }) => {
    const directory = relative(ROOT, folder);
    expect(manifestIn(copy.path(directory)).repository).toMatchObject({ directory });
    const readme = readFileSync(copy.path(directory, "README.md"), "utf8");
    return [...readme.matchAll(/\]\((.*?)[#)]/g)].map(([, link]) => link);
  });
  expect(links).toContain("https://example.com/a/b/blob/c/docs/reference/s3.md");
  const pathOf = (link) => link.replace("https://example.com/a/b/blob/c/", "");
  expect(links.filter((link) => !existsSync(copy.path(pathOf(link))))).toEqual([]);
});
