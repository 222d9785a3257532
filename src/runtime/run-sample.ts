import { now, secondsBetween, timestamp, untilAborted } from "../core/clock.js";
import { AssayError, BudgetError, errorMessage } from "../core/errors.js";
import { nextSampleId } from "../core/ids.js";
import { asText } from "../core/json.js";
import type { EvalSample } from "../core/log-format.js";
import { copyMessage } from "../core/messages.js";
import { type ModelOutput, textOutput } from "../core/model.js";
import { loggedInput, targetAsText } from "../core/sample.js";
import { inScope, type SampleScope } from "../core/scope.js";
import type { AnyState } from "../core/state.js";
import { span, toEvalError, Transcript } from "../core/transcript.js";
import type { ScorerEntry } from "../metrics/results.js";
import { Checkpoints } from "./checkpoints/checkpoints.js";
import type { SampleHooks } from "./hooks/sample-hooks.js";
import { initialState } from "./initial-state.js";
import type { Job, TaskPlan } from "./plan.js";
import { stateNotes } from "./rescore/restore-state.js";
import { beginSample, endSample } from "./sample-action.js";
import { withSandboxes } from "./sample-sandbox.js";
import { SampleScores } from "./sample-scores.js";
import { scoreSoFar } from "./score-so-far.js";
import { solve } from "./solve.js";

export interface SampleOptions {
  signal: AbortSignal;
  hooks?: SampleHooks;
  /** Runs after the task's scorers. It may log further scores, and fails by throwing. */
  body?: (sample: SampleScope) => unknown;
}

/** "failed" is a body's assertion, and the sample keeps its scores. "errored" is a solver or scorer that threw. */
export type SampleEnding =
  | { status: "completed" }
  | { status: "failed" | "errored" | "cancelled"; error: unknown };

export interface SampleRun {
  ending: SampleEnding;
  logged: EvalSample;
  bodyScorers: ScorerEntry[];
  /** Call it once the sample is on disk. Until then its checkpoint is all that a crash would leave. */
  release: (outcome: { isSaved: boolean }) => void;
}

/** One sample's life: solvers, scorers, then its body. It never throws. */
export async function runSample(
  plan: TaskPlan,
  job: Job,
  { signal, body, hooks }: SampleOptions,
  attempt: number,
): Promise<SampleRun & { attempt: number }> {
  const { sample } = job.row;
  const state = initialState(job, signal);
  const transcript = new Transcript();
  let scores = new SampleScores(state, plan.scorers);
  const cleanUps: (() => Promise<void>)[] = [];
  let hasEnded = false;
  const [firstScorer] = plan.scorers;
  const scope: SampleScope = {
    state,
    transcript,
    attempt,
    modelUsage: {},
    roleUsage: {},
    score: (request) => scores.request(request),
    scoreSoFar: firstScorer && ((unfinished) => scoreSoFar(firstScorer, unfinished)),
    oversight: plan.task,
    onEnd(cleanUp) {
      if (hasEnded) throw new AssayError("The sample has ended.");
      cleanUps.push(cleanUp);
    },
  };
  const checkpoints = plan.task.checkpoint ? new Checkpoints(plan, job, scope) : undefined;
  scope.checkpoints = checkpoints;
  const { id, choices, metadata } = sample;
  const input = loggedInput(sample.input);
  const target = targetAsText(sample.target);

  const init = (): void => {
    const messages = state.messages.map(copyMessage);
    transcript.record({
      event: "sample_init",
      sample: { id, input, target, choices, metadata },
      state: { messages },
    });
  };
  const score = async (): Promise<SampleEnding> => {
    signal.throwIfAborted();
    if (hooks !== undefined) await hooks.scoring(signal);
    if (scope.state !== state) scores = new SampleScores(scope.state, plan.scorers);
    await scores.runTaskScorers(body !== undefined);
    if (body === undefined) return { status: "completed" };
    try {
      await body(scope);
      return { status: "completed" };
    } catch (error) {
      if (scores.isScorerError(error)) throw error;
      transcript.info({ failed: errorMessage(error) }, { source: "expect" });
      return { status: "failed", error };
    } finally {
      await scores.settle();
    }
  };
  const live = async (): Promise<SampleEnding> => {
    await span("init", init, { type: "init" });
    if (hooks !== undefined) await hooks.init(scope);
    return await withSandboxes(plan, job, async () => {
      if (hooks !== undefined) await hooks.attemptStart(scope);
      await span("solvers", () => solve(plan, scope), { type: "solvers" });
      return await span("scorers", score, { type: "scorers" });
    });
  };
  const action = beginSample(plan, job, attempt);
  const life = inScope({ task: plan.scope, sample: scope, action }, () => action?.within(live) ?? live());
  const ending = await untilAborted(life, signal).catch((error: unknown): SampleEnding => ({
    status: signal.aborted || error instanceof BudgetError ? "cancelled" : "errored",
    error,
  }));

  const error =
    ending.status === "errored" || ending.status === "cancelled" ? toEvalError(ending.error) : undefined;
  if (error !== undefined) {
    transcript.abandon();
    transcript.record({ event: "error", error });
  }
  hasEnded = true;
  if (cleanUps.length > 0) await Promise.allSettled(cleanUps.map((cleanUp) => cleanUp()));
  checkpoints?.stop();
  const final = scope.state;
  const ended = now();
  const seconds = secondsBetween(transcript.startedAt, ended);
  const logged: EvalSample = {
    id,
    epoch: job.epoch,
    input,
    target,
    choices,
    uuid: nextSampleId(),
    messages: final.messages,
    output: loggedOutput(final),
    // An errored sample counts in no metric, ours or Inspect's. Its transcript keeps whatever was scored.
    scores: error === undefined ? scores.scores : undefined,
    metadata: final.metadata,
    store: final.store.size > 0 ? Object.fromEntries(final.store) : {},
    events: transcript.events,
    model_usage: scope.modelUsage,
    role_usage: scope.roleUsage,
    started_at: timestamp(transcript.startedAt),
    completed_at: timestamp(ended),
    total_time: seconds,
    working_time: seconds,
    error,
    limit: final.limit,
    state_notes: stateNotes(sample, final, body !== undefined),
    attachments: {},
  };
  if (scope.loggedSandbox !== undefined) Object.assign(logged, scope.loggedSandbox);
  endSample(action, ending, logged);
  const release: SampleRun["release"] = ({ isSaved }) =>
    checkpoints?.close({ isFinished: isSaved && error === undefined });
  return { ending, logged, bodyScorers: scores.bodyScorers, attempt, release };
}

function loggedOutput({ output, modelOutput }: AnyState): ModelOutput {
  const text = asText(output);
  return modelOutput?.completion === text ? modelOutput : textOutput(modelOutput?.model ?? "", text);
}
