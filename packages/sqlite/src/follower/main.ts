// The follower's process: the only one of ours that ever opens a database in use.

import { wait } from "@stillopen/objects";
import type { Reply, Request } from "../child.js";
import { failureOf } from "../failure.js";
import { PageSender } from "../page-pipe.js";
import { Service } from "./service.js";

const LEAVE_MS = 5000;

const service = new Service(() => process.connected && process.disconnect());
const pages = new PageSender();
const database = process.argv[2] as string;

async function answer({ id, method, parameters }: Request): Promise<Reply> {
  try {
    return { id, result: await Reflect.apply(service[method], service, parameters) };
  } catch (error) {
    const { code, message, hint } = failureOf(error, database);
    return { id, failure: { code, message, hint } };
  }
}

function withPagesPiped(reply: Reply): Reply {
  const { bytes, ...result } = Object(reply.result);
  if (!(bytes instanceof Uint8Array)) return reply;
  const piped = bytes.length;
  pages.send(bytes);
  return { ...reply, result, piped };
}

async function leave(): Promise<void> {
  await Promise.race([service.close().catch(() => {}), wait(LEAVE_MS)]);
  // An ordinary exit could close a connection that was left open on purpose.
  process.kill(process.pid, "SIGKILL");
}

process.on("message", async (request: Request) => {
  const reply = await answer(request);
  process.send?.(withPagesPiped(reply), undefined, undefined, () => {});
});
// A service manager signals every process at once, and the parent still has its tail to ship.
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => {});
if (process.connected) process.on("disconnect", leave);
else void leave();
