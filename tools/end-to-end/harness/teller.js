// One updater process. It writes down each transfer before trying it, and again once acknowledged.
import { appendFileSync } from "node:fs";
import { openSpec } from "./locations.js";

const {
  spec,
  name,
  diary,
  accounts: count,
  inFlight,
  pauseMs,
  clockSkewMs,
} = JSON.parse(process.argv[2]);
const realNow = Date.now;
Date.now = () => realNow() + clockSkewMs;

let stopping = false;
process.on("message", () => {
  stopping = true;
});
process.on("disconnect", () => process.exit());

const store = await openSpec(spec);
// Tokens go by order of first use, so tellers differ in what they mean by one.
const order = Number(name.slice(1)) % 2 ? ["accounts", "journal"] : ["journal", "accounts"];
const sets = {};
for (const each of order) sets[each] = await store.dataSet(each);
const note = (entry) => appendFileSync(diary, `${JSON.stringify(entry)}\n`);

let serial = 0;
async function transferOnce() {
  const id = `${name}-${++serial}`;
  const from = (serial * 7919 + process.pid) % count;
  const to = (from + 1 + ((serial * 104729) % (count - 1))) % count;
  const transfer = { from, to, amount: 1 + (serial % 9) };
  note({ id, transfer });
  try {
    const { position, time } = await store.transaction(async (tx) => {
      const [a, b] = await Promise.all([tx.get(sets.accounts, from), tx.get(sets.accounts, to)]);
      if (order[0] === "journal") tx.put(sets.journal, id, transfer);
      tx.put(sets.accounts, from, { ...a, balance: a.balance - transfer.amount });
      tx.put(sets.accounts, to, { ...b, balance: b.balance + transfer.amount });
      tx.put(sets.journal, id, transfer);
    });
    note({ id, position, time });
  } catch (error) {
    if (error.name !== "StillOpenError") throw error;
    note({ id, failed: error.code, message: error.message });
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

process.send("open");
await Promise.all(
  Array.from({ length: inFlight }, async () => {
    while (!stopping) {
      await transferOnce();
      if (pauseMs) await new Promise((resolve) => setTimeout(resolve, pauseMs));
    }
  }),
);
await store.close();
process.disconnect();
