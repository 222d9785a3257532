import { existsSync } from "node:fs";
import { connect, type Database, isBusy } from "./sqlite.js";

/** A connection that is collected as garbage would let its lock go. */
const held: Database[] = [];

/**
 * Locks a file until this process ends, however it ends. Unlike a process id, which may be reused or belong to another
 * container, the lock cannot outlive its owner. Node has no file locks, so SQLite takes it.
 */
export function lockForLife(path: string): void {
  const database = connect(path, { timeout: 5000 });
  database.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  held.push(database);
}

export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  const database = connect(path, { readOnly: true });
  try {
    database.exec("PRAGMA schema_version");
    return false;
  } catch (error) {
    if (isBusy(error)) return true;
    throw error;
  } finally {
    database.close();
  }
}
