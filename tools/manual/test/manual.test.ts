import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PAGES, ROOT } from "../../end-to-end/harness/pages.js";
import { GENERATED } from "../generated.js";

const textOf = (path) => readFileSync(join(ROOT, path), "utf8").replaceAll("\r\n", "\n");
const proseOf = (path) => textOf(path).replace(/^ *```.*?^ *```/gms, "");

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(path) {
  return [...proseOf(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function linksOf(page) {
  return [...proseOf(page).matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]*))?\)/g)].map(
    ([, file, anchor]) => ({ page, target: file ? join(dirname(page), file) : page, anchor }),
  );
}

test.each(Object.entries(GENERATED))("%s is what `pnpm manual` writes", async (path, generate) => {
  expect(textOf(path)).toBe(await generate());
});

test("every relative link leads to a file, and to a heading if it names one", () => {
  const links = PAGES.flatMap(linksOf);
  expect(links.length).toBeGreaterThan(100);
  const isBroken = ({ target, anchor }) =>
    !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  expect(
    links.filter(isBroken).map(({ page, target, anchor }) => `${page}: ${target}#${anchor ?? ""}`),
  ).toEqual([]);
});

test("the manual's contents list every page", () => {
  const listed = linksOf("docs/README.md").map(({ target }) => target);
  const pages = PAGES.filter((page) => /^docs\/(?!README)/.test(page)).map((page) => join(page));
  expect(pages.filter((page) => !listed.includes(page))).toEqual([]);
});

test("every file that the map of the patents names is in the source", () => {
  const named = [...textOf("docs/internals/methods.md").matchAll(/`(\w+)\/([\w/-]+\.ts)`/g)];
  expect(named.length).toBeGreaterThan(30);
  const paths = named.map(([, name, file]) => `packages/${name}/src/${file}`);
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});
