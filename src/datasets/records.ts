import { SetupError } from "../core/errors.js";
import { formatCount } from "../core/text.js";

/** One row or object of a file, before it becomes a sample. */
export interface FileRecord {
  record: unknown;
  /** The record again, with numbers such as 12.50 as the text that the file has. Absent if it has none such. */
  written?: unknown;
  /** The file, and the line or position in it. */
  origin: string;
}

/** A million short rows take about 1 GB while they are read. */
export const MAX_RECORDS = 1_000_000;

export function checkRecordCount(count: number, file: string): void {
  if (count <= MAX_RECORDS) return;
  throw new SetupError(
    `${file}: there are more than ${formatCount(MAX_RECORDS)} records. Use a part of them.`,
  );
}

/** Where each line ends, after its LF, CRLF or CR. A regular expression is several times slower. */
export function* lineEnds(text: string): Generator<number> {
  const after = (mark: string, start: number): number => text.indexOf(mark, start) + 1 || Infinity;
  let [afterFeed, afterReturn] = [0, 0];
  for (let at = 0; at < text.length;) {
    if (afterFeed <= at) afterFeed = after("\n", at);
    if (afterReturn <= at) afterReturn = after("\r", at);
    at = Math.min(afterReturn + 1 < afterFeed ? afterReturn : afterFeed, text.length);
    yield at;
  }
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) count++;
  for (let at = text.indexOf("\r"); at !== -1; at = text.indexOf("\r", at + 1))
    if (text[at + 1] !== "\n") count++;
  return count;
}
