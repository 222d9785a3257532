import { timestamp } from "../core/clock.js";
import { BudgetError, errorMessage } from "../core/errors.js";
import { SCAN_VERSION, type ScanCount } from "../core/findings.js";
import type { EvalLogHeader, EvalResults, EvalStatus, PartialReason, Verdict } from "../core/log-format.js";
import { toEvalError } from "../core/transcript.js";
import { filesUsedBy } from "../core/used-files.js";
import { withBaseline } from "../gates/baseline-verdict.js";
import type { SampleUse } from "../gates/resources.js";
import { errorFailure, judgeTask, withoutJudging } from "../gates/verdict.js";
import { compareWithBaseline } from "./baseline.js";
import { loggedDataset, loggedScorers } from "./log-header.js";
import type { TaskPlan } from "./plan.js";
import { usesOf } from "./sample-use.js";
import { type SampleRecord, taskResults, type TaskResults } from "./task-results.js";
import type { TaskSpend } from "./task-spend.js";

/** How a task's samples came to an end. */
export interface TaskEnding {
  records: readonly SampleRecord[];
  /** What stopped the task, if anything did. */
  fault: unknown;
  isCancelled: boolean;
  spend: TaskSpend;
  failedSamples: number;
  scans?: ScanCount[];
  /** These fail the task, and leave its scores as they are. */
  hookFailures?: readonly string[];
  earlyStopping?: EvalResults["early_stopping"];
}

export interface Conclusion {
  header: EvalLogHeader;
  verdict: Verdict;
  results: TaskResults;
}

/** Computes a task's metrics, judges it, and completes its header. */
export function conclude(plan: TaskPlan, started: EvalLogHeader, ending: TaskEnding): Conclusion {
  const { task, jobs } = plan;
  const { records } = ending;
  // A shard has only some of each sample's epochs, and errors and bounds count over the whole.
  const isShard = plan.run.shard !== undefined;
  const results = taskResults(records, plan, !isShard);
  const { tally } = results;
  // The samples that early stopping skipped are not missing, as filtered or cancelled ones would be.
  const spared = ending.earlyStopping?.early_stops.length ?? 0;
  const isShort = tally.completed + tally.errored + spared < jobs.length;
  // A live source that is cut off has run all that it had planned so far.
  const isCancelled = ending.isCancelled && (isShort || plan.source !== undefined);
  const isStopped = isCancelled || ending.fault !== undefined;
  const partial: PartialReason[] = [...plan.partial];
  if (spared > 0) partial.push("decided");
  if (isStopped || isShort) partial.push(isStopped ? "stopped" : "filter");

  let fault = results.fault;
  if (isStopped) fault = ending.fault === undefined ? "the run was cancelled" : errorMessage(ending.fault);
  const scores = results.computed.map(({ result }) => result);
  const uses = (): SampleUse[] => usesOf([...(ending.spend.samples?.values() ?? [])], plan.scope);
  const outcome = { tally, scores, partial, fault, uses, failedSamples: ending.failedSamples };
  const verdict = isShard ? withoutJudging(outcome) : judgeTask(outcome, task);
  const error = isShard
    ? fault
    : (fault ?? errorFailure(tally, task) ?? (tally.completed === 0 ? verdict.failures[0] : undefined));
  let status: EvalStatus = error === undefined ? "success" : "error";
  if (ending.fault === undefined ? isCancelled : ending.fault instanceof BudgetError) status = "cancelled";

  const dataset = loggedDataset(
    plan,
    records.map(({ job }) => job),
    started.eval.dataset,
  );
  const header: EvalLogHeader = {
    ...started,
    status,
    eval: { ...started.eval, dataset, scorers: loggedScorers(results.scorers, filesUsedBy(plan.scope)) },
    results: {
      total_samples: jobs.length,
      completed_samples: tally.completed,
      scores,
      early_stopping: ending.earlyStopping,
      metadata: { verdict, scans: ending.scans && { version: SCAN_VERSION, scanners: ending.scans } },
    },
    stats: { ...started.stats, completed_at: timestamp() },
    error: status === "error" ? toEvalError(error) : undefined,
  };
  // Errors fail a task for a reason of their own. They leave no sample out of the comparison.
  const judged = { ...header, status: "success" as const };
  const baseline =
    fault === undefined && tally.completed > 0 && !isShard
      ? compareWithBaseline(plan, judged, records, results.reductions)
      : undefined;
  if (baseline !== undefined) Object.assign(verdict, withBaseline(verdict, baseline));
  failVerdict(verdict, ending.hookFailures ?? []);
  return { header, verdict, results };
}

export function failVerdict(verdict: Verdict, failures: readonly string[]): void {
  verdict.failures.push(...failures);
  verdict.passed &&= failures.length === 0;
}
