// Runs Azurite's blob service, with its arguments. By default it closes a connection after five idle
// seconds, which races with its reuse: a fault that no test asked for. Its own flag for that has no effect.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
require("azurite/dist/src/blob/utils/constants.js").DEFAULT_BLOB_KEEP_ALIVE_TIMEOUT = 3600;
require("azurite/dist/src/blob/main.js");
