import { SetupError } from "../core/errors.js";
import type { TranscriptEvent } from "../core/events.js";
import type { EvalRetryError, EvalSample } from "../core/log-format.js";
import { addCall } from "../core/model.js";
import type { Job, TaskPlan } from "./plan.js";
import { runSample, type SampleOptions, type SampleRun } from "./run-sample.js";
import { retriesOnError } from "./settings.js";

export interface RetryOptions extends SampleOptions {
  /** The number of the first attempt. */
  attempt: number;
  /** Its errored attempt in the run that this one resumes. */
  errored?: EvalSample;
  /** False once the task has been stopped. */
  mayRetry: () => boolean;
}

/** Runs a sample, and again while it errors and has retries left. `attempt` is the number of the last. */
export async function runWithRetries(
  plan: TaskPlan,
  job: Job,
  options: RetryOptions,
): Promise<SampleRun & { attempt: number }> {
  let { attempt, errored } = options;
  for (; ; attempt++) {
    const sampleRun = await runSample(plan, job, options, attempt);
    if (errored !== undefined) sampleRun.logged = withEarlierError(sampleRun.logged, errored);
    const { ending, logged } = sampleRun;
    // A fault in the set-up, such as a wrong key, would only be met again.
    const isWorthRetrying = ending.status === "errored" && !(ending.error instanceof SetupError);
    if (!isWorthRetrying || attempt - options.attempt >= retriesOnError(plan) || !options.mayRetry())
      return sampleRun;
    sampleRun.release({ isSaved: false });
    await options.hooks?.attemptEnd(logged, { willRetry: true });
    errored = logged;
  }
}

/**
 * A sample that remembers the attempt before it, which errored. Its usage then covers both, since both were paid for.
 * Calls that a checkpoint carried over are in both transcripts, and count once.
 */
function withEarlierError(sample: EvalSample, errored: EvalSample): EvalSample {
  const carriedOver = new Set(sample.events.map(({ uuid }) => uuid));
  const own = { ...errored.error, events: eventsToKeep(errored.events) } as EvalRetryError;
  const retries = [...(errored.error_retries ?? []), own].map((retry) => ({
    ...retry,
    events: retry.events?.filter(({ uuid }) => !carriedOver.has(uuid)),
  }));
  const usage = {
    modelUsage: structuredClone(sample.model_usage),
    roleUsage: structuredClone(sample.role_usage),
  };
  for (const event of retries.flatMap(({ events = [] }) => events))
    if (event.event === "model") addCall(usage, event);
  return { ...sample, error_retries: retries, model_usage: usage.modelUsage, role_usage: usage.roleUsage };
}

/** Everything from the last model call on, as in Inspect, and of earlier calls only what they cost. */
function eventsToKeep(events: readonly TranscriptEvent[]): TranscriptEvent[] {
  const last = events.findLastIndex(({ event }) => event === "model");
  return events.flatMap((event, index) => {
    if (index >= last) return event;
    return event.event === "model" ? { ...event, input: [], tools: [], call: undefined } : [];
  });
}
