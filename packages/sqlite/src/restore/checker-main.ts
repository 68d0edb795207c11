// The child process that checks a restored file. It loads little of ours, so that it starts quickly.
import { connect } from "../binding.js";
import { codeOf } from "../error-codes.js";
import type { Verdict } from "./checker.js";
import { examine } from "./examination.js";

const database = connect(process.argv[2] as string);

function verdict(): Verdict {
  try {
    return examine(database);
  } catch (error) {
    const [code, { message }] = [codeOf(error), error as Error];
    if (!code.startsWith("SQLITE_")) throw error;
    return /^SQLITE_(CORRUPT|NOTADB)/.test(code)
      ? { broken: message }
      : { failure: { code, message } };
  }
}

process.on("message", () => {
  const found = verdict();
  database.close();
  process.send?.(found);
});
process.send?.("open");
