import type { EvalLogHeader, EvalSample, Verdict } from "../../core/log-format.js";
import type { TaskScope } from "../../core/scope.js";
import { toEvalError } from "../../core/transcript.js";
import { withBaseline } from "../../gates/baseline-verdict.js";
import { type EpochFacts, epochFacts, shortfallOf, snapshotOf } from "../../gates/snapshot.js";
import { errorFailure, type GateOptions, judgeTask } from "../../gates/verdict.js";
import { compareSnapshot, hasBaseline } from "../baseline.js";
import { failVerdict } from "../conclude.js";
import type { TaskPlan } from "../plan.js";
import { boundsResources, meter, type MeteredSample, usesOf } from "../sample-use.js";
import { standingFailures, tallyOf } from "./rejudge.js";
import type { Revision } from "./revise.js";
import type { ScoredSample } from "./scored-samples.js";

/** Judges a log by rules that are at hand, in place of those that it was judged by. */
export class FreshJudge {
  readonly #gates: GateOptions;
  readonly #scope: TaskScope;
  readonly #plan: TaskPlan | undefined;
  readonly #uses: MeteredSample[] | undefined;
  readonly #epochs: EpochFacts[] | undefined;

  /** With a plan, its baseline must have been checked. */
  constructor(gates: GateOptions, scope: TaskScope, plan: TaskPlan | undefined) {
    this.#gates = gates;
    this.#scope = scope;
    this.#plan = plan;
    this.#uses = boundsResources(gates.thresholds) ? [] : undefined;
    this.#epochs = plan && hasBaseline(plan) ? [] : undefined;
  }

  /** Takes what the rules need of a sample, beyond its scores. */
  see(sample: EvalSample): void {
    this.#uses?.push(meter(sample));
    this.#epochs?.push(epochFacts(sample));
  }

  judge(
    earlier: EvalLogHeader,
    { header, reductions }: Revision,
    samples: readonly ScoredSample[],
  ): EvalLogHeader {
    const { results } = header;
    if (results === undefined) return header;
    const was = earlier.results?.metadata?.verdict;
    const isShort =
      samples.length < results.total_samples || results.total_samples < (header.eval.dataset.samples ?? 0);
    const { partial = isShort ? ["filter"] : [], failedSamples, baseline }: Partial<Verdict> = was ?? {};
    // No rule can make up for samples that never ran.
    const isStopped = was ? partial.includes("stopped") : earlier.status !== "success";
    const fault = isStopped ? (was?.failures[0] ?? `the run ${shortfallOf(earlier)}`) : undefined;
    const tally = tallyOf(samples, results.scores);
    const gates = {
      ...this.#gates,
      ...(this.#plan === undefined && {
        failOnError: this.#gates.failOnError ?? (header.eval.config.fail_on_error as boolean | number),
        maxUnscored: this.#gates.maxUnscored ?? was?.maxUnscored,
      }),
    };
    const uses = (): ReturnType<typeof usesOf> => usesOf(this.#uses ?? [], this.#scope);
    let verdict = judgeTask({ tally, scores: results.scores, partial, fault, failedSamples, uses }, gates);
    const withVerdict = (): EvalLogHeader => ({
      ...header,
      eval: { ...header.eval, config: { ...header.eval.config, fail_on_error: gates.failOnError ?? true } },
      results: { ...results, metadata: { ...results.metadata, verdict } },
    });
    if (isStopped) return withVerdict();

    if (was !== undefined) failVerdict(verdict, standingFailures(was));
    const judged = { ...withVerdict(), status: "success" as const };
    const comparison = this.#plan
      ? this.#epochs && compareSnapshot(this.#plan, snapshotOf(judged, this.#epochs, reductions))
      : baseline && results.metadata?.verdict?.baseline;
    if (comparison) verdict = withBaseline(verdict, comparison);
    const error = errorFailure(tally, gates);
    return {
      ...withVerdict(),
      status: error ? "error" : "success",
      error: error ? toEvalError(error) : undefined,
    };
  }
}
