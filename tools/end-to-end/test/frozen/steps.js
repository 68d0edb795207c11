// What make.js commits. Each step is one commit, and a change with no value is a deletion.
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
  { set: "accounts", changes: [["account-4", "last"]] },
];

export const SQL = [
  "create table notes (id integer primary key, text); insert into notes values (1, 'one')",
  "insert into notes values (2, printf('%.900c', 'x'))",
  "update notes set text = 'changed' where id = 1",
  "insert into notes values (3, 'three')",
  "delete from notes where id = 2",
];
