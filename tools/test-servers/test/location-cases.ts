import { describe, expect, test } from "vitest";
import { bytesOf, failure, listed, printed, text } from "./cloud.ts";

/** What both cloud drivers make of a URL and their options. It needs no server. */
export function urlCases(scheme, makeDriver) {
  const refused = (...input) => failure((async () => makeDriver(...input))(), "INVALID_ARGUMENT");

  test.each([
    ["://box", "://box"],
    ["://box/", "://box"],
    ["://box/a/b/", "://box/a/b"],
    ["://box//a//b//", "://box/a/b"],
    ["://box/a b/%20/é", "://box/a b/%20/é"],
  ])("%s is the location %s", (typed, location) => {
    const driver = makeDriver(scheme.toUpperCase() + typed);
    expect(driver).toMatchObject({ location: scheme + location, remote: true });
  });

  test.each([
    ...["", ":/box", "://", ":///a", "://b", "://b x", "://box:9000/a", "://box\\a"],
    ...["://box/..", "://box/a/../b", "://box/./a", "://box/a\\b", "://box/a ", "://box/ a"],
    ...["://box/a\n", "://box/a\u001bb", "://box/\ud800", `://box/${"long/".repeat(120)}`],
    ...["://key:secret@box/a", "://key:se/cret-secret@box", "://box/a?sig=secret"],
  ])("refuses the URL %j", (rest) => refused(scheme + rest));

  test("refuses what is not a URL of its own, and bad options", async () => {
    for (const url of [undefined, 7, "./folder", "https://box/a"]) await refused(url);
    for (const options of [
      { regoin: "x" },
      { endpoint: "https://key:secret@host" },
      { client: {} },
      { client: "secret" },
      null,
    ]) {
      await refused(`${scheme}://box`, options);
    }
  });
}

export function prefixCases(cloud) {
  describe("prefixes", () => {
    test.each(["a b", "é/日本/🙂", "100%", "%2e%2e/%2F", "a+b&c=<d>#'\"", "a..b/Case", "007"])(
      "%s is stored as typed",
      async (prefix) => {
        const objects = cloud.open({}, `${cloud.url}//${prefix}/`);
        expect(await objects.create("d/x", bytesOf("one"), {})).toBe("created");
        expect(text(await objects.read("d/x", {}))).toBe("one");
        expect(await listed(objects, "d/")).toEqual(["d/x"]);
        expect(await listed(cloud.direct)).toEqual([`${prefix}/d/x`]);
        await objects.delete(["d/x"], {});
        expect(await listed(cloud.direct)).toEqual([]);
      },
    );

    test('"a" never sees the objects of "ab"', async () => {
      const [a, ab] = ["a", "ab"].map((prefix) => cloud.open({}, `${cloud.url}/${prefix}`));
      await ab.create("x", bytesOf("ab"), {});
      await a.create("y", bytesOf("a"), {});
      expect(await listed(a)).toEqual(["y"]);
      expect(await a.read("b/x", {})).toBeUndefined();
    });

    test("the root works, and a name that looks like a number stays text", async () => {
      const root = cloud.open({}, cloud.server.url(""));
      await root.create("0001e3", bytesOf("one"), {});
      expect(await listed(root, "0001e")).toEqual(["0001e3"]);
      await root.delete(["0001e3"], {});
      expect(await root.stat("0001e3", {})).toBeUndefined();
    });

    test("making a driver sends nothing, and printing a used one shows no secret", async () => {
      const driver = cloud.makeDriver(cloud.url);
      await cloud.direct.stat("x", {});
      expect(cloud.proxy.count()).toBe(0);
      await driver.objects.stat("x", {});
      expect(printed(driver)).not.toMatch(/secret|credential/i);
    });
  });
}
