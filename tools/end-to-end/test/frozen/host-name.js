// Logs and leases name their host, and some read its name as they load. So this is imported first.
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";

os.hostname = () => "frozen";
syncBuiltinESMExports();
