import type { Definition } from "../command.js";
import { backupCommand } from "./backup.js";
import { detachCommand } from "./detach.js";
import { driverCheckCommand } from "./driver-check.js";
import { exportCommand } from "./export.js";
import { importCommand } from "./import.js";
import { listCommand } from "./list.js";
import { restoreCommand } from "./restore.js";
import { verifyCommand } from "./verify.js";

/** In the order of the help. */
export const COMMANDS: readonly Definition[] = [
  importCommand,
  exportCommand,
  backupCommand,
  restoreCommand,
  listCommand,
  verifyCommand,
  detachCommand,
  driverCheckCommand,
];
