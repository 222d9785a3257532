import { rmSync } from "node:fs";
import type { DatabaseSync, DatabaseSyncOptions, SQLInputValue } from "node:sqlite";
import { pathToFileURL } from "node:url";
import { now } from "./clock.js";

export type Database = DatabaseSync;

const BUSY_TIMEOUT = 30_000;
const SQLITE_BUSY = 5;

export function connect(path: string | URL, options: DatabaseSyncOptions = {}): Database {
  return new (process.getBuiltinModule("node:sqlite").DatabaseSync)(path, options);
}

/** Opens a database that several processes can use at once, and whose commits outlive `kill -9`. */
export function openDatabase(
  path: string,
  options: { fileMustExist?: boolean; pageSize?: number; readonly?: boolean } = {},
): Database {
  // An onlooker would rather try again than wait.
  if (options.readonly) return connect(path, { readOnly: true, timeout: 100 });
  // A sample takes several kilobytes, and each page is a write of its own.
  const { fileMustExist = false, pageSize = 32_768 } = options;
  const location = fileMustExist ? new URL("?mode=rw", pathToFileURL(path)) : path;
  const database = connect(location, { timeout: BUSY_TIMEOUT });
  try {
    database.exec(`PRAGMA page_size = ${pageSize}`);
    useWriteAheadLog(database);
    database.exec("PRAGMA synchronous = NORMAL");
  } catch (error) {
    database.close();
    throw error;
  }
  return database;
}

/** SQLite does not wait its turn for this switch, so processes that create one file together must do so themselves. */
function useWriteAheadLog(database: Database): void {
  for (const deadline = now() + BUSY_TIMEOUT; ;) {
    try {
      return database.exec("PRAGMA journal_mode = WAL");
    } catch (error) {
      if (!isBusy(error) || now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + Math.random() * 10);
    }
  }
}

/** Whether another connection held a lock. The low byte of a code is its kind. */
export function isBusy(error: unknown): boolean {
  return (((error as { errcode?: number }).errcode ?? 0) & 0xff) === SQLITE_BUSY;
}

/** Does all of `work` or none of it. Within another transaction, it is part of that one. */
export function inTransaction<Result>(database: Database, work: () => Result): Result {
  if (database.isTransaction) return work();
  database.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    database.exec("COMMIT");
    return result;
  } finally {
    // After some faults, such as a full disk, SQLite has rolled back already.
    if (database.isTransaction) database.exec("ROLLBACK");
  }
}

/** A query's rows, read one by one. */
export function* rowsOf<Row>(database: Database, query: string, ...values: SQLInputValue[]): Generator<Row> {
  yield* database.prepare(query).iterate(...values) as Iterable<Row>;
}

/** The first value of each of a query's rows. */
export function* columnOf<Value>(
  database: Database,
  query: string,
  ...values: SQLInputValue[]
): Generator<Value> {
  for (const row of rowsOf<Record<string, Value>>(database, query, ...values))
    yield Object.values(row)[0] as Value;
}

export function valueOf<Value>(
  database: Database,
  query: string,
  ...values: SQLInputValue[]
): Value | undefined {
  const [value] = columnOf<Value>(database, query, ...values);
  return value;
}

/** A database's own file, and those that SQLite may keep beside it. */
export function databaseFiles(path: string): string[] {
  return [path, `${path}-wal`, `${path}-shm`];
}

export function removeDatabase(path: string): void {
  for (const file of databaseFiles(path)) rmSync(file, { force: true, maxRetries: 5 });
}
