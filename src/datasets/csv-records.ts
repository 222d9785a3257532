import { describeValue, SetupError } from "../core/errors.js";
import { countOf } from "../core/text.js";
import { type CsvOptions, findLayout } from "./csv-layout.js";
import { type CsvRow, isFilled, loadRowParser, QUOTING } from "./csv-rows.js";
import { countLineBreaks, type FileRecord, lineEnds } from "./records.js";

/** How exports for Excel write `007` to keep its zeros. */
const TEXT_FORMULA = /^="([^"]*)"$/;
/** Excel's way to name the delimiter. It pads this line like any other when it saves the file again. */
const SEP_LINE = /^"?sep=([^\r\n])"?[,;\t ]*(?=[\r\n])/i;

/** Reads a table. Every value stays text. `input` is the name of a column, if one is known. */
export async function parseCsvRecords(
  whole: string,
  file: string,
  options: CsvOptions & { input: string | undefined },
): Promise<FileRecord[]> {
  const parseRows = await loadRowParser(file);
  const [sepLine = "", declared] = SEP_LINE.exec(whole) ?? [];
  const text = whole.slice(sepLine.length);
  const layout = findLayout(text, file, { ...options, delimiter: options.delimiter ?? declared }, parseRows);
  const { delimiter } = layout;
  // csv-parse is slow on rows that differ in length from its first, so it must not start on a title.
  const firstLine = layout.header?.line ?? 1;
  const start = [...lineEnds(text).take(firstLine - 1)].at(-1);
  const rows = parseRows(text.slice(start), { delimiter, trim: layout.isPadded }, firstLine);
  checkQuotes(rows, text, delimiter, file);

  const names = columnNames(options.columns ?? rows.shift()?.cells ?? [], `${file}:${firstLine}`);
  return rows.map(({ cells, line }) => {
    const origin = `${file}:${line}`;
    const problem = findRowProblem(cells, names, delimiter);
    if (problem !== undefined) {
      const hint = line === rows[0]?.line ? ` If this row is the header, set { headerLine: ${line} }.` : "";
      throw new SetupError(`${origin}: ${problem}${hint}`);
    }
    const record: Record<string, unknown> = {};
    names.forEach((name, index) => {
      const cell = cells[index];
      if (name !== "") record[name] = cell?.[0] === "=" ? cell.replace(TEXT_FORMULA, "$1") : cell;
    });
    return { record, origin };
  });
}

/** Without the empty ones at the end. Others, such as that of pandas' index, are columns that nothing can ask for. */
function columnNames(header: readonly string[], origin: string): string[] {
  const names = header.slice(0, header.findLastIndex(isFilled) + 1).map((name) => name.trim());
  const seen = new Set<string>();
  for (const name of names.filter(isFilled)) {
    if (seen.has(name))
      throw new SetupError(`${origin}: two columns are named ${describeValue(name)}. Rename one.`);
    seen.add(name);
  }
  return names;
}

function findRowProblem(
  cells: readonly string[],
  names: readonly string[],
  delimiter: string,
): string | undefined {
  const count =
    cells.length > names.length ? Math.max(names.length, cells.findLastIndex(isFilled) + 1) : cells.length;
  if (count !== names.length) {
    const fix =
      count > names.length
        ? `Put quotes around a value that holds ${JSON.stringify(delimiter)}, or give every column a name.`
        : "Add the missing values, or put quotes around one that holds a line break.";
    return `the row has ${countOf(count, "value")}, but the header names ${countOf(names.length, "column")} (${describeValue(names.join(delimiter))}). ${fix}`;
  }
  // A file that was joined on may have brought its byte-order mark, which `trim` removes.
  const repeatsHeader = names.length > 1 && names.every((name, index) => name === cells[index]?.trim());
  return repeatsHeader ? "the row repeats the header, as when two files are joined. Delete it." : undefined;
}

/**
 * A bare quote, as in 5" nail, is allowed. But then a quote that is never closed swallows the rows up to the next one,
 * and one after a space stays in its value. Such a value is not in the file in its properly quoted form.
 */
function checkQuotes(rows: readonly CsvRow[], text: string, delimiter: string, file: string): void {
  let searched = 0;
  for (const { cells, line } of rows) {
    for (const cell of cells) {
      if (!/^ *"/.test(cell)) continue;
      if (cell.startsWith('"') && !cell.includes(delimiter) && countLineBreaks(cell) === 0) continue;
      searched = text.indexOf(`"${cell.replaceAll('"', '""')}"`, searched);
      if (searched === -1) {
        throw new SetupError(
          `${file}:${line}: the quotes in ${describeValue(cell)} are misplaced. ${QUOTING}`,
        );
      }
    }
  }
}
