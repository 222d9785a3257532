import { errorMessage, SetupError } from "../core/errors.js";
import { MAX_NESTING, parseLogJson } from "../core/json.js";
import { quoteLongIntegers, quoteRespeltNumbers } from "./json-numbers.js";
import { checkRecordCount, countLineBreaks, type FileRecord, lineEnds } from "./records.js";

/** Reads a JSON array, or one JSON value per line, whatever the file's extension says. */
export async function parseJsonRecords(text: string, file: string): Promise<FileRecord[]> {
  const isArray = /^\s*\[/.test(text);
  const isSpreadOverLines = /^\s*\{[^\S\r\n]*[\r\n]/.test(text);
  if (!isArray && !isSpreadOverLines) return parseLines(text, file);
  const lines = isArray ? itemLines(text, file) : [];
  let whole: FileRecord;
  try {
    whole = parseRecord(text, file);
  } catch (error) {
    throw new SetupError(await describeSyntaxError(text, file, error));
  }
  if (!Array.isArray(whole.record)) return [whole];
  return whole.record.map((record: unknown, index) => {
    const line = lines[index];
    const sharesLine = line === lines[index - 1] || line === lines[index + 1];
    const origin = sharesLine ? `${file}:${line}, record ${index + 1}` : `${file}:${line}`;
    return { record, written: (whole.written as unknown[] | undefined)?.[index], origin };
  });
}

/** Most records hold no number, and a look at their values costs much less than a search of their text. */
function parseRecord(json: string, origin: string): FileRecord {
  const parsed = parseLogJson(json);
  if (!mayHoldNumber(parsed, 0)) return { record: parsed, written: undefined, origin };
  const reread = (quoted: string): unknown => (quoted === json ? undefined : parseLogJson(quoted));
  const exact = mayHoldNumber(parsed, 2 ** 53) ? reread(quoteLongIntegers(json)) : undefined;
  return { record: exact ?? parsed, written: reread(quoteRespeltNumbers(json)), origin };
}

/** One of at least that size. It says yes to a value that nests too deeply to follow. */
function mayHoldNumber(value: unknown, size: number, depth = MAX_NESTING): boolean {
  if (typeof value === "number") return Math.abs(value) >= size;
  if (typeof value !== "object" || value === null) return false;
  if (depth === 0) return true;
  if (Array.isArray(value)) return value.some((item) => mayHoldNumber(item, size, depth - 1));
  for (const key in value)
    if (mayHoldNumber((value as Record<string, unknown>)[key], size, depth - 1)) return true;
  return false;
}

function parseLines(text: string, file: string): FileRecord[] {
  const records: FileRecord[] = [];
  let [start, number] = [0, 0];
  for (const end of lineEnds(text)) {
    number++;
    const line = text.slice(start, end).trim();
    start = end;
    if (line === "") continue;
    checkRecordCount(records.length + 1, file);
    const origin = `${file}:${number}`;
    try {
      records.push(parseRecord(line, origin));
    } catch (error) {
      throw new SetupError(
        `${origin}: invalid JSON (${errorMessage(error)}). Put one whole object on each line.`,
      );
    }
  }
  return records;
}

/** The line on which each item of a JSON array starts. */
function itemLines(text: string, file: string): number[] {
  const nextValue = /\S/g;
  const lines: number[] = [];
  let [depth, line, counted] = [0, 1, 0];
  for (let at = 0; at < text.length; at++) {
    const mark = text[at];
    if (mark === '"') at = closingQuote(text, at);
    else if (mark === "[" || mark === "{") depth++;
    else if (mark === "]" || mark === "}") depth--;
    if (depth !== 1 || (mark !== "[" && mark !== ",")) continue;
    nextValue.lastIndex = at + 1;
    const start = nextValue.exec(text)?.index ?? at;
    line += countLineBreaks(text.slice(counted, start));
    counted = start;
    checkRecordCount(lines.push(line), file);
  }
  return lines;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** `JSON.parse` does not always say where it stopped. */
async function describeSyntaxError(text: string, file: string, error: unknown): Promise<string> {
  const { printParseErrorCode, visit } = await import("jsonc-parser");
  let message = `${file}: invalid JSON (${errorMessage(error)}).`;
  const onError: NonNullable<Parameters<typeof visit>[1]["onError"]> = (
    code,
    _offset,
    _length,
    line,
    column,
  ) => {
    const problem = printParseErrorCode(code)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    message = `${file}:${line + 1}:${column + 1}: invalid JSON (${problem}).`;
    throw new SyntaxError(message);
  };
  try {
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // Thrown to stop at the first error, or by nesting too deep to follow.
  }
  return `${message} Write one array of objects, or one object on each line.`;
}
