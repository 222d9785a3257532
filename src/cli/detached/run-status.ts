import { existsSync } from "node:fs";
import { AssayError } from "../../core/errors.js";
import { parseLogJson } from "../../core/json.js";
import type { EvalSampleSummary } from "../../core/log-format.js";
import { totalTokens } from "../../core/model.js";
import type { RunProgress, TaskProgress } from "../../core/run-progress.js";
import { isBusy } from "../../core/sqlite.js";
import { SampleBuffer } from "../../log/buffer.js";
import { outcomeOf, readJsonFile, type ResultOutline } from "../vitest-process.js";
import { isAlive, RUN_VERSION, runFiles, runFolder, type RunRecord } from "./run-folder.js";

export interface TaskStatus extends Pick<TaskProgress, "name" | "cell" | "file" | "planned"> {
  /** These count each epoch, and `done` includes the errored. They are absent if only its log can tell. */
  done?: number;
  errored?: number;
  /** So far, until it ends. */
  tokens?: number;
  log?: string;
}

/** A detached run. Paths are absolute, except eval files' and those in `result`. */
export interface RunStatus extends RunRecord, Pick<RunProgress, "filesWaiting"> {
  id: string;
  /** "died": it was killed, or its machine went down. */
  state: "running" | "cancelling" | "passed" | "failed" | "cancelled" | "died";
  output: string;
  tasks: TaskStatus[];
  /** What `assay run --json` would have printed. */
  result?: ResultOutline;
}

export function runRecord(root: string, id: string): RunRecord {
  const path = runFiles(runFolder(root, id)).record;
  const record = readJsonFile<RunRecord>(path);
  if (record?.version === RUN_VERSION) return record;
  throw new AssayError(`${path} has format ${record?.version}. Upgrade vitest-assay to read it.`);
}

export function runStatus(root: string, id: string): RunStatus {
  const files = runFiles(runFolder(root, id));
  // First, since a run writes its ending before it lets the lock go.
  const wasAlive = isAlive(root, id);
  const record = runRecord(root, id);
  const { exitCode } = record;
  const result =
    exitCode === undefined ? undefined : outcomeOf({ exitCode, result: readJsonFile(files.result) });
  const { filesWaiting = 0, tasks = [] } = readJsonFile<RunProgress>(files.progress) ?? {};
  const stateOf = (): RunStatus["state"] => {
    if (exitCode === undefined)
      return !wasAlive ? "died" : existsSync(files.cancel) ? "cancelling" : "running";
    return result?.passed ? "passed" : exitCode > 128 ? "cancelled" : "failed";
  };
  return {
    id,
    state: stateOf(),
    ...record,
    output: files.output,
    filesWaiting,
    tasks: tasks.map(taskStatus),
    result,
  };
}

function taskStatus({ name, cell, file, planned, bufferPath, logPath, ended }: TaskProgress): TaskStatus {
  const counts = ended ?? countBuffer(bufferPath);
  const log = existsSync(logPath) ? logPath : undefined;
  return { name, cell, file, planned, ...(counts ?? (log ? {} : { done: 0, errored: 0 })), log };
}

function countBuffer(path: string): Pick<TaskStatus, "done" | "errored" | "tokens"> | undefined {
  let buffer: SampleBuffer | undefined;
  try {
    buffer = SampleBuffer.open(path, { readonly: true });
    if (buffer === undefined) return undefined;
    const counts = { done: 0, errored: 0, tokens: 0 };
    for (const json of buffer.summaries()) {
      const { error, model_usage: usage } = parseLogJson(json) as EvalSampleSummary;
      counts.done++;
      counts.errored += Number(error !== undefined);
      counts.tokens += totalTokens(usage);
    }
    return counts;
  } catch (error) {
    // A buffer is locked while it is recovered, and deleted once its log is written. Either can be now.
    if (existsSync(path) && !isBusy(error)) throw error;
    return {};
  } finally {
    buffer?.close();
  }
}
