import * as z from "zod";
import { definitionOf } from "../../core/definition.js";
import { AssayError, SetupError } from "../../core/errors.js";
import { isRecord } from "../../core/json.js";
import type { EvalLogHeader } from "../../core/log-format.js";
import { optionsSchema, parseOptions } from "../../core/options.js";
import type { Metadata, TextTarget } from "../../core/sample.js";
import { inScope } from "../../core/scope.js";
import { countOf, formatCount, uniqueName } from "../../core/text.js";
import { filesUsedBy } from "../../core/used-files.js";
import { addressesInScore, plannedAddresses } from "../../gates/metric-address.js";
import { gateShape } from "../../gates/options.js";
import { checkThresholdKeys } from "../../gates/thresholds.js";
import { exceeds } from "../../gates/verdict.js";
import type { ChangingLog } from "../../log/change-log.js";
import type { LogEditor } from "../../log/log-edit.js";
import { checkBaseline } from "../baseline.js";
import { loggedModel, loggedScorers } from "../log-header.js";
import { type PlannedScorer, planScorers } from "../plan-scorers.js";
import type { TaskPlan } from "../plan.js";
import { type AnyTask, task as checkTask, type TaskOptions } from "../task.js";
import { type Usage, withUsage } from "./afterwork.js";
import { FreshJudge } from "./judge-afresh.js";
import { type LoggedScorer, loggedScoreNames } from "./logged-definitions.js";
import { changeInto, outputSchema } from "./output-path.js";
import { rebuiltResults } from "./rebuilt-results.js";
import { requireSamples, revise, type RevisedLog, revisedLog } from "./revise.js";
import { keepingReplies, planRevisit, type Revisit, type RevisitOptions, revisitShape } from "./revisit.js";
import type { Scoring } from "./score-sample.js";
import { scoreSamples, type ScoringCounts } from "./score-samples.js";
import { sampleKeeper } from "./scored-samples.js";
import {
  checkGates,
  chooseReducers,
  ownResults,
  requireReducers,
  type ScoreResults,
  type SumUpOptions,
  sumUpShape,
  taskScoreNames,
  withDefinitions,
} from "./sum-up.js";

export interface RescoreOptions<Input = string, Target = TextTarget, Output = string, Meta = Metadata>
  extends SumUpOptions, RevisitOptions {
  /** One scorer, a list, or an object that names them. */
  scorer: NonNullable<TaskOptions<Input, Target, Output, Meta>["scorer"]>;
  /** Whether the new scores join the log's (the default), or take the place of those of the task's scorers. */
  mode?: "append" | "replace";
  /** Lets new scores take the place of what people made of the old ones. */
  discardEdits?: boolean;
  /** Samples on which a scorer may fail, leaving them unscored: a share (below 1) or a count. Default: 0. */
  allowErrors?: number;
  /** Where to write the log, which may be over itself. Default: beside it, with `-scored` in its name. */
  output?: string | URL;
}

export interface RescoredLog extends RevisedLog, ScoringCounts {}

export type AnyRescoreOptions = RescoreOptions<unknown, unknown, unknown>;

const rescoreSchema = optionsSchema({
  ...sumUpShape,
  ...revisitShape,
  scorer: z.custom((value) => value !== undefined, "expected a scorer such as match()"),
  mode: z.enum(["append", "replace"]).optional(),
  discardEdits: z.boolean().optional(),
  allowErrors: gateShape.maxUnscored,
  output: outputSchema,
});

/** Scores a log's samples again from their logged answers. No solver runs. */
export function rescore<Input = string, Target = TextTarget, Output = string, Meta = Metadata>(
  path: string | URL,
  options: RescoreOptions<Input, Target, Output, Meta>,
): Promise<RescoredLog> {
  return rescoreWith(path, options as AnyRescoreOptions);
}

/** `plan` is the log's task as it is now, which brings its models and its baseline. */
export async function rescoreWith(
  path: string | URL,
  options: AnyRescoreOptions,
  plan?: TaskPlan,
): Promise<RescoredLog> {
  parseOptions(rescoreSchema, options, "rescore()");
  checkGates(options, "rescore()");
  const { scorer, metrics, reducer } = options;
  checkTask({ name: "rescore", scorer, metrics, reducer });
  if (plan) await checkBaseline(plan);
  return keepingReplies((keep) =>
    changeInto(path, options.output, async (log, change, location) => {
      const revisit = keep(log, planRevisit(log.header.eval, options, plan));
      return { ...(await rescoreLog(log, change, options, revisit, plan)), location };
    }),
  );
}

async function rescoreLog(
  log: ChangingLog,
  change: LogEditor,
  options: AnyRescoreOptions,
  revisit: Revisit,
  plan: TaskPlan | undefined,
): Promise<RescoredLog> {
  requireSamples(log);
  const { header } = log;
  const { scope, signal } = revisit;
  const replaced = options.mode === "replace" ? taskScoreNames(header) : [];
  const kept = loggedScoreNames(header).filter((name) => !replaced.includes(name));
  const scorers = nameScorers(options, kept);
  const reducing = requireReducers(header, chooseReducers(header, options, plan));
  const keptAddresses = (header.results?.scores ?? [])
    .filter(({ scorer }) => kept.includes(scorer))
    .flatMap(addressesInScore);
  if (!reducing.areNew || kept.length === 0)
    checkThresholdKeys(
      options.thresholds ?? {},
      [...keptAddresses, ...plannedAddresses(scorers, reducing.reducers)],
      false,
    );
  for (const { fn } of scorers) await inScope({ task: scope }, () => definitionOf(fn, "scorer").check?.());

  const judge = options.thresholds && new FreshJudge(options, scope, plan);
  const names =
    options.mode === "replace"
      ? new Set([...replaced, ...scorers.map(({ scoreName }) => scoreName)])
      : undefined;
  const scoring = { scorers, replaced: names, discardsEdits: options.discardEdits === true, scope, signal };
  const keep = sampleKeeper((name) => reducing.areNew || scorers.some(({ scoreName }) => scoreName === name));
  const { samples, firstError, ...counts } = await scoreSamples(
    log,
    change,
    { ...scoring, ...revisit },
    (sample) => {
      judge?.see(sample);
      return keep(sample);
    },
  );
  if (exceeds(counts.failed, counts.scored, options.allowErrors ?? 0)) {
    throw new AssayError(
      `A scorer failed on ${formatCount(counts.failed)} of ${countOf(counts.scored, "sample")}, first on ${firstError}\n` +
        'To leave such samples unscored, allow them in "allowErrors" or --allow-errors.',
    );
  }

  const results = new Map<string, ScoreResults>(
    replaced.map((name) => [name, { scores: [], reductions: [] }]),
  );
  const definitions = new Map<string, LoggedScorer | null>(replaced.map((name) => [name, null]));
  for (const entry of scorers) {
    results.set(entry.scoreName, ownResults(header, entry, samples, reducing.reducers));
    definitions.set(entry.scoreName, loggedScorers([entry], filesUsedBy(scope))?.[0] ?? null);
  }
  for (const name of reducing.areNew ? kept : [])
    results.set(name, rebuiltResults({ header, name, before: samples, after: samples, own: reducing }));
  const reductions = kept.length > 0 ? await log.reductions() : undefined;
  const revision = revise({ header, reductions }, samples, results);
  revision.header.eval = withDefinitions(header.eval, definitions, reducing);
  const judged = afterScoring(
    judge?.judge(header, revision, samples) ?? revision.header,
    counts.usage,
    scoring,
  );
  change.setHeader(judged);
  change.setReductions(revision.reductions);
  return { ...revisedLog(log.location, judged), ...counts };
}

/** A name that is taken gets a number, unless the user chose it. */
function nameScorers(
  { scorer, metrics }: Pick<AnyTask, "scorer" | "metrics">,
  kept: readonly string[],
): PlannedScorer[] {
  const taken = new Set(kept);
  return planScorers({ scorer, metrics }).map((planned) => {
    if (isRecord(scorer) && taken.has(planned.scoreName))
      throw new SetupError(`The log already has a score named "${planned.scoreName}". Choose another name.`);
    const scoreName = isRecord(scorer)
      ? planned.scoreName
      : uniqueName(planned.name, (name) => taken.has(name));
    taken.add(scoreName);
    return { ...planned, scoreName };
  });
}

/** What else in a header speaks of its scorers. */
function afterScoring(header: EvalLogHeader, usage: Usage, { scope, replaced }: Scoring): EvalLogHeader {
  // Without its fingerprint, no resumed run takes these samples for its own.
  const spec = { ...header.eval, fingerprint: undefined };
  const { grader } = scope.roles;
  if (grader !== undefined && "grader" in usage.role_usage && (replaced || !spec.model_roles?.grader))
    spec.model_roles = { ...spec.model_roles, grader: loggedModel(grader) };
  const stats = withUsage(header.stats, usage);
  if (replaced === undefined) return { ...header, eval: spec, stats };
  // Inspect's own metrics and headline for the task went with the scorers that are gone.
  const results = header.results && { ...header.results, headline: undefined };
  return { ...header, eval: { ...spec, metrics: undefined }, results, stats };
}
