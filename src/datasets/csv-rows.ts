import type { CsvError, Options } from "csv-parse";
import { SetupError } from "../core/errors.js";
import { checkRecordCount, countLineBreaks, MAX_RECORDS } from "./records.js";

export interface CsvRow {
  cells: string[];
  line: number;
}

/** Gives the rows that are not blank, each with the line on which it starts. */
export type ParseRows = (
  text: string,
  options: Options & { delimiter: string },
  firstLine?: number,
) => CsvRow[];

export const DELIMITERS = [",", ";", "\t", "|"];

/** Blank ones included: a spreadsheet may write every one of its 1,048,576 rows. */
const MAX_ROWS = 2 * MAX_RECORDS + 2;

const LENIENT = {
  relax_quotes: true,
  relax_column_count: true,
  record_delimiter: ["\r\n", "\n", "\r"],
  to: MAX_ROWS,
};

export const QUOTING =
  'Put the whole value in quotes, with no space before them, and write a quote inside it as "".';

export function isFilled(cell: string): boolean {
  return /\S/.test(cell);
}

/** d3-dsv is several times quicker than csv-parse, but has no options, and misreads a stray quote without a word. */
export async function loadRowParser(file: string): Promise<ParseRows> {
  const [{ parse }, { dsvFormat }] = await Promise.all([import("csv-parse/sync"), import("d3-dsv")]);
  return (text, options, firstLine = 1) => {
    const rows: CsvRow[] = [];
    let [line, count] = [firstLine, 0];
    // csv-parse can report lines itself, but is much slower when it does.
    const add = (cells: string[]): undefined => {
      if (++count === MAX_ROWS) checkRecordCount(count, file);
      if (cells.some(isFilled)) rows.push({ cells, line });
      line = cells.reduce((sum, cell) => sum + countLineBreaks(cell), line + 1);
    };
    const { delimiter, ...others } = options;
    if (
      !Object.values(others).some(Boolean) &&
      DELIMITERS.includes(delimiter) &&
      closesQuotes(text, delimiter)
    )
      dsvFormat(delimiter).parseRows(text, add);
    else {
      try {
        parse(text, { ...LENIENT, ...options }).forEach(add);
      } catch (error) {
        const { code, records } = error as CsvError;
        if (typeof records !== "number" || !code.includes("QUOTE")) throw error;
        if (records > 0) parse(text, { ...LENIENT, ...options, to: records }).forEach(add);
        throw new SetupError(
          `${file}:${line}: a quote in this row is not closed where its value ends. ${QUOTING}`,
        );
      }
    }
    checkRecordCount(rows.length - 1, file);
    return rows;
  };
}

/** Whether every value that starts with a quote ends with one, and has only doubled ones between. */
function closesQuotes(text: string, delimiter: string): boolean {
  const isEdge = (at: number): boolean => {
    const mark = text[at];
    return mark === delimiter || mark === "\n" || mark === "\r" || mark === undefined;
  };
  for (let at = text.indexOf('"'); at !== -1; at = text.indexOf('"', at + 1)) {
    if (!isEdge(at - 1)) continue;
    at = text.indexOf('"', at + 1);
    while (at !== -1 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
    if (at === -1 || !isEdge(at + 1)) return false;
  }
  return true;
}
