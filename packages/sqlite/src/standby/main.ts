// The process that refreshes databases. Closing a file drops a process's SQLite locks on it, so this must
// not be done where an app may have the database open.
import { failureOf } from "../failure.js";
import { Keeper } from "./keeper.js";
import type { Reply, Request } from "./refresher.js";

const keepers = new Map<string, Keeper>();

async function answer({ path, follow, method, parameters }: Request): Promise<Reply> {
  try {
    if (method === "examine") keepers.set(path, new Keeper(path, follow));
    const keeper = keepers.get(path);
    if (method === "close") keepers.delete(path);
    return { path, result: keeper && (await Reflect.apply(keeper[method], keeper, parameters)) };
  } catch (error) {
    const { code, message, hint } = failureOf(error, path);
    return { path, failure: { code, message, hint } };
  }
}

process.on("message", async (request: Request) => {
  const reply = await answer(request);
  if (process.connected) process.send?.(reply, undefined, undefined, () => {});
});
// A service manager signals every process at once, and the parent still has to close its databases.
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => {});
process.on("disconnect", () => process.exit());
