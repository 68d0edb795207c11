// Runs a restore or a drill of the guide's LevelDB, and is killed just before its nth move or removal of files.
import fs from "node:fs";
import { createRequire, syncBuiltinESMExports } from "node:module";

const { module, repository: at, path, options, killAt, noExchange } = JSON.parse(process.argv[2]);
const die = () => process.kill(process.pid, "SIGKILL");
const extensions = createRequire(
  createRequire(import.meta.resolve("@stillopen/driver-local")).resolve("fs-native-extensions"),
)(`./prebuilds/${process.platform}-${process.arch}/fs-native-extensions.node`);
if (noExchange) {
  extensions.swapSync = () => {
    throw Object.assign(new Error("invalid argument"), { code: "EINVAL" });
  };
}
let steps = 0;
for (const [owner, name] of [
  [fs, "renameSync"],
  [fs, "rmSync"],
  [extensions, "swapSync"],
]) {
  const real = owner[name];
  owner[name] = (from, ...rest) => {
    if (fs.existsSync(from) && ++steps === killAt) die();
    return real(from, ...rest);
  };
}
syncBuiltinESMExports();

const { openRepository, restore, verify } = await import("@stillopen/backup");
const { local } = await import("@stillopen/driver-local");
const { level } = await import(module);
const repository = await openRepository(local(at), { encryption: false });
const onProgress = ({ step }) => step === killAt && die();
if (path) await restore(repository, await level(path), { ...options, onProgress });
else await verify(repository, { drill: true, onProgress });
