// The process that reads a folder. The app's own must not: closing a file drops the process's locks
// on it, and the folder may hold a database that the app has open.
import { inOrder } from "@stillopen/core/internal";
import { diskError } from "@stillopen/source-kit/files";
import type { Reply, Request } from "../source/reader-process.js";
import { Service } from "./service.js";

const [service, oneAtATime] = [new Service(), inOrder()];

async function answer({ method, parameters }: Request): Promise<Reply> {
  try {
    return { result: await Reflect.apply(service[method], service, parameters) };
  } catch (error) {
    const { code, message, hint } = diskError(error, process.argv[2] as string);
    return { failure: { code, message, hint } };
  }
}

process.on("message", (request: Request) =>
  oneAtATime(async () => process.send?.(await answer(request), undefined, undefined, () => {})),
);
// A service manager signals every process at once, and the parent still has its last files to ship.
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => {});
process.on("disconnect", () => process.exit());
if (!process.connected) process.exit();
