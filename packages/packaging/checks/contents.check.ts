import { describe, expect, inject, test } from "vitest";
import { manifestIn, PUBLISHED, ROOT } from "../published.js";
import { Project } from "./project.js";

describe.each(PUBLISHED)("the packed $name", ({ name, exports }) => {
  const file = inject("packed")[name];

  test("has its code, README and licence, and nothing else", () => {
    const names = new Project().run(["tar", "-tzf", file]).trim().split("\n");
    expect(names.filter((each) => !/^package\/dist\/.*\.(js|d\.ts)$/.test(each)).sort()).toEqual(
      ["LICENSE", "README.md", "package.json"].map((each) => `package/${each}`),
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
