// One long call as a real process. It says "halted" at the given point, and waits there for a message.
import { once } from "node:events";
import { backup, openRepository, recover } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore, storeSource } from "@stillopen/store";

const { job, store: path, other, repository: folder, options, halts } = JSON.parse(process.argv[2]);
process.on("disconnect", () => process.exit());

async function halt() {
  process.send(`halted ${++halt.count}`);
  await once(process, "message");
}
halt.count = 0;

/** `halts` are steps, in order. One counts once it has done something. */
async function onProgress({ step, done }) {
  if (step !== halts?.[0] || done === 0) return;
  halts.shift();
  await halt();
}

const repository = folder && (await openRepository(local(folder), { encryption: false }));

/** Halts with this source's commits held. */
function halting(source) {
  async function openSession(purpose) {
    const session = await source.openSession(purpose);
    const prepare = session.prepare.bind(session);
    session.prepare = async () => ({ ...(await prepare()), confirm: halt });
    return session;
  }
  return { ...source, openSession };
}

async function* endless() {
  for (let index = 0; ; index++) yield { key: index, value: "filler ".repeat(10_000) };
}

const jobs = {
  backup: () => backup(local(path), repository, { ...options, onProgress }),
  together: () => backup([halting(storeSource(local(path), {})), local(other)], repository),
  hold: async () => (await openStore(local(path), { readOnly: true })).hold(halt),
  load: async () => (await openStore(local(path))).loadUnlogged("set", endless(), { onProgress }),
  recover: () => recover(local(path), { ...options, survivingLogs: local(other), onProgress }),
};
await jobs[job]();
process.disconnect();
