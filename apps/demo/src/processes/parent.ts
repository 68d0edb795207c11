import { once } from "node:events";

/** A child's first message. From here on the child ends when its parent does. */
export async function orders<T>(): Promise<T> {
  process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
  const [message] = await once(process, "message");
  return message;
}

/** Resolves once the message has left this process, so that no kill can take it back. */
export function tellParent(message: object): Promise<void> {
  return new Promise((resolve, reject) => {
    process.send?.(message, (error: Error | null) => (error ? reject(error) : resolve()));
  });
}
