import { StillOpenError } from "@stillopen/core";

/** better-sqlite3 is optional, so that an install which cannot build it still serves for stores. */
export async function requireAddon(): Promise<void> {
  try {
    const { default: Database } = await import("better-sqlite3");
    // The import alone does not load the compiled part.
    new Database(":memory:").close();
  } catch (cause) {
    throw new StillOpenError(
      "UNSUPPORTED",
      `SQLite needs the package better-sqlite3, which is missing, or not built for Node ${process.versions.node}.`,
      {
        cause,
        hint: "Run `npm install better-sqlite3@12 && npm rebuild better-sqlite3`; it downloads a binary, or else needs Python and a C++ compiler. With pnpm, allow its build: `pnpm approve-builds`.",
      },
    );
  }
}
