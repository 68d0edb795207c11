// An app that checkpoints when it is told to, and reports how that ended.
import { Database } from "../../../tools/end-to-end/harness/database.js";

const db = new Database(JSON.parse(process.argv[2]), { timeout: 20_000 });
// Reading the schema later would take a reader slot.
db.exec("SELECT * FROM journal");
process.on("message", () => process.send(db.checkpoint("RESTART")));
process.send("ready");
