import { constants } from "node:os";
import { isatty } from "node:tty";
import { runToEnd } from "../child-process.js";
import { log } from "./log.js";

const PASSED_ON = ["SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2"] as const;
/** A terminal sends these to the app itself, and many apps take a second one for an order to quit at once. */
const FROM_KEYBOARD = ["SIGINT", "SIGQUIT"] as const;

/** Runs the app with our input, output and signals. Resolves to its exit status, as a shell would give it. */
export async function runApp(command: readonly string[]): Promise<number> {
  const listeners = new Map<NodeJS.Signals, () => void>();
  try {
    const { status, signal } = await runToEnd(command, "inherit", (app) => {
      for (const name of PASSED_ON) listeners.set(name, () => app.kill(name));
      for (const name of FROM_KEYBOARD) listeners.set(name, () => isatty(0) || app.kill(name));
      for (const [name, listener] of listeners) process.on(name, listener);
      app.once("spawn", () => log("info", "app-started", { pid: app.pid }));
    });
    log("info", "app-ended", { status, signal });
    return signal ? 128 + constants.signals[signal] : (status as number);
  } finally {
    for (const [name, listener] of listeners) process.off(name, listener);
  }
}
