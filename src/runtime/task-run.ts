import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { timestamp } from "../core/clock.js";
import { errorMessage, SetupError } from "../core/errors.js";
import { Limiter } from "../core/limiter.js";
import type { EvalLogHeader } from "../core/log-format.js";
import { Roster } from "../core/roster.js";
import { createWorkFolder, workFolder } from "../core/work-folder.js";
import { SampleBuffer } from "../log/buffer.js";
import { logFileName } from "../log/log-name.js";
import { destinationOf, localFolderFor, prepareLogFolder } from "../log/outbox.js";
import { checkPlan } from "./check-plan.js";
import { type Conclusion, conclude, failVerdict } from "./conclude.js";
import { EarlyStop } from "./early-stop.js";
import { LiveFeed } from "./live-feed.js";
import type { SampleResult } from "./live-source.js";
import { logFolder } from "./log-folder.js";
import { startHeader } from "./log-header.js";
import type { Job, TaskPlan } from "./plan.js";
import { addUsedFiles, fingerprintOf } from "./resume/fingerprint.js";
import type { LogsToMerge } from "./resume/reuse.js";
import type { SampleEnding, SampleOptions } from "./run-sample.js";
import { sandboxesClosed } from "./sample-sandbox.js";
import { TaskObservers } from "./task-observers.js";
import { taskReport, type TaskReport } from "./task-report.js";
import type { SampleRecord } from "./task-results.js";
import { TaskSamples } from "./task-samples.js";

export interface TaskRunOptions {
  /** Takes every sample from these logs, and runs none. */
  merge?: LogsToMerge;
  /** Whether a hook can fail a sample's test after the sample has been saved. */
  hasTestHooks?: () => boolean;
}

/** One task's run, from its first sample to its verdict. `describeEval` and `evaluate` both drive it. */
export class TaskRun {
  readonly plan: TaskPlan;
  readonly bufferPath: string;
  /** On this machine. `deliverLog` takes it on to S3, if the log folder is there. */
  readonly logPath: string;
  readonly feed: LiveFeed | undefined;
  readonly #header: EvalLogHeader;
  readonly #ownSlots: Limiter;
  readonly #cancellation = new AbortController();
  readonly #samples: TaskSamples;
  readonly #merge: LogsToMerge | undefined;
  readonly #inFlight = new Roster<Promise<unknown>>();
  readonly #earlyStop: EarlyStop | undefined;
  readonly #observers: TaskObservers;
  #conclusion: Conclusion | undefined;
  #fault: unknown;
  #report: TaskReport | undefined;

  constructor(plan: TaskPlan, { merge, hasTestHooks = () => false }: TaskRunOptions = {}) {
    const { run, task, source } = plan;
    this.plan = plan;
    this.feed = source && new LiveFeed(source, plan);
    this.#merge = merge;
    this.#header = startHeader(plan);
    this.#observers = new TaskObservers(plan, this.#header);
    this.#ownSlots = new Limiter(task.maxSamples ?? Infinity);
    this.bufferPath = join(workFolder(run.root, "buffer"), `${this.#header.eval.task_id}.db`);
    this.logPath = join(localFolderFor(run.root, logFolder(plan)), logFileName(this.#header.eval));
    const stop = (fault: unknown): void => this.stop(fault);
    this.#samples = new TaskSamples({
      plan,
      header: this.#header,
      bufferPath: this.bufferPath,
      observers: this.#observers,
      signal: this.#cancellation.signal,
      mayStart: () => this.mayStart,
      stop,
      hasTestHooks,
    });
    const { records, spend } = this.#samples;
    this.#earlyStop = plan.earlyStop && new EarlyStop(plan, plan.earlyStop, records, stop);
    Object.assign(this.#header.stats, { model_usage: spend.modelUsage, role_usage: spend.roleUsage });
    // Every running sample listens to it.
    setMaxListeners(0, this.#cancellation.signal);
  }

  get header(): EvalLogHeader {
    return this.#header;
  }

  get failedSamples(): number {
    return this.#samples.failedTests.size;
  }

  /** What stopped the task, if anything has. */
  get fault(): unknown {
    return this.#fault;
  }

  get mayStart(): boolean {
    return this.#fault === undefined && !this.#cancellation.signal.aborted && !this.isDecided;
  }

  /** Early stopping has settled the verdict, so the other samples need not run. */
  get isDecided(): boolean {
    return this.#earlyStop?.isDecided ?? false;
  }

  /** Starts no further sample. Those that are running are paid for, and may finish. */
  stop(fault: unknown): void {
    this.#fault ??= fault;
  }

  /** Starts no further sample, and aborts those that are running. */
  cancel(): void {
    this.#cancellation.abort(new Error("The run was cancelled."));
  }

  /** Holds one of the run's task slots while `work` runs samples, and ends the task whatever happens. */
  execute(work: () => Promise<void>): Promise<void> {
    return this.#observers.inTaskSlot(async () => {
      await this.#start().catch((error: unknown) => this.stop(error));
      try {
        await work();
      } finally {
        await Promise.allSettled(this.#inFlight.list());
        await this.end().finally(() => this.#samples.close());
        await sandboxesClosed(this.plan);
      }
    });
  }

  async #start(): Promise<void> {
    const { run, jobs } = this.plan;
    await checkPlan(this.plan);
    if (jobs.length === 0 || !this.mayStart) return;
    this.#header.eval.fingerprint = fingerprintOf(this.plan);
    addUsedFiles(this.plan);
    if (this.#merge !== undefined || this.plan.settings.resume) {
      const { Reuse } = await import("./resume/reuse.js");
      this.#samples.reuse = await Reuse.open(this.plan, this.#header.eval, this.#merge);
    }
    this.#header.stats.started_at = timestamp();
    try {
      createWorkFolder(run.root, "buffer");
      await prepareLogFolder(run.root, logFolder(this.plan));
    } catch (error) {
      throw new SetupError(
        `Cannot keep this run's log: ${errorMessage(error).replace(/\.$/, "")}. Check "logDir" and ASSAY_LOG_DIR.`,
      );
    }
    this.#samples.buffer = SampleBuffer.create(this.bufferPath, this.#header, {
      pid: run.ownerPid,
      logPath: this.logPath,
    });
    await this.#observers.start(this.#cancellation.signal);
  }

  /** Waits until both the task and the run have room for another sample. */
  withSampleSlot<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#earlyStop?.withTurn(() => this.#withSlots(work)) ?? this.#withSlots(work);
  }

  #withSlots<Result>(work: () => Promise<Result>): Promise<Result> {
    const { maxSamples } = this.plan.settings;
    // The default depends on the kind of task, and one kind must not lend its limit to another.
    const runSlots = this.plan.run.limiters(`samples ${maxSamples}`, maxSamples);
    return this.plan.task.maxSamples === undefined
      ? runSlots.run(work)
      : this.#ownSlots.run(() => runSlots.run(work));
  }

  /** Runs a sample, and resolves once it is on disk. */
  async runJob(job: Job, body?: SampleOptions["body"]): Promise<SampleEnding> {
    const running = this.#samples.take(job, body);
    const place = this.#inFlight.add(running);
    try {
      return await running;
    } finally {
      this.#inFlight.remove(place);
    }
  }

  /** Whether the job's sample is sure to come from an earlier log, so that nothing need be set up for it. */
  async willReuse(job: Job): Promise<boolean> {
    return this.#samples.reuse?.covers(job) ?? false;
  }

  get reusesLogs(): boolean {
    return this.#samples.reuse !== undefined;
  }

  /** Hears how a sample's test ended, and resolves once that is on disk. */
  noteTest(job: Job, failure: { error: unknown } | undefined): Promise<void> {
    return this.#samples.noteTest(job, failure);
  }

  recordOf(job: Job): SampleRecord | undefined {
    return this.#samples.records.get(job);
  }

  /** A finished job as a live source hears of it. */
  resultOf(job: Job): SampleResult<unknown, unknown> | undefined {
    const record = this.feed && this.#samples.records.get(job);
    return (
      record && {
        sample: job.row.sample,
        epoch: job.epoch,
        output: record.output,
        scores: record.scores,
        error: record.error,
      }
    );
  }

  /** Judges the task and completes its buffer. Later calls get the same report. */
  finish(): TaskReport {
    if (this.#report !== undefined) return this.#report;
    const records = this.plan.jobs.flatMap((job) => this.#samples.records.get(job) ?? []);
    // The samples that needed no key are still judged. Only with none of those was the task not evaluated.
    const fault =
      this.#fault ??
      (records.every(({ status }) => status === "cancelled") ? this.#samples.missingKey : undefined);
    const ending = {
      records,
      fault,
      isCancelled: this.#cancellation.signal.aborted,
      spend: this.#samples.spend,
      scans: this.#samples.scans?.counts(),
      failedSamples: this.failedSamples,
      hookFailures: this.#observers.failures,
      earlyStopping: this.#earlyStop?.summary(),
    };
    const conclusion = conclude(this.plan, this.#header, ending);
    this.#report = taskReport(conclusion, {
      ...ending,
      isExcused: this.#samples.excuses(fault),
      reused: this.plan.run.isMerge ? undefined : this.#samples.reuse?.report(),
      isWatch: this.plan.run.isWatch,
    });
    this.#conclusion = conclusion;
    this.#save(conclusion);
    return this.#report;
  }

  /** As `finish`, and then tells the hooks. One that fails changes the verdict, which is written again. */
  async end(): Promise<TaskReport> {
    const report = this.finish();
    const conclusion = this.#conclusion as Conclusion;
    if (await this.#observers.end(conclusion, destinationOf(this.logPath))) this.#save(conclusion);
    return report;
  }

  #save({ header, results, verdict }: Conclusion): void {
    try {
      this.#samples.buffer?.write({ header, reductions: results.reductions });
    } catch (error) {
      if (this.#fault === undefined)
        failVerdict(verdict, [
          `the results could not be saved to ${this.bufferPath}: ${errorMessage(error)}`,
        ]);
    }
  }
}
