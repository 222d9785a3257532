import { define, definitionOf } from "../core/definition.js";
import { AssayError, describeValue } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import { isUnscored, type Reducer, type SampleScore, type Scalar, type Score } from "../core/score.js";
import { idKey } from "./maps.js";
import { reducedScore, reduceValues } from "./reduce-values.js";
import { meanOf } from "./statistics.js";
import { forSample, isLabel, standardToFloat } from "./value-to-float.js";

const MISSING_EPOCH: Score = { value: NaN };

/** The mean. A single epoch's label has none and passes through, so that only a metric that needs numbers objects. */
export const defaultReducer: Reducer = define({ kind: "reducer", name: "mean", numeric: true }, (scores) =>
  reducedScore(reduceValues(scores, meanOrLabel), scores),
);

function meanOrLabel(values: Scalar[], epochs: number): Scalar {
  const label = values.find(isLabel);
  if (label === undefined) return meanOf(values.map(standardToFloat));
  if (epochs === 1) return label;
  throw new AssayError(
    `the value ${describeValue(label)} is not a number or a grade, so its epochs have no mean. ` +
      "Give the metric a toFloat, use a reducer such as modeScore(), or count labels with frequency().",
  );
}

/** Inspect's mark on a score that someone took out of the results. */
const isExcluded = ({ value, reason }: Score): boolean => reason === "excluded" && isUnscored(value);

/** One score for each sample. A task has at least `epochs` epochs, and as many as any of its samples. */
export function reduceEpochs(
  scores: readonly SampleScore[],
  reducer: Reducer,
  epochs: number,
): SampleScore[] {
  const samples = [...Map.groupBy(scores, ({ sampleId }) => idKey(sampleId)).values()];
  // Among labels, "yes" and "no" are labels too.
  const areLabels = samples.length === scores.length && scores.some(({ score }) => isLabel(score.value));
  if (reducer === defaultReducer && areLabels) return [...scores];
  const { name, needsEveryEpoch } = definitionOf(reducer, "reducer");
  const most = samples.reduce((count, sample) => Math.max(count, sample.length), epochs);
  return samples.map((sample) => {
    const kept = sample.filter(({ score }) => !isExcluded(score));
    const [first] = kept;
    if (first === undefined) return sample[0] as SampleScore;
    const given = kept.map(({ score }) => score);
    if (needsEveryEpoch) while (given.length < most) given.push(MISSING_EPOCH);
    const { sampleId, sampleMetadata } = first;
    return { score: forSample(sampleId, () => checked(reducer(given), name)), sampleId, sampleMetadata };
  });
}

function checked(score: Score, reducerName: string): Score {
  if (isRecord(score) && score.value !== undefined && score.value !== null) return score;
  throw new AssayError(
    `reducer "${reducerName}" returned ${describeValue(score)}. Return a score, such as { value: 1 }.`,
  );
}
