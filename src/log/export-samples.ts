import { basename, extname } from "node:path";
import { AssayError, describeValue } from "../core/errors.js";
import type { EvalSample } from "../core/log-format.js";
import { jsonHoldsSecret, redact } from "../core/redact.js";
import { formatCount } from "../core/text.js";
import { CsvTable } from "./csv-table.js";
import { BYTE_ORDER_MARK, csvLine } from "./csv.js";
import { Draft } from "./draft.js";
import { expandSample, expandWithoutEvents } from "./expand-sample.js";
import { cellsOf, LEADING_COLUMNS, type SampleRow, sampleRow, TRAILING_COLUMNS } from "./export-rows.js";
import { type EXPORT_FORMATS, locate, writeFileAt } from "./location.js";
import { openReader, paced } from "./open-log.js";

export interface ExportOptions {
  /** Default: what the output's name ends in. */
  format?: (typeof EXPORT_FORMATS)[number];
  /** Adds each sample's `messages` and `events`. Only for JSON Lines. */
  transcripts?: boolean;
}

type Logs = string | URL | readonly (string | URL)[];

/** The most that a spreadsheet holds. */
const MAX_COLUMNS = 16_384;

/** Writes a row for each sample of one log or several, and gives their count. The file appears when it is whole. */
export async function exportSamples(
  logs: Logs,
  output: string | URL,
  options: ExportOptions = {},
): Promise<number> {
  const location = locate(output);
  const paths = [logs].flat().map((path) => locate(path));
  if (paths.includes(location))
    throw new AssayError(`${location} is the log itself. Export to another file.`);
  const format = options.format ?? (extname(location).slice(1).toLowerCase() as ExportOptions["format"]);
  const lines = exportedLines(paths, { ...options, format });
  return writeFileAt(location, async (file) => {
    const draft = new Draft(file);
    try {
      let count = 0;
      for await (const line of lines) {
        draft.write(line);
        count++;
      }
      draft.finish();
      return format === "csv" ? count - 1 : count;
    } finally {
      draft.discard();
    }
  });
}

/** The text of an export, a row at a time. */
export function exportedLines(
  logs: readonly string[],
  { format, transcripts }: ExportOptions,
): AsyncIterable<string> {
  if (format === "jsonl") return jsonLines(logs, transcripts);
  if (format !== "csv")
    throw new AssayError(`Samples are exported as csv or jsonl, not ${describeValue(format)}.`);
  if (transcripts) throw new AssayError("Transcripts do not fit in a table. Export them as jsonl.");
  return csvLines(logs);
}

async function* rowsOf(
  logs: readonly string[],
  transcripts = false,
): AsyncGenerator<[SampleRow, EvalSample]> {
  for (const path of logs) {
    const reader = await openReader(path);
    const name = basename(path);
    try {
      for await (const key of paced(reader.keys())) {
        const sample = reader.sample(key, transcripts ? expandSample : expandWithoutEvents) as EvalSample;
        yield [sampleRow(sample, reader.header, name), sample];
      }
    } finally {
      reader.file.close();
    }
  }
}

/** NaN becomes null, since other programs read these lines. */
async function* jsonLines(logs: readonly string[], transcripts = false): AsyncGenerator<string> {
  for await (const [row, { messages, events }] of rowsOf(logs, transcripts)) {
    const line = transcripts ? { ...row, messages, events } : row;
    const json = JSON.stringify(line);
    yield `${jsonHoldsSecret(json) ? JSON.stringify(line, withoutSecrets) : json}\n`;
  }
}

const withoutSecrets = (_key: string, value: unknown): unknown =>
  typeof value === "string" ? redact(value) : value;

async function* csvLines(logs: readonly string[]): AsyncGenerator<string> {
  const table = new CsvTable();
  for await (const [row] of rowsOf(logs)) {
    table.add(cellsOf(row));
    if (table.columnCount > MAX_COLUMNS) {
      throw new AssayError(
        `The scores and metadata need more than ${formatCount(MAX_COLUMNS)} columns. Export them as jsonl.`,
      );
    }
  }
  const kinds = (...names: string[]): string[] =>
    names.flatMap((kind) => table.columns.filter((column) => column.startsWith(`${kind}.`)));
  const columns = [
    ...LEADING_COLUMNS,
    ...kinds("score", "answer", "explanation"),
    ...TRAILING_COLUMNS,
    ...kinds("metadata"),
  ];
  yield BYTE_ORDER_MARK + csvLine(columns);
  yield* paced(table.lines(columns));
}
