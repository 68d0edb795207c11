// What the samples commit. Each step is one commit, and a change with no value is a deletion.
const account = (number) => [`account-${number}`, { owner: "the same words ".repeat(3), number }];

export const STEPS = [
  { create: "accounts" },
  { set: "accounts", changes: Array.from({ length: 12 }, (_, number) => account(number)) },
  { create: "kinds" },
  {
    set: "kinds",
    changes: [
      [-1.5, null],
      [0, [true, false, -0, 2 ** 53, 0.1]],
      ["", 2n ** 63n],
      ["a\0é😀", new Date("2001-02-03T04:05:06.007Z")],
      [["a", [1, "b"], []], { bytes: Buffer.of(0, 255), nested: { text: "é" } }],
      [Buffer.of(0, 255), "a key of bytes"],
    ],
  },
  { create: "dropped" },
  { set: "dropped", changes: [[1, "gone later"]] },
  { set: "accounts", changes: [["account-1", { number: -1 }], ["account-2"], account(12)] },
  { drop: "dropped" },
  { load: "loaded", changes: [1, 2, 3].map((key) => [key, `loaded ${key}`]) },
  { set: "kinds", changes: [[0, "changed"]] },
  { set: "accounts", changes: [["account-3"], account(13)] },
  { mark: "the mark" },
  { set: "loaded", changes: [[2], [4, "logged"]] },
  {
    set: "accounts",
    clear: { prefix: "account-1" },
    changes: [1, 10, 11, 12, 13].map((number) => [`account-${number}`]),
  },
  { set: "accounts", changes: [["account-4", "last"]] },
];

export const SQL = [
  "create table notes (id integer primary key, text); insert into notes values (1, 'one')",
  "insert into notes values (2, printf('%.900c', 'x'))",
  "update notes set text = 'changed' where id = 1",
  "insert into notes values (3, 'three')",
  "delete from notes where id = 2",
];

/** Changes to a folder. A text is a file's contents, and null removes the file. */
export const FILES = [
  { "a.txt": "first", empty: "", "sub/b.txt": "the same words ".repeat(30) },
  { "a.txt": "second", "sub/deep/c.txt": "c" },
  { empty: null, "d.txt": "d" },
  { "sub/deep/c.txt": "c again" },
];

/** One block of zeros, which is stored as a hole, and a part of another. */
export const LARGE_FILE = { "large é": `${"\0".repeat(65_536)}${"end".repeat(100)}` };
