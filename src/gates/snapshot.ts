import { createHash } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import type { Direction } from "../core/comparison.js";
import { isRecord } from "../core/json.js";
import type { EvalLogHeader, EvalReduction, EvalSample, EvalScore, EvalSpec } from "../core/log-format.js";
import type { Metadata, SampleId } from "../core/sample.js";
import { isUnscored, type Value } from "../core/score.js";
import { sampleHash as hashOfContent } from "../datasets/content-hash.js";
import { eachReduced, reductionOf } from "../log/reductions-json.js";
import { idKey } from "../metrics/maps.js";
import { meanOf } from "../metrics/statistics.js";
import { floatOrNaN, isLabel } from "../metrics/value-to-float.js";
import { addressesInScore, findAddresses } from "./metric-address.js";

const HASH_LENGTH = 12;

export interface SnapshotSample {
  id: SampleId;
  /** Of its input, target, choices and metadata. */
  hash: string;
  /** By score, after the reducer. A score that it has no number for is absent. */
  scores: Record<string, number>;
  /** By score: the share of its epochs that errored or were unscored, where only some were. */
  missing?: Record<string, number>;
  /** For clusters. A baseline's file leaves it out. */
  metadata?: Metadata;
}

/** How a score is compared when no option says otherwise. */
interface ScoreHints {
  direction?: Direction;
  cluster?: string;
  assertion?: boolean;
}

/** All that a comparison needs of a run. */
export interface Snapshot {
  model: string;
  taskVersion: number | string;
  epochs: number;
  /** A hash of each scorer's name, options and template files. */
  scorers: Record<string, string>;
  /** The model in each role. */
  judges: Record<string, string>;
  scores: Record<string, ScoreHints>;
  samples: SnapshotSample[];
  /** Scores whose samples have no numbers, since a change to the log left their reducer or their average stale. */
  stale?: string[];
  /** Why it is not a whole run's. */
  shortfall?: string;
  /** It was cancelled or ended in an error. */
  hasFailed?: boolean;
}

/** One epoch of one sample, without its transcript. */
export interface EpochFacts extends Pick<SnapshotSample, "id" | "hash" | "metadata"> {
  values: Record<string, Value>;
}

export function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, HASH_LENGTH);
}

type Content = Pick<EvalSample, "input" | "target" | "choices"> & { metadata?: Metadata };

/** The same for our logs and Inspect's, which gives messages random ids and writes null for what is absent. */
export function sampleHash({ input, target, choices, metadata }: Content): string {
  const sample = {
    id: "",
    input: typeof input === "string" ? input : input.map(({ role, content }) => [role, content]),
    target: [target ?? ""].flat(),
    choices: choices ?? [],
    metadata: metadata ?? {},
  };
  return hashOfContent(sample).slice(0, HASH_LENGTH);
}

export function valuesOf(scores: Readonly<Record<string, { value: Value }>>): Record<string, Value> {
  return Object.fromEntries(Object.entries(scores).map(([name, { value }]) => [name, value]));
}

export function epochFacts(sample: EvalSample): EpochFacts {
  const { id, metadata, scores, error } = sample;
  // A solver may have added to the metadata since.
  const given = sample.events.find((event) => event.event === "sample_init")?.sample ?? sample;
  return { id, hash: sampleHash(given), metadata, values: error ? {} : valuesOf(scores ?? {}) };
}

/** Why a log may not be a baseline, if it may not. */
export function shortfallOf({ status, invalidated, results, eval: spec }: EvalLogHeader): string | undefined {
  if (status !== "success")
    return { started: "has not ended", cancelled: "was cancelled", error: "ended in an error" }[status];
  if (invalidated) return "has samples that were marked invalid";
  if (!results) return "has no scores";
  const isPartial =
    (results.metadata?.verdict?.partial.length ?? 0) > 0 ||
    (results.early_stopping?.early_stops.length ?? 0) > 0 ||
    results.total_samples < (spec.dataset.samples ?? 0) * (spec.config.epochs ?? 1);
  return isPartial ? "covered only a part of its task" : undefined;
}

/** A score's name in a comparison. The mean is the default reducer, whether or not a log names it. */
export function scoreName({ scorer, name, reducer }: EvalScore): string {
  return [scorer, name !== scorer && name, reducer !== "mean" && reducer].filter(Boolean).join(".");
}

export function snapshotOf(
  header: EvalLogHeader,
  epochs: readonly EpochFacts[],
  reductions: readonly EvalReduction[] | undefined,
): Snapshot {
  const { eval: spec, results } = header;
  const groups = [...Map.groupBy(epochs, ({ id }) => idKey(id)).values()];
  const samples = groups.map((group): SnapshotSample => {
    const { id, hash, metadata } = group[0] as EpochFacts;
    return { id, hash, scores: {}, metadata };
  });
  const scores: Snapshot["scores"] = {};
  const stale: string[] = [];
  for (const [name, entries] of Map.groupBy(results?.scores ?? scoresOfUnfinished(epochs), scoreName)) {
    const score = entries[0] as EvalScore;
    const reduced = reducedValues(score, reductions);
    if (hasLostItsNumbers(entries, reduced !== undefined)) {
      stale.push(name);
      continue;
    }
    const pick = (value: Value | undefined): Value => (isRecord(value) ? value[score.name] : value) ?? NaN;
    const column = groups.map((group) => {
      const given = group.map(({ values }) => pick(values[score.scorer]));
      const scored = given.filter((value) => !isUnscored(value));
      const value = reduced ? pick(reduced.get(String(group[0]?.id))) : meanOf(scored.map(floatOrNaN));
      return { value, missing: 1 - scored.length / given.length };
    });
    const hasNoNumbers = column.some(
      ({ value, missing }) => isLabel(value) || (!reduced && missing < 1 && isUnscored(value)),
    );
    const isScored = column.some(({ missing }) => missing < 1);
    if (hasNoNumbers || (isScored && column.every(({ value }) => Array.isArray(value) || isUnscored(value))))
      continue;
    scores[name] = hintsOf(name, entries, header);
    column.forEach(({ value, missing }, index) => {
      const [sample, number] = [samples[index] as SnapshotSample, floatOrNaN(value)];
      if (!Number.isFinite(number) || missing === 1) return;
      sample.scores[name] = number;
      if (missing > 0) (sample.missing ??= {})[name] = missing;
    });
  }
  return {
    ...setUpOf(spec),
    scores,
    samples,
    ...(stale.length > 0 && { stale }),
    shortfall: shortfallOf(header),
    hasFailed: header.status !== "success",
  };
}

/** Reductions hold values as the average reads them. The plain mean of the grades must not stand in for those. */
function hasLostItsNumbers(entries: readonly EvalScore[], isReduced: boolean): boolean {
  return entries
    .flatMap(({ metrics }) => Object.values(metrics))
    .some(({ name, metadata }) => metadata?.stale && (!isReduced || name === "accuracy" || name === "mean"));
}

/** A run that was killed has samples and no results. */
function scoresOfUnfinished(epochs: readonly EpochFacts[]): EvalScore[] {
  const names = new Set(epochs.flatMap(({ values }) => Object.keys(values)));
  return [...names].map((name) => ({ name, scorer: name, params: {}, metrics: {} }));
}

/** Undefined where the log has no reductions, as Inspect's oldest have not. */
export function reducedValues(
  score: Pick<EvalScore, "scorer" | "reducer">,
  reductions: readonly EvalReduction[] | undefined,
): Map<string, Value> | undefined {
  const reduction = reductionOf(score, reductions);
  return (
    reduction &&
    new Map(Array.from(eachReduced(reduction), ({ sample_id, value }) => [String(sample_id), value]))
  );
}

function hintsOf(label: string, entries: readonly EvalScore[], { results }: EvalLogHeader): ScoreHints {
  const metrics = entries.flatMap((entry) => Object.values(entry.metrics));
  const addresses = results?.scores.flatMap(addressesInScore) ?? [];
  const { name, scorer, metadata } = entries[0] as EvalScore;
  const bounds = (results?.metadata?.verdict?.thresholds ?? []).filter(({ key }) =>
    findAddresses(key, addresses).some(
      (found) =>
        found.scorer === scorer &&
        (found.scoreKey ?? scorer) === name &&
        /^(?:accuracy|mean|ci|ci_wilson)$/.test(found.metric),
    ),
  );
  const isLowerBetter =
    metrics.some((metric) => metric.name.startsWith("perplexity")) ||
    (bounds.length > 0 && bounds.every(({ min }) => min === undefined));
  // The options of the run's own gate say more than its metrics do.
  const rule = results?.metadata?.verdict?.baseline?.comparisons.find((one) => one.scorer === label)?.rule;
  return {
    direction: (rule ? rule.direction === "lower" : isLowerBetter) ? "lower" : undefined,
    cluster:
      rule?.cluster ?? metrics.map(({ params }) => params?.cluster).find((key) => typeof key === "string"),
    assertion: metadata?.assertion,
  };
}

/** What, besides the system under test, decides a task's scores. */
function setUpOf(spec: EvalSpec): Omit<Snapshot, "scores" | "samples"> {
  const own = (spec.scorers ?? []).filter(({ metadata }) => !metadata?.assertion);
  const scorers = own.map(({ name, score_name, options, metadata }) => {
    const templates = isRecord(metadata?.templates) ? metadata.templates : {};
    // What a template file says matters, and where it is does not.
    const json = stringify([name, options], (key, value: unknown) =>
      key === "template" && typeof value === "string" && Object.hasOwn(templates, value)
        ? templates[value]
        : value,
    );
    return [score_name ?? name, shortHash(json ?? "")] as const;
  });
  const judges = Object.fromEntries(
    Object.entries(spec.model_roles ?? {}).map(([role, { model }]) => [role, model]),
  );
  if (own.some(({ name, options }) => /^(?:model_graded|rubric)/.test(name) && !options.model))
    judges.grader ??= spec.model;
  return {
    model: spec.model,
    taskVersion: spec.task_version ?? 0,
    epochs: spec.config.epochs ?? 1,
    scorers: Object.fromEntries(scorers),
    judges,
  };
}
