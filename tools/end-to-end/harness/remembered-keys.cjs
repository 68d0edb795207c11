// Loaded into the tests' processes by NODE_OPTIONS. A test opens one repository with one passphrase in
// many processes, and each would spend a quarter of a second on the same scrypt. Here the first
// derives the key for real, and the others read its result. The installed packages' checks go without.
const crypto = require("node:crypto");
const { mkdirSync, readFileSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");

const FOLDER = join(__dirname, "../node_modules/.cache/derived-keys");
const derive = crypto.scrypt;

/** A process that runs as another user, or has run out of descriptors, only saves no time. */
function unlessRefused(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

crypto.scrypt = (passphrase, salt, length, options, done) => {
  const inputs = JSON.stringify([passphrase, salt, length, options]);
  const file = join(FOLDER, crypto.createHash("sha256").update(inputs).digest("hex"));
  const known = unlessRefused(() => readFileSync(file));
  if (known?.length === length) return process.nextTick(done, null, known);
  derive(passphrase, salt, length, options, (error, key) => {
    unlessRefused(() => {
      mkdirSync(FOLDER, { recursive: true });
      writeFileSync(file, key);
    });
    done(error, key);
  });
};

module.exports = { FOLDER };
