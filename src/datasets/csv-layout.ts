import { SetupError } from "../core/errors.js";
import { type CsvRow, DELIMITERS, isFilled, type ParseRows } from "./csv-rows.js";
import { plainName } from "./field-lookup.js";
import { countLineBreaks } from "./records.js";

export interface CsvOptions {
  /** Default: that of a `sep=` line, or else whichever of comma, semicolon, tab and bar makes a table. */
  delimiter?: string;
  /** The line, from 1, that names the columns. Default: the first that is not a title. */
  headerLine?: number;
  /** The names of the columns, for a file that has no header. */
  columns?: readonly string[];
}

export interface CsvLayout {
  delimiter: string;
  /** Absent when the options name the columns. */
  header: CsvRow | undefined;
  /** The header has a space after each delimiter, so such spaces are layout and not part of the values. */
  isPadded: boolean;
}

const PREVIEW_ROWS = 100;
const PREVIEW_LENGTH = 200_000;

/** Works out the delimiter and the header from the first rows. `input` is the name of a column, if one is known. */
export function findLayout(
  text: string,
  file: string,
  options: CsvOptions & { input: string | undefined },
  parseRows: ParseRows,
): CsvLayout {
  const preview = text.slice(0, PREVIEW_LENGTH);
  const to = PREVIEW_ROWS + (options.headerLine ?? 0);
  const [best, second] = (options.delimiter === undefined ? DELIMITERS : [options.delimiter])
    .map((delimiter) => {
      const rows = parseRows(preview, { delimiter, to, skip_records_with_error: true });
      return { delimiter, ...judgeTable(rows, options) };
    })
    .toSorted((a, b) => compareMerits(b.merits, a.merits));
  if (best === undefined || (best.header === undefined && options.headerLine !== undefined)) {
    throw new SetupError(`${file}:${options.headerLine}: "headerLine" names a line on which no row starts.`);
  }
  const { delimiter, header, merits } = best;
  const later = header?.cells.slice(1).filter(isFilled) ?? [];
  if (second !== undefined && later.length > 0 && compareMerits(merits, second.merits) === 0) {
    throw new SetupError(
      `${file}:${header?.line}: both ${JSON.stringify(delimiter)} and ${JSON.stringify(second.delimiter)} divide ` +
        `this file into columns. Choose with { delimiter: ${JSON.stringify(delimiter)} }.`,
    );
  }
  if (options.columns !== undefined) return { delimiter, header: undefined, isPadded: false };
  return { delimiter, header, isPadded: later.length > 0 && later.every((name) => name.startsWith(" ")) };
}

/** Finds the header, and lists the signs that these rows are the file's table, the strongest first. */
function judgeTable(
  rows: readonly CsvRow[],
  { input, headerLine, columns }: CsvOptions & { input: string | undefined },
): { header: CsvRow | undefined; merits: number[] } {
  const namesInput = ({ cells }: CsvRow): boolean =>
    input !== undefined &&
    cells.some((cell) => plainName(cell.replace(/^ +"(.*)"$/, "$1")) === plainName(input));
  let header = rows[0];
  if (headerLine !== undefined) header = rows.find(({ line }) => line === headerLine);
  else if (columns === undefined) header = findHeader(rows, namesInput);
  if (header === undefined) return { header, merits: [0, 0, 0, 0] };
  const width = columns?.length ?? header.cells.length;
  const table = rows.slice(rows.indexOf(header));
  const evenShare = table.filter(({ cells }) => cells.length === width).length / table.length;
  const hasColumns = header.cells.length > 1 && width > 1;
  return { header, merits: [Number(namesInput(header)), Number(hasColumns), evenShare, -header.line] };
}

function findHeader(rows: readonly CsvRow[], namesInput: (row: CsvRow) => boolean): CsvRow | undefined {
  const filled = ({ cells }: CsvRow): number => cells.filter(isFilled).length;
  const isComment = ({ cells }: CsvRow): boolean => /^#\s+\S/.test(cells[0] ?? "");
  const start = rows.findIndex((row) => filled(row) > 1);
  const table = start === -1 ? [] : rows.slice(start).filter((row) => !isComment(row));
  // One column of text may hold a delimiter here and there, but hardly in every row.
  const isWide =
    table.length > 1 &&
    start <= 2 * table.length &&
    table.filter((row) => row.cells.length > 1).length >= 0.9 * table.length;
  const isTitle = (row: CsvRow): boolean => isWide && filled(row) === 1 && isFilled(row.cells[0] ?? "");
  // Rows that look like data are never passed over: a cell further down may say "input" by chance.
  const named = rows.filter((row, index) => {
    if (!namesInput(row)) return false;
    const above = rows.slice(0, index);
    const followsGap =
      row.line > (above.at(-1)?.line ?? 0) + 1 && !above.some(({ cells }) => cells.some(countLineBreaks));
    return followsGap || above.every((other) => filled(other) < filled(row) || isComment(other));
  });
  return (
    named.find((row) => !isTitle(row)) ??
    named[0] ??
    rows.find((row) => !isTitle(row) && !isComment(row)) ??
    rows[0]
  );
}

function compareMerits(a: readonly number[], b: readonly number[]): number {
  return a.map((merit, index) => merit - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
}
