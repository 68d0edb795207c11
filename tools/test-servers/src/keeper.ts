// Runs as a process between a test and its server: node keeper.js <folder> <command> <arguments>.
// Its standard input closes however the parent ends, even by SIGKILL, and the server ends with it.
import { spawn } from "node:child_process";
import { rmSync } from "node:fs";

const [folder, command, ...commandArguments] = process.argv.slice(2) as [string, string];
const server = spawn(command, commandArguments, { stdio: ["ignore", "ignore", "inherit"] });
const endServer = (): boolean => server.kill("SIGKILL");

process.stdin.on("close", endServer).resume();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, endServer);
server.on("error", (error) => console.error(error.message));
server.on("close", () => {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  process.exit();
});
