import { existsSync } from "node:fs";
import { basename } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Command, Option } from "commander";
import { AssayError, errorMessage } from "../core/errors.js";
import { displayPath } from "../core/read-text.js";
import { countOf, printable } from "../core/text.js";
import { dumpedLog } from "../log/dump-log.js";
import type { ExportOptions } from "../log/export-samples.js";
import { jsonArray } from "../log/json-cursor.js";
import { EXPORT_FORMATS, formatOf, kindOf, locate, type LogFormat } from "../log/location.js";
import { openReader } from "../log/open-log.js";
import { readEvalLogHeader, readEvalLogSample, readEvalLogSampleSummaries } from "../log/read-log.js";
import { recoverAndDeliver } from "../log/recover.js";
import { toJson } from "../log/revise-json.js";
import { parseCount } from "./flags.js";
import { type ListFlags, listLogs } from "./list-logs.js";
import { defaultLogFolder, logsAt } from "./log-folder.js";
import { printJson, type Report, reports } from "./output.js";

interface DumpFlags {
  headerOnly?: boolean;
  summaries?: boolean;
  sample?: string;
  epoch?: number;
  expand?: boolean;
}

interface ConvertFlags {
  to: LogFormat;
  outputDir?: string;
  overwrite?: boolean;
}

/** The code that changes or exports logs is imported on use, since it comes with most of the package. */
export function addLogCommands(program: Command): void {
  const log = program.command("log").description("list, read, convert, export and recover logs");
  reports<ListFlags>(
    log
      .command("list [folder]")
      .description("list a folder's logs, newest first (default: ASSAY_LOG_DIR or .assay/logs)")
      .addOption(
        new Option("--status <status>", "only logs with this status").choices([
          "success",
          "error",
          "cancelled",
          "started",
        ]),
      )
      .option("--task <name>", "only this task's logs")
      .option("--limit <count>", "at most this many", parseCount),
    (flags, folder?: string) => {
      const place = folder === undefined ? defaultLogFolder(flags.root) : locate(folder);
      if (folder !== undefined && !place.includes("://") && !existsSync(place))
        throw new AssayError(`There is no folder ${folder}.`);
      return listLogs(place, flags);
    },
  );
  log
    .command("dump <log>")
    .description("print a log, or a part of it, as JSON")
    .addOption(
      new Option("--header-only", "only the settings and results").conflicts(["summaries", "sample"]),
    )
    .addOption(new Option("--summaries", "only a short row for each sample").conflicts("sample"))
    .option("--sample <id>", "only this sample, expanded")
    .option("--epoch <number>", "the sample's epoch (default: 1)", parseCount)
    .option("--expand", "put attachments and pooled messages back in place")
    .action((path: string, flags: DumpFlags, command: Command) => {
      if (flags.epoch !== undefined && flags.sample === undefined)
        command.error("error: --epoch needs --sample");
      return print(dump(path, flags));
    });
  reports<ConvertFlags>(
    log
      .command("convert <path>")
      .description("copy a log, or a folder's logs, into the other format")
      .addOption(
        new Option("--to <format>", "the new format").choices(["eval", "json"]).makeOptionMandatory(),
      )
      .option("--output-dir <folder>", "where to put the copies (default: beside the logs)")
      .option("--overwrite", "replace files that are there already"),
    convert,
  );
  log
    .command("export <paths...>")
    .description("write the samples of logs, or of folders of logs, as CSV or JSON Lines")
    .option("-o, --output <file>", "a .csv or .jsonl file (default: print the rows)")
    .addOption(new Option("--format <format>", "default: by the file's name, or csv").choices(EXPORT_FORMATS))
    .option("--transcripts", "add messages and events to JSON Lines")
    .action((paths: string[], _flags, command: Command) => exportLogs(paths, command.optsWithGlobals()));
  reports(log.command("recover").description("write the logs of runs that were killed"), recover);
}

/** A pipe gets the data as it is, and a terminal gets control characters as escapes. */
async function print(pieces: AsyncIterable<string>): Promise<void> {
  async function* shown(): AsyncGenerator<string> {
    for await (const piece of pieces) yield process.stdout.isTTY ? printable(piece) : piece;
  }
  await pipeline(shown, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    // The reader, such as `head`, has had enough.
    if (error.code !== "EPIPE") throw error;
  });
}

async function* dump(path: string, flags: DumpFlags): AsyncGenerator<string> {
  if (flags.headerOnly) yield `${toJson(await readEvalLogHeader(path))}\n`;
  else if (flags.sample !== undefined)
    yield `${toJson(await readEvalLogSample(path, flags.sample, flags.epoch))}\n`;
  else if (flags.summaries) {
    yield* jsonArray((await readEvalLogSampleSummaries(path)).map((row) => `\n${toJson(row)}`));
    yield "\n";
  } else {
    const reader = await openReader(path, true);
    try {
      yield* dumpedLog(reader, flags.expand ?? false);
    } finally {
      reader.file.close();
    }
  }
}

async function convert({ to, outputDir, overwrite }: ConvertFlags, path: string): Promise<Report> {
  const place = locate(path);
  const copies = new Map<string, string>();
  for (const source of await logsAt(path)) {
    const inside = source === place ? `/${basename(source)}` : source.slice(place.length);
    const output = `${(outputDir === undefined ? source : locate(outputDir) + inside).replace(/\.(?:eval|json)$/i, "")}.${to}`;
    if (formatOf(source) === to && (source !== place || source === output)) continue;
    if (!overwrite && (await kindOf(locate(output))) !== undefined)
      throw new AssayError(`${displayPath(output)} is there already. Add --overwrite to replace it.`);
    copies.set(source, output);
  }
  if (copies.size === 0) throw new AssayError(`${path} is in the ${to} format already.`);
  const { convertEvalLog } = await import("../log/change-log.js");
  const [logs, problems]: [string[], string[]] = [[], []];
  for (const [source, output] of copies) {
    await convertEvalLog(source, output).then(
      () => logs.push(output),
      (error: unknown) => problems.push(errorMessage(error)),
    );
  }
  return written(logs, problems);
}

async function exportLogs(
  paths: string[],
  flags: ExportOptions & { output?: string; json?: boolean },
): Promise<void> {
  const { output, json, format, transcripts } = flags;
  const logs = [...new Set((await Promise.all(paths.map(logsAt))).flat())];
  const { exportedLines, exportSamples } = await import("../log/export-samples.js");
  if (output === undefined)
    return print(
      exportedLines(logs, { format: format ?? (json || transcripts ? "jsonl" : "csv"), transcripts }),
    );
  const samples = await exportSamples(logs, output, { format, transcripts });
  if (json) printJson({ samples, output: locate(output) });
  else process.stdout.write(printable(`Wrote ${countOf(samples, "sample")} to ${output}.\n`));
}

async function recover({ root }: { root: string }): Promise<Report> {
  const { logs, problems } = await recoverAndDeliver(root);
  const report = written(logs, problems);
  return { ...report, text: report.text || "No killed run has left samples to recover." };
}

function written(logs: string[], problems: string[]): Report {
  if (problems.length > 0) process.exitCode = 1;
  const lines = [
    ...logs.map((path) => `Wrote ${displayPath(path)}`),
    ...problems.map((problem) => `error: ${problem}`),
  ];
  return { data: { logs, problems }, text: lines.join("\n") };
}
