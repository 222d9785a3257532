import { secondsBetween } from "../core/clock.js";
import { definitionOf } from "../core/definition.js";
import type { ScanCount } from "../core/findings.js";
import type { EvalStatus, Verdict } from "../core/log-format.js";
import { totalTokens } from "../core/model.js";
import { inputAsText, type SampleId, targetAsText } from "../core/sample.js";
import type { Score } from "../core/score.js";
import { excerpt } from "../core/text.js";
import { countBy } from "../metrics/maps.js";
import { splitMetrics } from "../metrics/metric.js";
import type { ComputedScore, ScorerEntry } from "../metrics/results.js";
import { floatOrNaN } from "../metrics/value-to-float.js";
import type { Conclusion } from "./conclude.js";
import { NO_MODEL } from "./log-header.js";
import type { ReuseReport } from "./resume/reuse.js";
import { labelOf, type ScoreReport, scoreReport } from "./score-report.js";
import type { SampleRecord } from "./task-results.js";
import type { TaskSpend } from "./task-spend.js";

const EXAMPLES = 3;
export const EXCERPT_LENGTH = 300;

export interface SampleReport {
  id: SampleId;
  epoch: number;
  input: string;
  target: string;
  /** For an errored sample, the error. */
  answer: string;
}

interface SpendReport extends Pick<TaskSpend, "calls" | "cachedCalls" | "retries" | "hasUnpricedCalls"> {
  tokens: number;
  /** In US dollars, of the calls that have a price. */
  cost: number;
}

interface SampleOutcome {
  id: SampleId;
  input: string;
  values: Record<string, number>;
}

/** What a person wants to know of a finished task. Outside watch mode it is small, whatever the task's size. */
export interface TaskReport {
  status: EvalStatus;
  model: string | undefined;
  epochs: number;
  /** These three count each epoch. */
  planned: number;
  completed: number;
  errored: number;
  /** How many samples hit each kind of limit. */
  limits: Record<string, number>;
  scans?: ScanCount[];
  /** How many were run again after an error. */
  retried: number;
  /** Set in a resume. */
  reused?: ReuseReport;
  seconds: number;
  spend: SpendReport;
  isSelfGraded: boolean;
  /** A fault or a cancellation ended it early. */
  isStopped: boolean;
  /** It lacked a key, and the run was told to skip such tasks. */
  isExcused: boolean;
  /** Of the samples' order, if early stopping ended the task. */
  seed?: number;
  scores: ScoreReport[];
  verdict: Verdict;
  wrong: { count: number; first: SampleReport[] };
  firstErrors: SampleReport[];
  /** In watch mode: each sample's scores, by the labels in `scores`, to compare with the next run's. */
  outcomes?: SampleOutcome[];
}

export interface RunFacts {
  records: readonly SampleRecord[];
  spend: TaskSpend;
  reused?: ReuseReport;
  isExcused: boolean;
  isWatch: boolean;
}

export function taskReport({ header, verdict, results }: Conclusion, facts: RunFacts): TaskReport {
  const { records, spend, isExcused, isWatch } = facts;
  const { calls, cachedCalls, retries, hasUnpricedCalls, cost, isSelfGraded } = spend;
  const graders = results.scorers.filter(gradesRightOrWrong).map(({ scoreName }) => scoreName);
  const wrong = records.flatMap((record) => {
    const name = graders.find((grader) => isWrong(record.scores[grader]));
    return name === undefined ? [] : [{ record, name }];
  });
  const errored = records.filter(({ status }) => status === "errored");
  const isDecided = verdict.partial.includes("decided");
  return {
    status: header.status,
    model: header.eval.model === NO_MODEL ? undefined : header.eval.model,
    epochs: header.eval.config.epochs ?? 1,
    planned: header.results?.total_samples ?? 0,
    completed: results.tally.completed,
    errored: errored.length,
    scans: header.results?.metadata?.scans?.scanners,
    limits: Object.fromEntries(countBy([...spend.limitsHit.values()], String)),
    retried: spend.retriedSamples,
    reused: facts.reused,
    seconds: secondsBetween(Date.parse(header.stats.started_at), Date.parse(header.stats.completed_at)),
    spend: { tokens: totalTokens(spend.modelUsage), cost, calls, cachedCalls, retries, hasUnpricedCalls },
    isSelfGraded,
    isStopped: verdict.partial.includes("stopped"),
    isExcused,
    outcomes: isWatch ? outcomesOf(results.computed, records) : undefined,
    seed: isDecided ? Number(header.results?.early_stopping?.metadata.seed) : undefined,
    scores: results.computed.map(({ result, scores }) =>
      scoreReport(
        result,
        scores.map(({ score }) => floatOrNaN(score.value)),
        verdict,
      ),
    ),
    verdict,
    wrong: {
      count: wrong.length,
      first: firstSamples(wrong).map(({ record, name }) =>
        sampleReport(record, record.scores[name]?.answer || record.output),
      ),
    },
    firstErrors: errored.slice(0, EXAMPLES).map((record) => sampleReport(record, record.error ?? "")),
  };
}

export function isWrong(score: Score | undefined): boolean {
  return floatOrNaN(score?.value ?? NaN) === 0;
}

function outcomesOf(computed: readonly ComputedScore[], records: readonly SampleRecord[]): SampleOutcome[] {
  const samples = new Map(records.map(({ job: { row } }) => [row.sample.id, row.sample]));
  const outcomes = new Map<SampleId, SampleOutcome>();
  for (const { result, scores } of computed) {
    for (const { sampleId: id, score } of scores) {
      const outcome = outcomes.get(id) ?? {
        id,
        input: excerpt(inputAsText(samples.get(id)?.input), 100),
        values: {},
      };
      outcomes.set(id, outcome);
      outcome.values[labelOf(result)] = floatOrNaN(score.value);
    }
  }
  return [...outcomes.values()];
}

/** Where the metric is not accuracy, 0 need not be bad. A failed assertion is already shown as a failed test. */
function gradesRightOrWrong({ metrics, assertion }: ScorerEntry): boolean {
  return (
    !assertion &&
    splitMetrics(metrics).whole.some((metric) => definitionOf(metric, "metric").name === "accuracy")
  );
}

/** Different samples, not one sample's epochs. */
function firstSamples<Item extends { record: SampleRecord }>(items: readonly Item[]): Item[] {
  const first: Item[] = [];
  for (const item of items) {
    if (first.length < EXAMPLES && first.every(({ record }) => record.job.row !== item.record.job.row))
      first.push(item);
  }
  return first;
}

function sampleReport({ job: { row, epoch } }: SampleRecord, answer: string): SampleReport {
  return {
    id: row.sample.id,
    epoch,
    input: excerpt(inputAsText(row.sample.input), EXCERPT_LENGTH),
    target: excerpt([targetAsText(row.sample.target)].flat().join(" | "), EXCERPT_LENGTH),
    answer: excerpt(answer, EXCERPT_LENGTH),
  };
}
