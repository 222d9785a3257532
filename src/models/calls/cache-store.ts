import { join, resolve } from "node:path";
import type { SQLInputValue, StatementSync } from "node:sqlite";
import { now } from "../../core/clock.js";
import { errorMessage, SetupError } from "../../core/errors.js";
import { type Database, inTransaction, openDatabase, valueOf } from "../../core/sqlite.js";
import { createWorkFolder, workFolder } from "../../core/work-folder.js";

/** Covers the table, the form of replies and how keys are made. */
export const CACHE_VERSION = 1;
export const DAY = 86_400_000;

export interface CacheEntry {
  key: string;
  model: string;
  /** Milliseconds since 1970. */
  created: number;
  expires: number;
  /** JSON text. */
  reply: string;
}

export interface ModelTotals {
  model: string;
  entries: number;
  expired: number;
  bytes: number;
  newest: number;
}

/** Entries must meet every condition given. */
export interface EntryFilter {
  model?: string;
  createdBefore?: number;
  expiresBefore?: number;
}

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS replies (
    key TEXT PRIMARY KEY, model TEXT NOT NULL, created INTEGER NOT NULL, expires INTEGER NOT NULL, reply TEXT NOT NULL
  );
  PRAGMA user_version = ${CACHE_VERSION};`;

const FILTER = `(@model IS NULL OR model = @model) AND (@createdBefore IS NULL OR created < @createdBefore)
  AND (@expiresBefore IS NULL OR expires < @expiresBefore)`;

/** The file is there, but is damaged, locked or of another version. */
export class UnreadableCacheError extends SetupError {}

export function cachePath(root: string): string {
  return join(workFolder(root, "cache"), "replies.db");
}

/** The replies of one project, which any number of workers and runs may use at once. */
export class CacheStore {
  readonly #database: Database;
  readonly #select: StatementSync;
  readonly #upsert: StatementSync;

  constructor(root: string) {
    const path = resolve(cachePath(root));
    let database: Database | undefined;
    try {
      createWorkFolder(root, "cache");
      database = openDatabase(path, { pageSize: 4096 });
      const version = valueOf(database, "PRAGMA user_version");
      if (version === 0) database.exec(`BEGIN IMMEDIATE; ${SCHEMA} COMMIT;`);
      else if (version !== CACHE_VERSION) throw new Error("another version of vitest-assay wrote it");
      this.#select = database.prepare("SELECT reply FROM replies WHERE key = ? AND created >= ?");
      this.#upsert = database.prepare(`
        INSERT INTO replies VALUES (@key, @model, @created, @expires, @reply) ON CONFLICT DO UPDATE
        SET created = @created, expires = @expires, reply = @reply WHERE created < @staleBefore`);
    } catch (error) {
      database?.close();
      if (error instanceof SetupError) throw error;
      throw new UnreadableCacheError(
        `Cannot use the reply cache ${path}: ${errorMessage(error)}. Run "npx assay cache clear", or set ASSAY_CACHE=off.`,
      );
    }
    this.#database = database;
  }

  get(key: string, staleBefore: number): string | undefined {
    return this.#select.get(key, staleBefore)?.reply as string | undefined;
  }

  /** Says whether the entry was stored. One that is there already stays, unless it is stale. */
  put({ key, model, created, expires, reply }: CacheEntry, staleBefore: number): boolean {
    return this.#upsert.run({ key, model, created, expires, reply, staleBefore }).changes > 0;
  }

  /** Makes a reply too old for any run that can ask again. */
  expire(key: string): void {
    this.#database.prepare("UPDATE replies SET created = 0, expires = 0 WHERE key = ?").run(key);
  }

  /** Stores all of the entries or none, keeping the newer where a key is taken. Says how many it stored. */
  merge(entries: readonly CacheEntry[]): number {
    return inTransaction(
      this.#database,
      () => entries.filter((entry) => this.put(entry, entry.created)).length,
    );
  }

  entries(filter: EntryFilter): IterableIterator<CacheEntry> {
    return this.#database
      .prepare(`SELECT * FROM replies WHERE ${FILTER} ORDER BY key`)
      .iterate(bound(filter)) as unknown as IterableIterator<CacheEntry>;
  }

  totals(filter: EntryFilter): ModelTotals[] {
    return this.#database
      .prepare(
        `SELECT model, count(*) AS entries, sum(expires < @now) AS expired, sum(octet_length(reply)) AS bytes,
          max(created) AS newest FROM replies WHERE ${FILTER} GROUP BY model ORDER BY model`,
      )
      .all({ ...bound(filter), now: now() }) as unknown as ModelTotals[];
  }

  /** Deletes entries, gives their space back, and says how many they were. */
  remove(filter: EntryFilter): number {
    const { changes } = this.#database.prepare(`DELETE FROM replies WHERE ${FILTER}`).run(bound(filter));
    if (changes > 0) this.#database.exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);");
    return Number(changes);
  }

  close(): void {
    this.#database.close();
  }
}

function bound({ model, createdBefore, expiresBefore }: EntryFilter): Record<string, SQLInputValue> {
  return { model: model ?? null, createdBefore: createdBefore ?? null, expiresBefore: expiresBefore ?? null };
}
