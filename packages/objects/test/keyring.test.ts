import { expect, test } from "vitest";
import { Keyring, Vault } from "../dist/index.js";
import { fails, once, place } from "./place.ts";

const FOLDER = { prefix: "keys/", format: 2 };
const options = { passphrase: "caf\u00e9 horse" };

test("only the passphrase opens a key, however its accents are spelt", async () => {
  const { objects, names } = place();
  expect(await Keyring.open(objects, FOLDER, options)).toBeUndefined();
  const { current } = await Keyring.create(objects, FOLDER, options);
  const again = await Keyring.open(objects, FOLDER, { passphrase: "cafe\u0301 horse" });
  expect(again.current).toEqual(current);
  await fails(Keyring.open(objects, FOLDER, { passphrase: "other" }), "WRONG_PASSPHRASE");
  await fails(Keyring.open(objects, FOLDER, { encryption: false }), "PASSPHRASE_REQUIRED");

  const [name] = await names(FOLDER.prefix);
  const stored = await objects.read(name);
  const opened = await new Vault(objects, { find: async (id) => ({ id }) }).read(name);
  for (const secret of [current.secret, current.secret.toString("hex"), options.passphrase]) {
    expect(stored.includes(secret) || opened.includes(secret)).toBe(false);
  }
});

test("a new location needs a choice, and a plain one refuses a passphrase", async () => {
  const { objects, names } = place();
  await fails(Keyring.create(objects, FOLDER, {}), "PASSPHRASE_REQUIRED");
  expect(await names("")).toEqual([]);
  await Keyring.create(objects, FOLDER, { encryption: false });
  await fails(Keyring.open(objects, FOLDER, options), "NOT_ENCRYPTED");
});

test("a plain key beside an encrypted one opens nothing", async () => {
  const { objects } = place();
  const { current } = await Keyring.create(objects, FOLDER, options);
  const plain = await Keyring.create(
    objects,
    FOLDER,
    { encryption: false },
    { id: "0000000000000000" },
  );
  await new Vault(objects, plain).create("unsigned", Buffer.from("x"));
  const keys = await Keyring.open(objects, FOLDER, options);
  expect(keys.current).toEqual(current);
  await fails(new Vault(objects, keys).read("unsigned"), "NOT_ENCRYPTED");
});

test("two hosts that each made a key read each other's objects", async () => {
  const { objects } = place();
  const rings = await Promise.all([1, 2].map(() => Keyring.create(objects, FOLDER, options)));
  const [first, second] = rings.map((keys) => new Vault(objects, keys));
  await first.create("a", Buffer.from("one"));
  await second.create("b", Buffer.from("two"));
  expect(`${await second.read("a")} ${await first.read("b")}`).toBe("one two");
});

test("racing creators of one name share the winner's key, through a lost reply", async () => {
  const { vault } = place();
  const create = () =>
    Keyring.create(
      vault(once("create", FOLDER.prefix, { kind: "lose-reply" })).objects,
      FOLDER,
      options,
      { id: "0000000000000000" },
    );
  const [first, second] = await Promise.all([create(), create()]);
  expect(second.current).toEqual(first.current);
});

test("a damaged key is damage, not a wrong passphrase or an empty location", async () => {
  const { objects, vault } = place();
  await Keyring.create(objects, FOLDER, options);
  const garbling = vault(once("read", FOLDER.prefix, { kind: "flip-byte" }));
  await fails(Keyring.open(garbling.objects, FOLDER, options), "DAMAGED");
});

test("a key that is not stored, or not listed, is not used", async () => {
  const create = (rule) =>
    Keyring.create(place().vault(rule).objects, FOLDER, { encryption: false });
  await fails(create(once("create", FOLDER.prefix, { kind: "drop-write" })), "DAMAGED");
  await fails(
    create(({ method }) => (method === "list" ? { kind: "short-list", keep: 0 } : undefined)),
    "STORAGE_FAILED",
  );
});

test("junk that is named like a key locks nobody out, and alone it is damage", async () => {
  const { objects } = place().vault();
  await objects.create(`${FOLDER.prefix}${"f".repeat(16)}`, Buffer.of());
  await fails(Keyring.open(objects, FOLDER, options), "DAMAGED");
  const { current } = await Keyring.create(objects, FOLDER, options);
  expect((await Keyring.open(objects, FOLDER, options)).current).toEqual(current);
});

test("a location of an earlier format declares the new one before its first write, and not before", async () => {
  const { vault, names } = place();
  const { objects } = vault();
  const plain = { encryption: false };
  await Keyring.create(objects, { ...FOLDER, format: 1 }, plain);
  const upgraded = new Vault(objects, await Keyring.open(objects, FOLDER, plain));
  const declaration = `${FOLDER.prefix}0000000000000002`;
  await upgraded.read("absent");
  expect(await names(FOLDER.prefix)).not.toContain(declaration);
  await upgraded.createJson("new", {});
  expect((await objects.read(declaration))[4]).toBe(2);
  expect((await Keyring.open(objects, FOLDER, plain)).ids).toHaveLength(1);

  await objects.create(`${FOLDER.prefix}0000000000000003`, Buffer.of());
  await fails(Keyring.open(objects, FOLDER, plain), "NEWER_FORMAT");
});
