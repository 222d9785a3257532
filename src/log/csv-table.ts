import { tmpdir } from "node:os";
import { csvCell, lineOfCells } from "./csv.js";
import type { Span } from "./json-cursor.js";
import { ScratchFile } from "./scratch-file.js";

/** In characters. */
const KEPT_IN_MEMORY = 1_000_000;

/** A row's cells, in the order in which their columns were found. */
type Cells = (string | null)[];

/** Rows whose columns are known only after the last one. Until then, most of them wait on the disk. */
export class CsvTable {
  readonly #places = new Map<string, number>();
  readonly #shelved: (Cells[] | { file: ScratchFile; span: Span })[] = [];
  #rows: Cells[] = [];
  #size = 0;
  #file: ScratchFile | undefined;

  get columnCount(): number {
    return this.#places.size;
  }

  get columns(): string[] {
    return [...this.#places.keys()];
  }

  add(row: ReadonlyMap<string, unknown>): void {
    const cells: Cells = [];
    row.forEach((value, column) => {
      const cell = csvCell(value);
      cells[this.#places.getOrInsert(column, this.#places.size)] = cell;
      this.#size += cell.length;
    });
    this.#rows.push(cells);
    if ((this.#size += cells.length) > KEPT_IN_MEMORY) this.#shelve();
  }

  *lines(columns: readonly string[]): Generator<string> {
    const places = columns.map((column) => this.#places.get(column) ?? -1);
    const lineOf = (cells: Cells): string => lineOfCells(places.map((place) => cells[place] ?? ""));
    for (const block of [...this.#shelved, this.#rows]) {
      const rows = Array.isArray(block)
        ? block
        : (JSON.parse(String(block.file.read(...block.span))) as Cells[]);
      yield* rows.map(lineOf);
    }
  }

  #shelve(): void {
    const rows = this.#rows;
    try {
      const file = (this.#file ??= new ScratchFile(tmpdir()));
      const start = file.size;
      file.append(Buffer.from(JSON.stringify(rows)));
      this.#shelved.push({ file, span: [start, file.size] });
    } catch {
      // On a full disk they stay in memory.
      this.#shelved.push(rows);
    }
    [this.#rows, this.#size] = [[], 0];
  }
}
