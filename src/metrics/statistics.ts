import { createRequire } from "node:module";
import { remembered } from "./maps.js";

export interface Interval {
  lower: number;
  upper: number;
}

interface Distributions {
  Normal: () => { inv(probability: number): number };
  Studentt: (degreesOfFreedom: number) => { inv(probability: number): number };
}

const require = createRequire(import.meta.url);
const distributions = (): Distributions => require("distributions") as Distributions;

/** Sums with Neumaier's compensation, so the order of samples does not move the result. */
export function sumOf(values: readonly number[]): number {
  let sum = 0;
  let lost = 0;
  for (const value of values) {
    const next = sum + value;
    lost += Math.abs(sum) >= Math.abs(value) ? sum - next + value : value - next + sum;
    sum = next;
  }
  return Number.isFinite(sum) ? sum + lost : sum;
}

/** NaN for no values. */
export function meanOf(values: readonly number[]): number {
  return sumOf(values) / values.length;
}

/** Interpolates between the two nearest values, as NumPy does. NaN for no values. */
export function quantileOf(values: readonly number[], probability: number): number {
  const sorted = values.toSorted((one, other) => one - other);
  const position = probability * (sorted.length - 1);
  const [below = NaN, above = NaN] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  const weight = position % 1;
  return below === above ? below : below * (1 - weight) + above * weight;
}

/** The sample variance. NaN for fewer than two values. */
export function varianceOf(values: readonly number[]): number {
  if (values.length < 2) return NaN;
  const mean = meanOf(values);
  return (meanOf(values.map((value) => (value - mean) ** 2)) * values.length) / (values.length - 1);
}

export function standardErrorOf(values: readonly number[]): number {
  return Math.sqrt(varianceOf(values) / values.length);
}

/** A grouped interval asks for the same few again and again. Most runs need only this one, and so no library. */
const criticalValues = new Map([["0.95 undefined", 1.959963984540054]]);

/** The two-sided critical value: Student's, or the normal one where no degrees of freedom are given. */
export function criticalValue(level: number, degreesOfFreedom?: number): number {
  if (degreesOfFreedom !== undefined && degreesOfFreedom < 1) return NaN;
  return remembered(criticalValues, `${level} ${degreesOfFreedom}`, () => {
    const { Normal, Studentt } = distributions();
    // The lower tail keeps its precision where the upper one would round to 1.
    return -(degreesOfFreedom === undefined ? Normal() : Studentt(degreesOfFreedom)).inv((1 - level) / 2);
  });
}

export function tInterval(
  mean: number,
  standardError: number,
  degreesOfFreedom: number,
  level: number,
): Interval {
  const margin = criticalValue(level, degreesOfFreedom) * standardError;
  return { lower: mean - margin, upper: mean + margin };
}

/** Wilson (1927), "Probable Inference, the Law of Succession, and Statistical Inference". */
export function wilsonInterval(
  proportion: number,
  count: number,
  level: number,
  degreesOfFreedom?: number,
): Interval {
  const z = criticalValue(level, degreesOfFreedom);
  const spread = (z * z) / count;
  const centre = (proportion + spread / 2) / (1 + spread);
  const margin = (z * Math.sqrt((proportion * (1 - proportion) + spread / 4) / count)) / (1 + spread);
  return { lower: Math.max(0, centre - margin), upper: Math.min(1, centre + margin) };
}
