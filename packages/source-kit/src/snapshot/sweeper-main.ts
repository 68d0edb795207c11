// Removes a drill's folder once the process that made it lets go, or dies.
import { rmSync } from "node:fs";

const sweep = (): void =>
  rmSync(process.argv[2] as string, { recursive: true, force: true, maxRetries: 3 });

if (process.connected) process.on("disconnect", sweep);
else if (process.send) sweep();
