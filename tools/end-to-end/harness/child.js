import { fork } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";

/**
 * Runs a script as a real process, with `input` as JSON in its first argument. It is killed when
 * the test ends, if it is still there.
 */
export function startChild(script, input, env = {}) {
  const child = fork(script, [JSON.stringify(input)], {
    env: { ...process.env, ...env },
    execArgv: [],
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  const messages = [];
  child.on("message", (message) => messages.push(message));
  const exited = once(child, "close").then(([code, signal]) => code ?? signal);
  const kill = () => child.kill("SIGKILL") && exited;
  onTestFinished(async () => void (await kill()));
  return {
    pid: child.pid,
    messages,
    /** Its exit code, or the signal's name. */
    exited,
    kill,
    pause: () => child.kill("SIGSTOP"),
    resume: () => child.kill("SIGCONT"),
    // If it has just died, `message` and `exited` say how, and not that the pipe is broken.
    send: (message) => child.send(message, () => {}),
    /** The first message, past or future, that passes the test. */
    async message(wanted = () => true) {
      const died = exited.then((how) => ({ how }));
      while (!messages.some(wanted)) {
        const { how } = await Promise.race([once(child, "message"), died]);
        if (how !== undefined && !messages.some(wanted)) throw new Error(`The child ended: ${how}`);
      }
      return messages.find(wanted);
    },
  };
}
