// The followers' process: the only one of ours that ever opens a database in use.

import type { Reply, Request } from "../child.js";
import { failureOf, stopped } from "../failure.js";
import { PageSender } from "../page-pipe.js";
import { Service } from "./service.js";

const services = new Map<number, Service>();
const pages = new PageSender();

function send(reply: Reply): void {
  if (process.connected) process.send?.(withPagesPiped(reply), undefined, undefined, () => {});
}

async function close(follower: number): Promise<void> {
  await services.get(follower)?.close();
  if (services.delete(follower)) send({ ended: follower });
}

async function answer({ id, follower, path, method, parameters }: Request): Promise<void> {
  if (method === "close") return close(follower);
  if (method === "open")
    services.set(
      follower,
      new Service(
        () => close(follower),
        () => send({ news: follower }),
      ),
    );
  const service = services.get(follower);
  try {
    if (!service) throw stopped(path);
    send({ id, result: await Reflect.apply(service[method], service, parameters) });
  } catch (error) {
    const { code, message, hint } = failureOf(error, path);
    // The parent learns that this follower has ended, and asks the next one.
    if (code !== "CLOSED") send({ id, failure: { code, message, hint } });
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
  await Promise.all([...services.keys()].map(close));
  // An ordinary exit could close a connection that was left open on purpose.
  process.kill(process.pid, "SIGKILL");
}

process.on("message", answer);
// A service manager signals every process at once, and the parent still has its tail to ship.
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => {});
if (process.connected) process.on("disconnect", leave);
else void leave();
