import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { endOfTurn } from "../core/clock.js";
import { AssayError } from "../core/errors.js";
import type { EvalError } from "../core/events.js";
import { birthOf } from "../core/is-running.js";
import { parseLogJson, stringifyLogJson } from "../core/json.js";
import type { EvalLogHeader, EvalReduction, EvalSample } from "../core/log-format.js";
import { sampleKey } from "../core/log-format.js";
import {
  columnOf,
  type Database,
  inTransaction,
  openDatabase,
  removeDatabase,
  rowsOf,
  valueOf,
} from "../core/sqlite.js";
import { condenseSample } from "./condense-sample.js";
import { expandSample, type StoredSample } from "./expand-sample.js";
import { noteSampleBytes } from "./heap-growth.js";
import { inBlocks } from "./json-cursor.js";
import { passingBytes } from "./passing-bytes.js";
import { reductionsJson } from "./reductions-json.js";
import { holdsNonFiniteScore, summarise } from "./summary.js";

const BUFFER_VERSION = 1;
/** In characters. */
const LARGEST_BATCH = 1_000_000;

const SCHEMA = `
  CREATE TABLE parts (name TEXT PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE samples (position INTEGER PRIMARY KEY, key TEXT NOT NULL, summary TEXT NOT NULL, sample TEXT NOT NULL);
  PRAGMA user_version = ${BUFFER_VERSION};
`;

/** Reductions can be too large for one text, so they take a part for each block. */
const IS_REDUCTIONS = "name GLOB 'reductions*'";

/** Starts the name of a part that holds the outcome of a sample's test. */
const TEST = "test ";

/** Why a test failed, or null while it may still fail. One that passed has no outcome to keep. */
export type TestOutcome = EvalError | null | undefined;

/** Who turns the buffer into a log, and where. */
export interface BufferOwner {
  pid: number;
  birth?: string;
  host: string;
  logPath: string;
  /** Where the buffer was made. If it is elsewhere now, the project has moved. */
  bufferPath?: string;
}

interface Parts {
  owner: BufferOwner;
  header: EvalLogHeader;
  reductions: EvalReduction[];
}

/** A finished sample, as JSON. A later row for the same key replaces an earlier one. */
export interface BufferRow {
  position: number;
  key: string;
  summary: string;
  sample: Uint8Array;
}

/** One task's finished samples, on disk from the moment each ends until the log is whole. */
export class SampleBuffer {
  readonly #database: Database;
  readonly #path: string;
  /** These two stay after a commit that fails, in case the disk has room for the next. */
  #rows: [key: string, summary: string, sample: string][] = [];
  readonly #tests = new Map<string, TestOutcome>();
  #pendingLength = 0;
  #committed: Promise<void> | undefined;
  #saveAll: (() => void) | undefined;

  private constructor(database: Database, path: string) {
    // In kibibytes. Rows are written once and read once, so a large cache would only take memory.
    database.exec("PRAGMA cache_size = -2048");
    this.#path = path;
    this.#database = database;
  }

  static create(path: string, header: EvalLogHeader, owner: Omit<BufferOwner, "host">): SampleBuffer {
    const buffer = new SampleBuffer(openDatabase(path), path);
    // Each checkpoint waits for the disk, and most buffers are gone before one is of use.
    buffer.#database.exec("PRAGMA wal_autocheckpoint = 8192");
    inTransaction(buffer.#database, () => {
      buffer.#database.exec(SCHEMA);
      buffer.write({
        owner: { ...owner, birth: birthOf(owner.pid), host: hostname(), bufferPath: path },
        header,
      });
    });
    return buffer;
  }

  /** Undefined if the task has not set its buffer up, and so has no samples. */
  static open(path: string, { readonly = false }: { readonly?: boolean } = {}): SampleBuffer | undefined {
    if (!existsSync(path)) return undefined;
    const database = openDatabase(path, { fileMustExist: true, readonly });
    let version: unknown;
    try {
      version = valueOf(database, "PRAGMA user_version");
    } finally {
      if (version !== BUFFER_VERSION) database.close();
    }
    if (version === BUFFER_VERSION) return new SampleBuffer(database, path);
    if (version === 0) return undefined;
    throw new AssayError(`This buffer has format ${String(version)}. Upgrade vitest-assay to read it.`);
  }

  /** Resolves once the sample is committed. Samples that end in the same turn of the event loop share a commit. */
  append(sample: EvalSample): Promise<void> {
    const finite = !holdsNonFiniteScore(sample);
    const json = stringifyLogJson(condenseSample(sample), finite);
    noteSampleBytes(json.length);
    this.#rows.push([sampleKey(sample.id, sample.epoch), stringifyLogJson(summarise(sample), finite), json]);
    // Samples that end together would otherwise all be held as text at once.
    if ((this.#pendingLength += json.length) > LARGEST_BATCH) return Promise.try(() => this.#commit());
    return this.#commitSoon();
  }

  /** It shares a commit with the samples that are appended in this turn of the event loop. */
  noteTest(key: string, outcome: TestOutcome): Promise<void> {
    this.#tests.set(key, outcome);
    return this.#commitSoon();
  }

  #commitSoon(): Promise<void> {
    return (this.#committed ??= endOfTurn().then(() => this.#commit()));
  }

  #commit(): void {
    this.#committed = undefined;
    if (this.#rows.length + this.#tests.size === 0) return;
    if (this.#saveAll === undefined) {
      // Samples go in and out as bytes, since the driver takes twice as long over text that is not all ASCII.
      const insert = this.#database.prepare("INSERT INTO samples VALUES (NULL, ?, ?, CAST(? AS TEXT))");
      const replace = this.#database.prepare("REPLACE INTO parts VALUES (?, ?)");
      const remove = this.#database.prepare("DELETE FROM parts WHERE name = ?");
      this.#saveAll = () => {
        for (const [key, summary, sample] of this.#rows) insert.run(key, summary, passingBytes(sample));
        for (const [key, outcome] of this.#tests) {
          if (outcome === undefined) remove.run(TEST + key);
          else replace.run(TEST + key, stringifyLogJson(outcome));
        }
      };
    }
    inTransaction(this.#database, this.#saveAll);
    this.#rows = [];
    this.#pendingLength = 0;
    this.#tests.clear();
  }

  testOutcomes(): EvalLogHeader["test_outcomes"] {
    const query = `SELECT name, json FROM parts WHERE name GLOB '${TEST}*'`;
    const rows = [...rowsOf<{ name: string; json: string }>(this.#database, query)];
    if (rows.length === 0) return undefined;
    return Object.fromEntries(rows.map(({ name, json }) => [name.slice(TEST.length), JSON.parse(json)]));
  }

  write({ reductions, ...parts }: Partial<Parts>): void {
    // Results must not be on disk before the samples that they count.
    this.#commit();
    const replace = this.#database.prepare("REPLACE INTO parts VALUES (?, ?)");
    inTransaction(this.#database, () => {
      for (const [name, part] of Object.entries(parts)) replace.run(name, stringifyLogJson(part));
      if (reductions === undefined) return;
      this.#database.exec(`DELETE FROM parts WHERE ${IS_REDUCTIONS}`);
      let number = 0;
      for (const block of inBlocks(reductionsJson(reductions)))
        replace.run(`reductions ${String(number++).padStart(6, "0")}`, block);
    });
  }

  /** The JSON of the reductions, in blocks. Undefined if the task has not ended. */
  reductions(): Iterable<string> | undefined {
    const query = `SELECT json FROM parts WHERE ${IS_REDUCTIONS} ORDER BY name`;
    const blocks = { [Symbol.iterator]: () => columnOf<string>(this.#database, query) };
    return valueOf(this.#database, query) === undefined ? undefined : blocks;
  }

  read<Name extends "owner" | "header">(name: Name): Parts[Name] {
    const json = valueOf<string>(this.#database, "SELECT json FROM parts WHERE name = ?", name);
    return parseLogJson(json ?? "") as Parts[Name];
  }

  rowsAfter(position: number): Iterable<BufferRow> {
    const query =
      "SELECT position, key, summary, CAST(sample AS BLOB) AS sample FROM samples WHERE position > ?";
    return rowsOf(this.#database, query, position);
  }

  /** The sample as it was last saved. */
  sample(key: string): EvalSample | undefined {
    const query = "SELECT sample FROM samples WHERE key = ? ORDER BY position DESC LIMIT 1";
    const json = valueOf<string>(this.#database, query, key);
    return json === undefined ? undefined : expandSample(parseLogJson(json) as StoredSample);
  }

  summariesAfter(position: number): Omit<BufferRow, "sample">[] {
    const query = "SELECT position, key, summary FROM samples WHERE position > ?";
    return [...rowsOf<Omit<BufferRow, "sample">>(this.#database, query, position)];
  }

  samplesAt(positions: readonly number[]): string[] {
    const select = this.#database.prepare("SELECT sample FROM samples WHERE position = ?");
    return positions.flatMap((position) => (select.get(position)?.sample as string | undefined) ?? []);
  }

  /** The summary of each sample's last row. */
  summaries(): Iterable<string> {
    const query =
      "SELECT summary FROM samples WHERE position IN (SELECT max(position) FROM samples GROUP BY key)";
    return columnOf(this.#database, query);
  }

  /** Takes the buffer for this process alone. False if another has it open. */
  claim(): boolean {
    try {
      this.#database.exec(
        "PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT",
      );
      return true;
    } catch {
      return false;
    }
  }

  close(): void {
    if (!this.#database.isOpen) return;
    try {
      this.#commit();
    } finally {
      this.#database.close();
    }
  }

  remove(): void {
    // Closing tidies the file first, unless it has gone. Only Windows cannot delete a file that is open.
    if (process.platform === "win32") this.close();
    removeDatabase(this.#path);
    this.close();
  }
}
