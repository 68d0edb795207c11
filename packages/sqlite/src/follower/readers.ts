import { type Connection, connect } from "../binding.js";
import { codeOf } from "../error-codes.js";

/** False if the statements met a lock. */
export function attempt(connection: Connection, sql: string): boolean {
  try {
    connection.exec(sql);
    return true;
  } catch (error) {
    if (connection.isTransaction) connection.exec("ROLLBACK");
    if (codeOf(error) === "SQLITE_BUSY") return false;
    throw error;
  }
}

/** Lets a pragma run on a schema that only the app's SQLite can parse. */
export const ON_ANY_SCHEMA = "PRAGMA writable_schema = ON;";

type Role = "newer" | "older" | "hold";

/** Read transactions, for a database that is not in WAL mode, or where we cannot lock single bytes. */
export class Readers {
  readonly #path: string;
  #connections: { [role in Role]?: Connection | undefined } = {};

  constructor(path: string) {
    this.#path = path;
  }

  isOpen(role: Role): boolean {
    return this.#connections[role]?.isTransaction ?? false;
  }

  /** False if the database is locked. */
  begin(role: Role): boolean {
    this.end(role);
    this.#connections[role] ??= connect(this.#path);
    return attempt(this.#connections[role], "BEGIN; PRAGMA schema_version");
  }

  /** Keeps the newer transaction as the older, so that no checkpoint passes it until that is ended. */
  age(): void {
    const { newer, older } = this.#connections;
    if (newer?.isTransaction) Object.assign(this.#connections, { newer: older, older: newer });
  }

  end(role: Role): void {
    if (this.isOpen(role)) this.#connections[role]?.exec("ROLLBACK");
  }

  close(): void {
    for (const connection of Object.values(this.#connections)) connection?.close();
    this.#connections = {};
  }
}
