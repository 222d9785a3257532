import { join } from "node:path";
import type { SQLInputValue } from "node:sqlite";
import {
  columnOf,
  type Database,
  isBusy,
  openDatabase,
  removeDatabase,
  rowsOf,
  valueOf,
} from "../../core/sqlite.js";
import { createWorkFolder } from "../../core/work-folder.js";

/** It is part of the file's name, so that no version opens another's. */
const CHECKPOINT_VERSION = 1;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS loops (loop INTEGER PRIMARY KEY, identity TEXT NOT NULL, state BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS turns (position INTEGER PRIMARY KEY, loop INTEGER NOT NULL, additions TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS archives (loop INTEGER NOT NULL, place TEXT NOT NULL, tar BLOB NOT NULL, PRIMARY KEY (loop, place));
`;

export interface Archive {
  place: string;
  /** Empty where there was nothing at the path. */
  tar: Uint8Array;
}

export interface SavedLoop {
  /** As it was after the latest turn. */
  state: Uint8Array;
  /** What each turn added, so that saving one takes no longer as the conversation grows. */
  additions: string[];
  archives: Archive[];
}

/** One sample's saved turns, by the number of the loop that took them. A turn is saved whole or not at all. */
export class CheckpointFile {
  readonly #database: Database;
  readonly #path: string;

  private constructor(database: Database, path: string) {
    this.#path = path;
    this.#database = database;
  }

  /** Undefined if another live run has it. The lock goes with the process, however that ends. */
  static claim(root: string, name: string): CheckpointFile | undefined {
    const path = join(createWorkFolder(root, "checkpoints"), `${name}.v${CHECKPOINT_VERSION}.db`);
    const database = openDatabase(path, { pageSize: 4096 });
    try {
      database.exec(`PRAGMA busy_timeout = 0; BEGIN IMMEDIATE; ${SCHEMA} COMMIT; BEGIN IMMEDIATE`);
      return new CheckpointFile(database, path);
    } catch (error) {
      database.close();
      if (isBusy(error)) return undefined;
      throw error;
    }
  }

  /** What was saved of a loop that began the same way. If it began otherwise, it and all after it are forgotten. */
  read(loop: number, identity: string): SavedLoop | undefined {
    const database = this.#database;
    const state = valueOf<Uint8Array>(
      database,
      "SELECT state FROM loops WHERE loop = ? AND identity = ?",
      loop,
      identity,
    );
    if (state === undefined) {
      for (const table of ["loops", "turns", "archives"])
        this.#run(`DELETE FROM ${table} WHERE loop >= ?`, loop);
      return undefined;
    }
    return {
      state,
      additions: [
        ...columnOf<string>(database, "SELECT additions FROM turns WHERE loop = ? ORDER BY position", loop),
      ],
      archives: [...rowsOf<Archive>(database, "SELECT place, tar FROM archives WHERE loop = ?", loop)],
    };
  }

  write(loop: number, identity: string, { state, additions, archives }: SavedLoop): void {
    this.#run("REPLACE INTO loops VALUES (?, ?, ?)", loop, identity, state);
    for (const turn of additions) this.#run("INSERT INTO turns (loop, additions) VALUES (?, ?)", loop, turn);
    for (const { place, tar } of archives)
      this.#run("REPLACE INTO archives VALUES (?, ?, ?)", loop, place, tar);
    // The open transaction is the lock.
    this.#database.exec("COMMIT; BEGIN IMMEDIATE");
  }

  close({ remove }: { remove: boolean }): void {
    const isEmpty = this.#database.prepare("SELECT 1 FROM loops").get() === undefined;
    this.#database.close();
    if (remove || isEmpty) removeDatabase(this.#path);
  }

  #run(statement: string, ...values: SQLInputValue[]): void {
    this.#database.prepare(statement).run(...values);
  }
}
