import type { Definition } from "../command.js";
import { backupCommand } from "./backup.js";
import { compactCommand } from "./compact.js";
import { detachCommand } from "./detach.js";
import { driverCheckCommand } from "./driver-check.js";
import { exportCommand } from "./export.js";
import { foldCommand } from "./fold.js";
import { getCommand } from "./get.js";
import { historyCommand } from "./history.js";
import { holdCommand } from "./hold.js";
import { importCommand } from "./import.js";
import { listCommand } from "./list.js";
import { markCommand } from "./mark.js";
import { passphraseCommand } from "./passphrase.js";
import { protectCommand } from "./protect.js";
import { pruneCommand } from "./prune.js";
import { recoverCommand } from "./recover.js";
import { restoreCommand } from "./restore.js";
import { statusCommand } from "./status.js";
import { undoCommand } from "./undo.js";
import { verifyCommand } from "./verify.js";

/** In the order of the help. */
export const COMMANDS: readonly Definition[] = [
  importCommand,
  exportCommand,
  backupCommand,
  restoreCommand,
  listCommand,
  verifyCommand,
  protectCommand,
  statusCommand,
  pruneCommand,
  compactCommand,
  foldCommand,
  markCommand,
  getCommand,
  historyCommand,
  undoCommand,
  holdCommand,
  recoverCommand,
  detachCommand,
  passphraseCommand,
  driverCheckCommand,
];
