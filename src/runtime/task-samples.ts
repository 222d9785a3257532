import { dirname } from "node:path";
import { errorMessage, MissingKeyError, SetupError } from "../core/errors.js";
import type { EvalError } from "../core/events.js";
import { type EvalLogHeader, type EvalSample, sampleKey } from "../core/log-format.js";
import { shorten } from "../core/text.js";
import { toEvalError } from "../core/transcript.js";
import type { SampleBuffer, TestOutcome } from "../log/buffer.js";
import { ScoreShelf } from "../log/score-shelf.js";
import { withFurtherAttempt } from "./further-attempt.js";
import type { SampleHooks } from "./hooks/sample-hooks.js";
import type { Job, TaskPlan } from "./plan.js";
import { loggedBodyScorers } from "./resume/body-scorers.js";
import { addUsedFiles, rowHash } from "./resume/fingerprint.js";
import type { Reuse, ReusedSample } from "./resume/reuse.js";
import { sampleRecord } from "./resume/sample-record.js";
import { runWithRetries } from "./retry-sample.js";
import type { SampleEnding, SampleOptions, SampleRun } from "./run-sample.js";
import { LiveScans } from "./scanners/live-scans.js";
import { joinScanners } from "./scanners/scanner.js";
import type { TaskObservers } from "./task-observers.js";
import type { SampleRecord } from "./task-results.js";
import { TaskSpend } from "./task-spend.js";

const MAX_FAILURE_LENGTH = 4000;

/** What the samples need of their task's run. */
export interface SampleHost {
  plan: TaskPlan;
  header: EvalLogHeader;
  bufferPath: string;
  observers: TaskObservers;
  signal: AbortSignal;
  mayStart: () => boolean;
  stop(fault: unknown): void;
  /** Whether a hook can fail a sample's test after the sample has been saved. */
  hasTestHooks(): boolean;
}

/** Gets each of a task's samples, by running it or from an earlier log, counts it and saves it. */
export class TaskSamples {
  readonly spend: TaskSpend;
  /** By job, so that a sample which Vitest retries counts once. */
  readonly records = new Map<Job, SampleRecord>();
  readonly failedTests = new Set<Job>();
  /** These two are set when the task starts. */
  buffer: SampleBuffer | undefined;
  reuse: Reuse | undefined;
  missingKey: MissingKeyError | undefined;
  readonly scans: LiveScans | undefined;
  readonly #host: SampleHost;
  readonly #shelf: ScoreShelf;
  /** The scored samples that have a body, whose assertions Vitest may run again. */
  readonly #repeatable = new Set<Job>();
  /** The jobs whose tests the buffer has as failed or under way. */
  readonly #notPassed = new Set<Job>();

  constructor(host: SampleHost) {
    this.#host = host;
    this.spend = new TaskSpend(host.plan.task.thresholds);
    this.#shelf = new ScoreShelf(dirname(host.bufferPath));
    const scanners = joinScanners(host.plan.task.scanners);
    this.scans = scanners.length > 0 ? new LiveScans(scanners, host.plan.scope) : undefined;
  }

  take(job: Job, body: SampleOptions["body"]): Promise<SampleEnding> {
    const { reuse } = this;
    // Only a sample's first turn can be filled from a log.
    if (reuse !== undefined && !this.records.has(job)) return this.#reuseOrRun(reuse, job, body);
    const ending = reuse?.endingOf(job);
    return ending === undefined ? this.#run(job, body) : Promise.resolve(ending);
  }

  async #reuseOrRun(reuse: Reuse, job: Job, body: SampleOptions["body"]): Promise<SampleEnding> {
    let found: Awaited<ReturnType<Reuse["take"]>>;
    try {
      found = await reuse.take(job, { body, signal: this.#host.signal });
    } catch (error) {
      this.#host.stop(error);
      return { status: "cancelled", error };
    }
    if (found.is === "missing") return { status: "cancelled", error: "none of the logs has this sample" };
    return found.is === "reused" ? this.#keepReused(job, found) : this.#run(job, body, found.errored);
  }

  async #keepReused(job: Job, reused: ReusedSample): Promise<SampleEnding> {
    const { failure, ending } = reused;
    this.#record(job, 1, reused);
    if (failure !== undefined) this.failedTests.add(job);
    void this.#noteOutcome(job, failure);
    const logged = this.scans ? await this.#scan(this.scans, reused.logged) : reused.logged;
    this.spend.add(logged, this.#host.header.eval.model);
    await this.#save(logged);
    const hooks = this.#host.observers.forSample(job);
    hooks?.recall(logged);
    if (hooks !== undefined && logged.end_hook_failed) await this.#endHooks(hooks, logged);
    return ending;
  }

  async #run(job: Job, body: SampleOptions["body"], errored?: EvalSample): Promise<SampleEnding> {
    const host = this.#host;
    const { plan, signal } = host;
    const earlier = this.records.get(job);
    // A hook failed after it, or tests are being repeated. Another answer would be paid for and not counted.
    if (earlier?.status === "completed" && body === undefined) return { status: "completed" };
    const hooks = host.observers.forSample(job);
    const options = {
      signal,
      body,
      hooks,
      errored,
      attempt: (earlier?.attempt ?? 0) + 1,
      mayRetry: host.mayStart,
    };
    const sampleRun = await runWithRetries(plan, job, options);
    const { attempt, bodyScorers } = sampleRun;
    const ending = this.#heed(sampleRun.ending);
    sampleRun.logged.row_hash = rowHash(plan, job.row);
    if (ending.status === "cancelled") sampleRun.logged.cancelled = true;
    if (bodyScorers.length > 0) sampleRun.logged.body_scorers = loggedBodyScorers(plan, bodyScorers);
    this.reuse?.bodyScorers.learn(bodyScorers);
    const scored = this.#repeatable.has(job) ? this.buffer?.sample(keyOf(job)) : undefined;
    if (earlier !== undefined && this.#repeatable.has(job)) earlier.attempt = attempt;
    else this.#record(job, attempt, { ending, logged: sampleRun.logged, bodyScorers });
    if (ending.status === "failed") void this.#noteOutcome(job, failureOf(ending.error));
    else if (body !== undefined || host.hasTestHooks()) void this.#noteOutcome(job, null);
    const own =
      this.scans && scored === undefined ? await this.#scan(this.scans, sampleRun.logged) : sampleRun.logged;
    this.spend.add(own, host.header.eval.model);
    const logged = scored === undefined ? own : withFurtherAttempt(scored, own, attempt);
    if (body !== undefined && logged.error === undefined) this.#repeatable.add(job);
    sampleRun.release({ isSaved: await this.#save(logged) });
    if (hooks !== undefined) await this.#endHooks(hooks, logged);
    return ending;
  }

  /** A sample that `onSampleEnd` failed to take, and so perhaps to export, is marked for a resume to offer again. */
  async #endHooks(hooks: SampleHooks, { end_hook_failed: hadFailed, ...sample }: EvalSample): Promise<void> {
    if (!(await hooks.end(sample))) await this.#save({ ...sample, end_hook_failed: true });
    else if (hadFailed) await this.#save(sample);
  }

  #scan(scans: LiveScans, logged: EvalSample): Promise<EvalSample> {
    return scans.scan(logged, this.#host.signal, () => this.#save(logged));
  }

  async #save(logged: EvalSample): Promise<boolean> {
    try {
      // A resume must be able to tell whether a prompt that this sample was first to read has changed.
      if (addUsedFiles(this.#host.plan)) this.buffer?.write({ header: this.#host.header });
      await this.buffer?.append(logged);
      return true;
    } catch (error) {
      this.#stopUnsaved(error);
      return false;
    }
  }

  #stopUnsaved(error: unknown): void {
    const problem = `a sample could not be saved to ${this.#host.bufferPath}: ${errorMessage(error)}`;
    this.#host.stop(new SetupError(`Stopped, because ${problem}`));
  }

  /** Stops the task on a fault that every sample would meet. A key that may be missing spoils only its own sample. */
  #heed(ending: SampleEnding): SampleEnding {
    if (ending.status === "completed" || ending.status === "failed" || !(ending.error instanceof SetupError))
      return ending;
    if (!this.excuses(ending.error)) {
      this.#host.stop(ending.error);
      return ending;
    }
    this.missingKey ??= ending.error;
    return { status: "cancelled", error: ending.error };
  }

  excuses(fault: unknown): fault is MissingKeyError {
    return fault instanceof MissingKeyError && this.#host.plan.settings.skipMissingKeys === true;
  }

  #record(job: Job, attempt: number, { ending, logged, bodyScorers }: Omit<SampleRun, "release">): void {
    const output = this.#host.plan.source && logged.output.completion;
    const record = sampleRecord(job, logged, { attempt, status: ending.status, bodyScorers, output });
    record.scores = this.#shelf.scoresOf({ scores: record.scores, output: logged.output });
    this.records.set(job, record);
  }

  /** Hears whether a sample's test failed, which a hook or a soft assertion can cause unseen. Errors count apart. */
  async noteTest(job: Job, failure: { error: unknown } | undefined): Promise<void> {
    const hasFailed = failure !== undefined && this.records.get(job)?.status !== "errored";
    if (hasFailed) this.failedTests.add(job);
    else this.failedTests.delete(job);
    if (this.records.has(job)) await this.#noteOutcome(job, hasFailed ? failureOf(failure.error) : undefined);
  }

  async #noteOutcome(job: Job, outcome: TestOutcome): Promise<void> {
    if (outcome !== undefined) this.#notPassed.add(job);
    else if (!this.#notPassed.delete(job)) return;
    await this.buffer?.noteTest(keyOf(job), outcome).catch((error: unknown) => this.#stopUnsaved(error));
  }

  close(): void {
    this.reuse?.close();
    try {
      this.buffer?.close();
    } catch {
      // It tried once more to save the samples whose failure has stopped the task.
    }
  }
}

const keyOf = ({ row, epoch }: Job): string => sampleKey(row.sample.id, epoch);

/** Vitest's own record of an error is plain data, with a stack. */
function failureOf(error: unknown): EvalError {
  const { message, traceback } = toEvalError(error);
  const { stack = traceback } = (error ?? {}) as { stack?: unknown };
  return {
    message: shorten(message, MAX_FAILURE_LENGTH),
    traceback: shorten(String(stack), MAX_FAILURE_LENGTH),
    traceback_ansi: "",
  };
}
