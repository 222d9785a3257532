import type { Verdict } from "../core/log-format.js";
import { correctAcross } from "../gates/baseline-verdict.js";
import { SampleBuffer } from "../log/buffer.js";
import { InterimUploads } from "../log/interim-uploads.js";
import { LogWriter } from "../log/log-writer.js";
import { deliverLog } from "../log/outbox.js";
import { forEachJob } from "./schedule.js";
import type { TaskRun } from "./task-run.js";

export interface CellOutcome {
  /** Absent if it could not start, or its log could not be written. */
  location?: string;
  /** What stopped it. A cancellation or a spent budget that left a log is no error. */
  error?: unknown;
}

/** Runs a task's cells in this process and writes their logs. One cell's fault leaves the others theirs. */
export async function runCells(
  cells: readonly TaskRun[],
  signal: AbortSignal | undefined,
): Promise<CellOutcome[]> {
  const interim = cells.flatMap((run) => InterimUploads.start(run) ?? []);
  const buffers = new Map<TaskRun, SampleBuffer | undefined>();
  const endings = await Promise.allSettled(cells.map((run) => runCell(run, signal, buffers)));
  await Promise.all(interim.map((uploads) => uploads.stop()));
  const ended = cells.filter((_, index) => endings[index]?.status === "fulfilled");
  const verdicts = correctAcross(ended.map((run) => run.finish().verdict));
  const outcomes = cells.map(async (run, index) => {
    const ending = endings[index];
    try {
      const outcome = await writeLog(run, buffers.get(run), signal, verdicts[ended.indexOf(run)]);
      return ending?.status === "rejected" ? { ...outcome, error: ending.reason } : outcome;
    } catch (error) {
      return { error };
    }
  });
  return Promise.all(outcomes);
}

async function runCell(
  run: TaskRun,
  signal: AbortSignal | undefined,
  buffers: Map<TaskRun, SampleBuffer | undefined>,
): Promise<void> {
  signal?.throwIfAborted();
  const cancel = (): void => run.cancel();
  signal?.addEventListener("abort", cancel);
  try {
    await run.execute(() => {
      // Opened now, since the last to close a buffer has to tidy it, which writes every sample again.
      buffers.set(run, SampleBuffer.open(run.bufferPath));
      return forEachJob(run, run.plan.jobs, (job) => run.runJob(job));
    });
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}

/** `verdict` takes the place of the task's own. */
async function writeLog(
  run: TaskRun,
  buffer: SampleBuffer | undefined,
  signal: AbortSignal | undefined,
  verdict: Verdict | undefined,
): Promise<CellOutcome> {
  if (buffer === undefined) return { error: run.fault ?? signal?.reason };
  new LogWriter(buffer).finish(verdict);
  const isFault = run.fault !== undefined && run.finish().status !== "cancelled";
  return { location: await deliverLog(run.logPath), error: isFault ? run.fault : undefined };
}
